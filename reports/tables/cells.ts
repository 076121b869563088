import { count } from "../../harness/pure/text.ts";
import { type Outcome, outcomes } from "../../harness/store/format.ts";
import { type Format, integer, usd } from "../format.ts";
import type { CellSummary } from "../statistics/summary-types.ts";

/** Items that share a key, in the order in which the keys first appear. */
export function groupsOf<T>(items: Iterable<T>, key: (item: T) => unknown[]): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const id = JSON.stringify(key(item));
    const group = groups.get(id);
    if (group) group.push(item);
    else groups.set(id, [item]);
  }
  return [...groups.values()];
}

/** The cells that compete: those of one model, suite and fault profile. */
export const contests = (cells: CellSummary[]) => groupsOf(cells, (cell) => [cell.model, cell.suite, cell.faults]);

export const faultsName = (label: string): string => (label === "none" ? "no faults" : label);

export const modelName = ({ model, simulated }: { model: string; simulated: boolean }): string =>
  simulated ? `${model} (simulated)` : model;

/** `17 of 20`; with errors, which are never inside the rate, `2 of 2 scored, 18 errors`. */
export function passed({ successes, scored, errors }: CellSummary): string {
  const share = `${integer(successes)} of ${integer(scored)}`;
  return errors === 0 ? share : `${share} scored, ${count(errors, "error")}`;
}

export const outcomeName = (outcome: Outcome): string => outcome.replace("_", " ");

/** The outcomes that count against a strategy. */
export const failures = outcomes.filter((outcome) => outcome !== "correct" && outcome !== "error");

/** What a reader must know of a cell before trusting its rate. */
export function caveat(cell: CellSummary): string | undefined {
  if (cell.notApplicable !== undefined) return cell.notApplicable;
  if (cell.stoppedEarly) {
    const { tasks, beatenBy } = cell.stoppedEarly;
    return `stopped after ${count(tasks, "task")}${beatenBy === null ? "" : `, beaten by ${beatenBy}`}`;
  }
  return cell.trials < cell.planned ? `${count(cell.planned - cell.trials, "trial")} not run` : undefined;
}

/** How to state what these cells spent: in dollars, or in tokens when none of them has a price. */
export function spending(cells: CellSummary[]): { key: "costUsd" | "tokens"; name: string; format: Format } {
  const unpriced = cells.every((cell) => cell.costUsd.mean === null) && cells.some((cell) => cell.tokens.mean !== null);
  return unpriced ? { key: "tokens", name: "tokens", format: integer } : { key: "costUsd", name: "cost", format: usd };
}
