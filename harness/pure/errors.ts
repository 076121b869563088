import { closest, distance } from "fastest-levenshtein";

/** A mistake in what the user gave. Its message says what, where and what to do; the CLI prints it and exits 2. */
export class InputError extends Error {
  override name = "InputError";
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** `unknown strategy "cto". Did you mean "cot"? Valid: direct, cot` */
export function unknownChoice(kind: string, given: string, valid: readonly string[]): string {
  if (valid.length === 0) return `unknown ${kind} "${given}". It takes none`;
  const nearest = closest(given.slice(0, 100), valid);
  const near = distance(given.slice(0, 100), nearest) <= Math.max(2, nearest.length / 2);
  return `unknown ${kind} "${given}".${near ? ` Did you mean "${nearest}"?` : ""} Valid: ${valid.join(", ")}`;
}
