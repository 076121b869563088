import { groupBy } from "../../harness/pure/group.ts";
import type { Trial } from "../../harness/store/format.ts";
import { meanOf } from "./cell-summary.ts";
import { type Cell, scoreOf, successOf, tokensOf } from "./cells.ts";
import { cheapestOf, onFrontier } from "./frontier.ts";
import { ALPHA, type Design } from "./intervals.ts";
import { holm, pairedTest } from "./paired.ts";
import type { Difference, Standing } from "./summary-types.ts";

/** Where strategies meet: one model and fault profile, on one suite or (null) on all of them. */
type Ground = Pick<Standing, "model" | "suite" | "faults">;

interface Entrant {
  strategy: string;
  /** Early stopping dropped it. */
  beaten: boolean;
  /** Scored trials, by suite and then by task. */
  suites: Map<string, Map<string, Trial[]>>;
}

/** Compares the strategies of some cells, which share their model and fault profile. */
export function contest(ground: Ground, cells: Cell[]): { differences: Difference[]; standing?: Standing } {
  const design = cells[0]?.design ?? "fixed";
  const scored = cells.filter((cell) => cell.tasks.size > 0);
  const entrants = [...groupBy(scored, (cell) => cell.strategy)].map(([strategy, own]) => ({
    strategy,
    beaten: own.some((cell) => cell.stoppedEarly?.beatenBy),
    suites: new Map(own.map((cell) => [cell.suite, cell.tasks])),
  }));
  const differences = differencesOf(ground, entrants, design);
  // Strategies that early stopping kept must not be ranked on only the few tasks of the first that it dropped.
  const level = cells.some((cell) => cell.stoppedEarly) ? entrants : onSharedTasks(entrants);
  if (level.every((entrant) => entrant.suites.size === 0)) return { differences };
  const tests = level === entrants ? differences : differencesOf(ground, level, design);
  return { differences, standing: standingOf(ground, level, tests, design) };
}

const tasksOf = (entrant: Entrant) => [...entrant.suites.values()].flatMap((tasks) => [...tasks.values()]);

/** The entrants with only the tasks that all of them have; the same list if nothing had to go. */
function onSharedTasks(entrants: Entrant[]): Entrant[] {
  const shared = (suite: string, task: string) => entrants.every((entrant) => entrant.suites.get(suite)?.has(task));
  const whole = ({ suites }: Entrant) =>
    [...suites].every(([suite, tasks]) => [...tasks.keys()].every((task) => shared(suite, task)));
  if (entrants.every(whole)) return entrants;
  return entrants.map((entrant) => {
    const suites = [...entrant.suites].map(
      ([suite, tasks]) => [suite, new Map([...tasks].filter(([task]) => shared(suite, task)))] as const,
    );
    return { ...entrant, suites: new Map(suites.filter(([, tasks]) => tasks.size > 0)) };
  });
}

function differencesOf(ground: Ground, entrants: Entrant[], design: Design): Difference[] {
  const pairs = entrants.flatMap((a, index) =>
    entrants.slice(index + 1).flatMap((b) => {
      const { gaps, balanced } = gapsBetween(a, b);
      if (gaps.length === 0) return [];
      const { diff, low, high, p } = pairedTest(gaps, design, balanced);
      const [aBetter, bBetter] = [gaps.filter((gap) => gap > 0).length, gaps.filter((gap) => gap < 0).length];
      return { ...ground, a: a.strategy, b: b.strategy, tasks: gaps.length, aBetter, bBetter, diff, low, high, p };
    }),
  );
  const adjusted = holm(pairs.map((pair) => pair.p));
  return pairs.map((pair, index) => ({ ...pair, pAdjusted: adjusted[index] ?? 1 }));
}

function gapsBetween(a: Entrant, b: Entrant): { gaps: number[]; balanced: boolean } {
  const gaps: number[] = [];
  let balanced = true;
  for (const [suite, tasks] of a.suites)
    for (const [task, ours] of tasks) {
      const theirs = b.suites.get(suite)?.get(task);
      if (!theirs) continue;
      gaps.push(scoreOf(ours) - scoreOf(theirs));
      balanced &&= ours.length === theirs.length;
    }
  return { gaps, balanced };
}

function standingOf(ground: Ground, entrants: Entrant[], tests: Difference[], design: Design): Standing {
  const points = entrants
    .map((entrant) => {
      const tasks = tasksOf(entrant);
      const estimate = successOf(tasks, design);
      const [costUsd, tokens] = [meanOf(tasks, (trial) => trial.costUsd), meanOf(tasks, tokensOf)];
      return { ...entrant, tasks: tasks.length, estimate, success: estimate.mean ?? 0, costUsd, tokens };
    })
    .sort((a, b) => Number(a.beaten) - Number(b.beaten) || b.success - a.success);
  const contenders = points[0]?.success ? points.filter((point) => !point.beaten) : [];
  const best = contenders.filter((point) => point.success === points[0]?.success);
  const apart = (one: string, other: string) =>
    tests.some(
      ({ a, b, pAdjusted }) => pAdjusted <= ALPHA && ((a === one && b === other) || (a === other && b === one)),
    );
  const close = contenders.filter(
    (point) => !best.includes(point) && !best.some(({ strategy }) => apart(strategy, point.strategy)),
  );
  const names = (some: typeof points) => some.map((point) => point.strategy);
  return {
    ...ground,
    suites: [...(points[0]?.suites.keys() ?? [])],
    tasks: points[0]?.tasks ?? 0,
    ranking: points.map((point) => ({
      strategy: point.strategy,
      success: point.estimate,
      costUsd: point.costUsd,
      tokens: point.tokens,
      onFrontier: onFrontier(point, points),
    })),
    best: names(best),
    indistinguishable: names(close),
    cheapest: names(cheapestOf([...best, ...close].filter((point) => point.success > 0))),
  };
}
