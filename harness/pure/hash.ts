import { hash as digest } from "node:crypto";

/** A 64-bit fingerprint, in hex, of a list of plain data. The order of object keys counts. */
export function hash(...parts: unknown[]): string {
  return digest("sha256", JSON.stringify(parts)).slice(0, 16);
}

/** A number in [0, 1) that depends on its arguments alone. */
export function draw(...parts: unknown[]): number {
  return Number.parseInt(hash(...parts).slice(0, 13), 16) / 2 ** 52;
}
