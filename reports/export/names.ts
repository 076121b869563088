const LONGEST = 40;

/** A label as part of a file name that any file system, shell and `\includegraphics` takes. */
function slug(label: string): string {
  const words = label
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, LONGEST).replace(/-$/, "") ?? "x";
}

/** Gives names made of labels, each different from all that it gave before. */
export function namer(): (labels: string[]) => string {
  const uses = new Map<string, number>();
  return (labels) => {
    const name = labels.map(slug).join("_");
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    // A slug has no double hyphen, so a numbered name cannot be another's plain one.
    return use === 1 ? name : `${name}--${use}`;
  };
}
