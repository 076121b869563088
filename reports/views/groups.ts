import { groupBy } from "../../harness/pure/group.ts";
import { count } from "../../harness/pure/text.ts";
import type { CellSummary, Standing } from "../statistics/summary-types.ts";
/** What is compared together. A null model is all models, and a null suite is the total across suites. */
export type Selection = Pick<Standing, "model" | "suite" | "faults">;

/** A selection with, if it is a ranking, the models and suites that it covers. */
type Group = Selection & Partial<Pick<Standing, "models" | "suites">>;

type Basis = Pick<CellSummary, "model" | "suite" | "faults" | "simulated" | "judge">;

export const within = (selection: Selection) => (item: Selection) =>
  item.model === selection.model && item.suite === selection.suite && item.faults === selection.faults;

/** Groups items by model, suite and fault profile. Strategies are compared only within such a group. */
export function comparisonGroups<T extends Selection>(items: T[]): [T, ...T[]][] {
  const groups = groupBy(items, ({ model, suite, faults }) => JSON.stringify([model, suite, faults]));
  return [...groups.values()] as [T, ...T[]][];
}

export const simulatedModels = (cells: Pick<CellSummary, "model" | "simulated">[]): Set<string> =>
  new Set(cells.filter((cell) => cell.simulated).map((cell) => cell.model));

/** Whether a group's figures are simulated, and the judge that they rest on, if any. */
export function basisOf(cells: Basis[], { model, models = [], suite, suites, faults }: Group) {
  const own = cells.filter((cell) => cell.model === model || models.includes(cell.model));
  const covered = (cell: Basis) => (suite === null ? (suites?.includes(cell.suite) ?? true) : cell.suite === suite);
  return {
    simulated: own.some((cell) => cell.simulated),
    judge: own.find((cell) => cell.judge && faults.split(" + ").includes(cell.faults) && covered(cell))?.judge,
  };
}

/** A model's label or, for a ranking of all, `3 models` or `2 simulated models`. */
const describeModels = ({ model, models = [], simulated }: Group & { simulated?: boolean }): string =>
  model ?? (models.length > 0 ? count(models.length, simulated ? "simulated model" : "model") : "all models");

export const describeFaults = ({ faults }: Selection): string =>
  faults.replace(/(?<=^| \+ )none(?=$| \+ )/, "no faults");

/** `sim:weak (simulated) · publish · no faults`. `cells` say whether it is simulated or model-graded. */
export function groupName(cells: Basis[], group: Group): string {
  const { simulated, judge } = basisOf(cells, group);
  return [
    describeModels({ ...group, simulated }) + (simulated && group.model !== null ? " (simulated)" : ""),
    group.suite ?? group.suites?.join(" + ") ?? "all suites",
    describeFaults(group),
    ...(judge ? [`model-graded by ${judge}`] : []),
  ].join(" · ");
}

/** The words of a selection, for the name of a file. */
export const labelsOf = ({ model, suite, faults }: Selection): string[] => [
  model ?? "all models",
  suite ?? "all suites",
  faults,
];

/** Whether a ranking says anything of its own. A total over one suite repeats that suite's, and one of all models may have only one. */
export const isDistinct = ({ model, models, suite, suites }: Standing): boolean =>
  (suite !== null || suites.length > 1) && (model !== null || models.length > 1);
