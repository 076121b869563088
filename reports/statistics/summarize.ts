import { groupBy } from "../../harness/pure/group.ts";
import { FORMAT_VERSION, type Run } from "../../harness/store/format.ts";
import { summarizeCell } from "./cell-summary.ts";
import { type Cell, cellsOf } from "./cells.ts";
import { contest } from "./contest.ts";
import { onFrontier, type Point } from "./frontier.ts";
import type { CellSummary, Summary } from "./summary-types.ts";
import { warningsOf } from "./warnings.ts";

/** Every figure that a report shows, from a run's manifest and trials. The task is the unit, with repeats averaged inside it. */
export function summarize(run: Run): Summary {
  const cells = cellsOf(run);
  const warnings = warningsOf(run.manifest, cells);
  const contests = [...groupBy(cells, ({ model, faults }) => JSON.stringify([model, faults])).values()].flatMap(
    contestsOf,
  );
  return {
    formatVersion: FORMAT_VERSION,
    simulated: cells.some((cell) => cell.simulated),
    complete: !warnings.some(({ kind }) => kind === "incomplete"),
    stoppedEarly: cells.some((cell) => cell.stoppedEarly),
    warnings,
    cells: withFrontier(cells.map(summarizeCell)),
    differences: contests.flatMap(({ differences }) => differences),
    standings: contests.flatMap(({ standing }) => standing ?? []),
  };
}

/** For the cells of one model and fault profile: a contest on each suite, then one across them. */
function contestsOf(cells: Cell[]): ReturnType<typeof contest>[] {
  const [{ model, faults }] = cells as [Cell];
  const suites = groupBy(cells, (cell) => cell.suite);
  const contests = [...suites].map(([suite, own]) => contest({ model, suite, faults }, own));
  // Early stopping lets the results decide how much each suite would weigh in a total.
  if (suites.size > 1 && !cells.some((cell) => cell.stoppedEarly))
    contests.push(contest({ model, suite: null, faults }, cells));
  return contests;
}

function withFrontier(cells: Omit<CellSummary, "onFrontier">[]): CellSummary[] {
  type Figures = (typeof cells)[number];
  const groundOf = ({ model, suite, faults }: Figures) => JSON.stringify([model, suite, faults]);
  const pointOf = ({ success, costUsd, tokens }: Figures): Point => ({
    success: success.mean,
    costUsd: costUsd.mean,
    tokens: tokens.mean,
  });
  const rivals = groupBy(cells, groundOf);
  return cells.map((cell) => ({
    ...cell,
    onFrontier: onFrontier(pointOf(cell), rivals.get(groundOf(cell))?.map(pointOf) ?? []),
  }));
}
