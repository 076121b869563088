import { sequentialLowerBound, sequentialP } from "./betting.ts";
import { normalCritical, normalTail } from "./distributions.ts";
import { ALPHA, type Design } from "./intervals.ts";
import { bisect, histogram, mean, sum, tidy } from "./sample.ts";
import { signFlipTest } from "./sign-flip.ts";

/** What the differences in success between two cells, one a task, say about the true difference. */
export interface PairedTest {
  diff: number;
  /** The two-sided 95% interval. */
  low: number;
  high: number;
  /** The one-sided 95% lower bound. */
  atLeast: number;
  /** Two-sided, and one-sided for a negative difference. */
  p: number;
  pBelow: number;
}

/**
 * Needs at least one difference. A sequential design needs them in the order in which the tasks were taken.
 * `balanced` says that both sides have as many repeats of each task.
 */
export function pairedTest(differences: readonly number[], design: Design, balanced = true): PairedTest {
  const mirrored = differences.map((difference) => -difference);
  let { above, below } =
    design === "fixed" ? signFlipTest(differences) : { above: sequentialP(differences), below: sequentialP(mirrored) };
  // Uneven repeats skew the differences even between equals, which flipping signs would take for a gap.
  if (design === "fixed" && !balanced) {
    above = Math.max(above, scoreP(differences));
    below = Math.max(below, scoreP(mirrored));
  }
  const lowest = (values: readonly number[], p: number, tail: number) => {
    if (design === "fixed") return scoreLowerBound(values, tail)(values.length);
    // What the bets ruled out at an earlier task stays ruled out.
    return Math.max(sequentialLowerBound(values, -1, tail), p <= tail ? Math.min(0, mean(values)) : -1);
  };
  return {
    diff: fixed(mean(differences)),
    low: fixed(lowest(differences, above, ALPHA / 2)),
    high: fixed(-lowest(mirrored, below, ALPHA / 2)),
    atLeast: fixed(lowest(differences, above, ALPHA)),
    p: tidy(Math.min(1, 2 * Math.min(above, below))),
    pBelow: tidy(below),
  };
}

/** Thirds that cancel leave a residue near zero, which significant digits would keep. Adding 0 turns -0 into 0. */
const fixed = (value: number) => Number(value.toFixed(12)) + 0;

/**
 * Tango's score bound, extended from differences of -1, 0 and 1 to any in between. A supposed mean is judged by the
 * variance of the likeliest distribution on [-1, 1] that has that mean, so the bound keeps a width when no task
 * differs. That variance is (mean - supposed) / tilt, where the tilt is the constraint's Lagrange multiplier.
 * The bound is given as a function of the number of tasks, to ask what more tasks like these would show.
 */
export function scoreLowerBound(differences: readonly number[], tail: number): (size: number) => number {
  const bars = histogram(differences);
  const centre = mean(differences);
  const critical = normalCritical(tail) ** 2;
  return (size) =>
    bisect(-1, centre, (supposed) => {
      // The supposed mean is rejected if the tilt exceeds this, that is, if the likelihood still rises here.
      const tilt = critical / (size * (centre - supposed));
      if (!(tilt * (1 + supposed) < 1)) return false;
      return likelihoodRises(bars, supposed, tilt);
    });
}

/** The same score test's one-sided p-value for a positive mean. */
function scoreP(differences: readonly number[]): number {
  const bars = histogram(differences);
  const tilt = bisect(0, 1, (point) => likelihoodRises(bars, 0, point));
  return normalTail(Math.sqrt(Math.max(0, sum(differences)) * tilt));
}

function likelihoodRises(bars: ReturnType<typeof histogram>, supposed: number, tilt: number): boolean {
  return (
    bars.reduce(
      (slope, { value, times }) => slope + (times * (value - supposed)) / (1 + tilt * (value - supposed)),
      0,
    ) > 0
  );
}

/** Holm's adjusted p-values, in the order given. */
export function holm(ps: readonly number[]): number[] {
  const adjusted = [...ps];
  let highest = 0;
  for (const [rank, [index, p]] of [...ps.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    highest = Math.max(highest, Math.min(1, p * (ps.length - rank)));
    adjusted[index] = tidy(highest);
  }
  return adjusted;
}
