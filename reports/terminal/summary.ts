import { count } from "../../harness/pure/text.ts";
import { decimal, duration, integer, interval, percent } from "../format.ts";
import { findings } from "../html/findings.ts";
import type { CellSummary, Summary } from "../statistics/summary-types.ts";
import { caveat, contestName, contests, failures, outcomeName, passed, spending } from "../tables/cells.ts";
import { oneLine } from "../tables/text.ts";
import { terminalTable } from "./table.ts";
import { hanging } from "./wrap.ts";

/** A run's results for a terminal: a table for each model, suite and fault profile, what they show, and any warnings. */
export function formatSummary(summary: Summary): string {
  const sections = [
    ...contests(summary.cells).map(contest),
    findings(summary).flatMap((paragraph) => hanging("→ ", oneLine(paragraph))),
    summary.warnings.flatMap((warning) => hanging("! ", oneLine(warning.text))),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

function contest(cells: [CellSummary, ...CellSummary[]]): string[] {
  const tasks = count(Math.max(...cells.map((cell) => cell.tasks)), "task");
  const spent = spending(cells);
  const table = terminalTable({
    head: ["strategy", "success", "95% interval", "passed", `${spent.name}/trial`, "calls", "p50", "p95", "failed as"],
    align: ["left", "right", "right", "right", "right", "right", "right", "right"],
    rows: cells.flatMap((cell) => {
      if (cell.notApplicable !== undefined) return [[cell.strategy, "n/a", "", "", "", "", "", "", ""]];
      const [commonest = "", ...others] = howFailed(cell);
      const figures = [
        cell.strategy,
        percent(cell.success.mean),
        interval(cell.success, percent),
        passed(cell),
        spent.format(cell[spent.key].mean),
        decimal(cell.modelCalls.mean),
        duration(cell.latencyMs.p50),
        duration(cell.latencyMs.p95),
      ];
      return [[...figures, commonest], ...others.map((failure) => [...figures.map(() => ""), failure])];
    }),
  });
  const notes = cells.flatMap((cell) => {
    const note = caveat(cell);
    return note === undefined ? [] : hanging("  ", oneLine(`${cell.strategy}: ${note}`));
  });
  return [oneLine(`${contestName(cells[0])} · ${tasks}`), table, ...notes];
}

function howFailed(cell: CellSummary): string[] {
  return failures
    .map((outcome) => ({ outcome, trials: cell.outcomes[outcome] ?? 0 }))
    .filter(({ trials }) => trials > 0)
    .sort((a, b) => b.trials - a.trials)
    .map(({ outcome, trials }) => `${integer(trials)} ${outcomeName(outcome)}`);
}
