/** Runs in the page. Lists chart labels that overlap, leave their figure or were shortened, and a page wider than its window. */
export function collisions() {
  const found = [];
  if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
  for (const figure of document.querySelectorAll("figure")) {
    const frame = figure.querySelector("svg").getBoundingClientRect();
    const labels = [...figure.querySelectorAll("text")]
      .filter((text) => text.textContent && text.getAttribute("opacity") !== "0")
      .map((text) => ({ text: text.textContent, box: text.getBoundingClientRect() }));
    const report = (problem) => found.push(`${figure.dataset.figure}: ${problem}`);
    for (const [place, { text, box }] of labels.entries()) {
      const outside = Math.max(
        frame.left - box.left,
        box.right - frame.right,
        frame.top - box.top,
        box.bottom - frame.bottom,
      );
      if (outside > 1 || text.endsWith("…")) report(`"${text}" is cut off`);
      for (const other of labels.slice(0, place)) {
        const across = Math.min(box.right, other.box.right) - Math.max(box.left, other.box.left);
        // A text's box is taller than its letters.
        const down = Math.min(box.bottom, other.box.bottom) - Math.max(box.top, other.box.top) - box.height / 10;
        if (across > 0 && down > 1) report(`"${text}" overlaps "${other.text}"`);
      }
    }
  }
  return found;
}
