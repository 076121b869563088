/** A rectangle, by its top left corner. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

const overlaps = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** The point of a box that is nearest to (x, y). */
export const nearest = (box: Box, x: number, y: number) => ({
  x: Math.min(Math.max(x, box.x), box.x + box.width),
  y: Math.min(Math.max(y, box.y), box.y + box.height),
});

/**
 * Finds each label a place in the plot near its point (`x`, `y`). It keeps off every point and every other label
 * while there is room, and off the `lines` where that costs little.
 */
export function placeLabels<Label extends Box>(
  wanted: Label[],
  lines: Box[],
  plot: { width: number; height: number },
  em: number,
): { label: Label; box: Box }[] {
  const reach = em * 0.6;
  const taken: Box[] = wanted.map(({ x, y }) => ({ x: x - reach, y: y - reach, width: reach * 2, height: reach * 2 }));
  return wanted.map((label) => {
    const { width, height } = label;
    let best = { box: { x: 0, y: 0, width, height }, cost: Number.POSITIVE_INFINITY };
    for (let y = 0; y + height <= plot.height; y += em / 3)
      for (let x = 1; x + width <= plot.width; x += em / 2) {
        const box = { x, y, width, height };
        const near = nearest(box, label.x, label.y);
        let cost = Math.hypot(near.x - label.x, near.y - label.y) + Math.abs(y + height / 2 - label.y) * 0.2;
        if (cost >= best.cost) continue;
        for (const other of taken) if (overlaps(box, other)) cost += 1e4;
        for (const line of lines) if (overlaps(box, line)) cost += em * 1.5;
        if (cost < best.cost) best = { box, cost };
      }
    taken.push(best.box);
    return { label, box: best.box };
  });
}
