import { createRequire } from "node:module";

interface JStat {
  normal: Record<"pdf" | "cdf" | "inv", (x: number, mean: number, deviation: number) => number>;
  studentt: Record<"cdf" | "inv", (x: number, degrees: number) => number>;
  gammaln(x: number): number;
}
const jstat: JStat = createRequire(import.meta.url)("jstat");

/** The chance that a standard normal exceeds `z`. Far out, where jstat gives 0, it is Mills' series. */
export function normalTail(z: number): number {
  return z < 6 ? jstat.normal.cdf(-z, 0, 1) : (jstat.normal.pdf(z, 0, 1) / z) * (1 - z ** -2 + 3 * z ** -4);
}

/** The value that a standard normal exceeds with the chance `tail`. */
export const normalCritical = (tail: number): number => -jstat.normal.inv(tail, 0, 1);

export const studentTail = (t: number, degrees: number): number => jstat.studentt.cdf(-t, degrees);

export const studentCritical = (tail: number, degrees: number): number => -jstat.studentt.inv(tail, degrees);

/** The chances of 0 to `tosses` heads with a fair coin, worked in logarithms so that the far tails survive. */
export function fairCoin(tosses: number): Float64Array {
  const whole = jstat.gammaln(tosses + 1) - tosses * Math.LN2;
  return Float64Array.from({ length: tosses + 1 }, (_, heads) =>
    Math.exp(whole - jstat.gammaln(heads + 1) - jstat.gammaln(tosses - heads + 1)),
  );
}
