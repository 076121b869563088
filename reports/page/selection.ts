import type { CellKey } from "../../harness/store/format.ts";
import type { CellSummary, Standing } from "../statistics/summary-types.ts";
import type { Route } from "./route.ts";

/** Where strategies meet: one model, suite and fault profile. */
export type Contest = Omit<CellKey, "strategy">;

export const facets = [
  ["Model", "model"],
  ["Suite", "suite"],
  ["Faults", "faults"],
] as const;

/** The contest that a route names, and each filter's options: what the filters before it leave, so that none is empty. */
export function narrow(cells: CellSummary[], route: Route) {
  let left = cells;
  const selection: Contest = { model: "", suite: "", faults: "" };
  const filters = facets.map(([name, key]) => {
    const options = [...new Set(left.map((cell) => cell[key]))];
    selection[key] = options.find((option) => option === route[key]) ?? options[0] ?? "";
    left = left.filter((cell) => cell[key] === selection[key]);
    return { name, key, options };
  });
  return { selection, filters };
}

export const covers = (contest: Contest) => (standing: Standing) =>
  standing.model === contest.model && standing.faults === contest.faults && standing.suites.includes(contest.suite);
