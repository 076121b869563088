import { differences, success, successAgainstCost } from "./contest.ts";
import { consistency, failures, faultRate, recovery } from "./reliability.ts";
import { type Figure, type Selection, type Source, scopeOf } from "./scope.ts";
import { budget, cost, latency, modelCalls, purposes } from "./spending.ts";
import type { Style } from "./theme.ts";

export type { Figure, Selection, Source };

const makers = [
  ...[successAgainstCost, success, differences],
  ...[cost, modelCalls, latency, purposes, budget],
  ...[faultRate, recovery, consistency, failures],
];

/**
 * The figures that have something to show for one selection, with their data inline. Each of `summary.standings`
 * is a selection. A caption does not name the model, suite or faults.
 */
export function figures(source: Source, selection: Selection, style: Style): Figure[] {
  const scope = scopeOf(source, selection, style);
  return makers.flatMap((make) => make(scope) ?? []);
}

/** The one figure that best answers the question: success against cost or, failing that, success alone. */
export function leadFigure(source: Source, selection: Selection, style: Style): Figure | undefined {
  const scope = scopeOf(source, selection, style);
  return successAgainstCost(scope) ?? success(scope);
}
