/** Seeded experiments on the statistics, where the truth is known. The tests run them briefly, and statistics.ts at length. */
import { type Random, random } from "../harness/pure/random.ts";
import type { GateVerdict } from "../reports/compare/comparison-types.ts";
import { gateSuccess, worstOf } from "../reports/compare/gate.ts";
import { normalCritical } from "../reports/statistics/distributions.ts";
import { earlyStopRule } from "../reports/statistics/early-stop.ts";
import { amountInterval, rateInterval } from "../reports/statistics/intervals.ts";
import { pairedTest } from "../reports/statistics/paired.ts";
import { bisect, mean, quantile } from "../reports/statistics/sample.ts";

const BASE_RATE = 0.7;

/** A drop takes effect this many tasks after it is decided, as in the runner. */
const LAG = 10;

/** Evenly spaced quantiles of the standard normal: a population whose true means can be summed exactly. */
const normals = Array.from({ length: 1000 }, (_, index) => normalCritical((index + 0.5) / 1000));

/** Each task's chance of success, for a solver with this overall rate. Difficulty is logit-normal with s.d. 2.5. */
export function solver(rate: number): number[] {
  const chances = (skill: number) => normals.map((normal) => 1 / (1 + Math.exp(2.5 * normal - skill)));
  return chances(bisect(-20, 20, (skill) => mean(chances(skill)) < rate));
}

/** Draws a task, and gives each solver's share of successes on it. */
export function attempt(draws: Random, solvers: number[][], repeats: number): number[] {
  const task = Math.floor(draws.float() * normals.length);
  return solvers.map((chances) => {
    let successes = 0;
    for (let repeat = 0; repeat < repeats; repeat++) successes += Number(draws.float() < (chances[task] ?? 0));
    return successes / repeats;
  });
}

interface Size {
  tasks: number;
  repeats: number;
}

const times = <T>(length: number, make: () => T): T[] => Array.from({ length }, make);
const share = <T>(items: T[], holds: (item: T) => boolean) => items.filter(holds).length / items.length;
const covers = (truth: number) => (interval: { low: number | null; high: number | null }) =>
  interval.low !== null && interval.high !== null && interval.low <= truth && truth <= interval.high;

/** How often the interval for success holds the true rate. */
export function successCoverage(runs: number, { tasks, repeats, rate = BASE_RATE }: Size & { rate?: number }): number {
  const [draws, solvers] = [random("success", tasks, repeats, rate), [solver(rate)]];
  const scores = () => times(tasks, () => attempt(draws, solvers, repeats)[0] ?? 0);
  return share(
    times(runs, () => rateInterval(scores(), tasks * repeats, "fixed")),
    covers(rate),
  );
}

/** How often the interval for a paired difference holds the true gap of 10 points. */
export function differenceCoverage(runs: number, { tasks, repeats }: Size): number {
  const [draws, solvers] = [random("difference", tasks, repeats), [solver(BASE_RATE), solver(BASE_RATE - 0.1)]];
  const gaps = () => times(tasks, () => attempt(draws, solvers, repeats)).map(([a = 0, b = 0]) => a - b);
  return share(
    times(runs, () => pairedTest(gaps(), "fixed")),
    covers(0.1),
  );
}

/** How often the interval for a mean amount holds the truth, when tasks' amounts are log-normal with this s.d. */
export function amountCoverage(runs: number, { tasks, spread }: { tasks: number; spread: number }): number {
  const [draws, amounts] = [random("amount", tasks, spread), normals.map((normal) => Math.exp(spread * normal))];
  const sample = () => times(tasks, () => draws.pick(amounts));
  return share(
    times(runs, () => amountInterval(sample(), "fixed")),
    covers(mean(amounts)),
  );
}

/** How often the gate gives each verdict, at its default margin, when every cell truly fell by `drop`. */
export function gateVerdicts(
  runs: number,
  { tasks, repeats, cells = 1, drop = 0 }: Size & { cells?: number; drop?: number },
): Record<GateVerdict, number> {
  const [draws, solvers] = [random("gate", tasks, repeats, cells, drop), [solver(BASE_RATE), solver(BASE_RATE - drop)]];
  const cell = () => {
    const scores = times(tasks, () => attempt(draws, solvers, repeats));
    return {
      base: scores.map(([base = 0]) => base),
      next: scores.map(([, next = 0]) => next),
      design: "fixed" as const,
      balanced: true,
    };
  };
  const verdicts = times(runs, () => worstOf(gateSuccess(times(cells, cell), 0.05).map((gate) => gate.successVerdict)));
  const shareOf = (wanted: GateVerdict) => share(verdicts, (verdict) => verdict === wanted);
  return { pass: shareOf("pass"), regression: shareOf("regression"), inconclusive: shareOf("inconclusive") };
}

/**
 * Races strategies with these true rates over up to 1,000 tasks. A false stop drops one for a rival that is no better.
 * Coverage is that of the first strategy's success, and of its gap to the second, where each run ended.
 */
export function earlyStopping(runs: number, { rates, repeats = 1 }: { rates: number[]; repeats?: number }) {
  const [draws, solvers] = [random("early", rates, repeats), rates.map(solver)];
  const rateOf = (strategy: string) => rates[Number(strategy)] ?? 0;
  const races = times(runs, () => {
    const ends = new Map(rates.map((_, strategy) => [String(strategy), 1000]));
    const rule = earlyStopRule([...ends.keys()]);
    const [firsts, gaps]: [number[], number[]] = [[], []];
    let [taken, mistaken] = [0, false];
    for (; ; taken++) {
      const remaining = [...ends.keys()].filter((strategy) => taken < (ends.get(strategy) ?? 0));
      if (remaining.length < 2) break;
      const all = attempt(draws, solvers, repeats);
      const scores = new Map(remaining.map((strategy) => [strategy, all[Number(strategy)] ?? 0]));
      const [first, second] = [scores.get("0"), scores.get("1")];
      if (first !== undefined) firsts.push(first);
      if (first !== undefined && second !== undefined) gaps.push(first - second);
      for (const { strategy, beatenBy } of rule(scores)) {
        ends.set(strategy, Math.min(1000, taken + 1 + LAG));
        mistaken ||= rateOf(beatenBy) <= rateOf(strategy);
      }
    }
    const success = rateInterval(firsts, firsts.length * repeats, "sequential");
    return { taken, mistaken, success, gap: pairedTest(gaps, "sequential") };
  });
  const taken = races.map((race) => race.taken).sort((a, b) => a - b);
  return {
    falseStops: share(races, (race) => race.mistaken),
    meanTasks: mean(taken),
    medianTasks: quantile(taken, 0.5),
    successCoverage: share(races, (race) => covers(rateOf("0"))(race.success)),
    gapCoverage: share(races, (race) => covers(rateOf("0") - rateOf("1"))(race.gap)),
  };
}
