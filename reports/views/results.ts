import { count } from "../../harness/pure/text.ts";
import { outcomes } from "../../harness/store/labels.ts";
import { decimal, duration, type Format, integer, percent, usd } from "../format.ts";
import type { CellSummary } from "../statistics/summary-types.ts";
import { spendingOf } from "./spending.ts";
import type { Column, Table } from "./table.ts";
import { estimateColumns, strategyColumn, tableOf } from "./table.ts";

/** `17 of 20`; with errors, which are never inside the rate, `2 of 2 scored, 18 errors`. */
function passed({ successes, scored, errors }: CellSummary): string {
  const share = `${integer(successes)} of ${integer(scored)}`;
  return errors === 0 ? share : `${share} scored, ${count(errors, "error")}`;
}

/** The outcomes that count against a strategy. */
export const failures = outcomes.filter((outcome) => outcome !== "correct" && outcome !== "error");

/** What a reader must know of a cell before trusting its rate. */
export function caveat(cell: CellSummary): string | undefined {
  if (cell.notApplicable !== undefined) return cell.notApplicable;
  const cutOff = cell.cutOff && `${integer(cell.cutOff.calls)} of ${count(cell.cutOff.of, "reply", "replies")} cut off`;
  return [whyShort(cell), cutOff].filter(Boolean).join("; ") || undefined;
}

/** Why a cell has fewer trials than its suite has tasks for. */
function whyShort(cell: CellSummary): string | undefined {
  if (cell.stoppedEarly) {
    const { tasks, droppedFor } = cell.stoppedEarly;
    const stopped = `stopped after ${count(tasks, "task")}`;
    if (!droppedFor) return stopped;
    const rival = `${droppedFor.strategy}${droppedFor.model === cell.model ? "" : ` on ${droppedFor.model}`}`;
    const why = { better: `beaten by ${rival}`, ahead: `behind ${rival}`, within: `as ${rival} is within the margin` };
    return `${stopped}, ${why[droppedFor.shown]}`;
  }
  return cell.trials < cell.planned ? `${count(cell.planned - cell.trials, "trial")} not run` : undefined;
}

/** A sentence that names the strategies that were timed by the wall clock, if there are any. */
export function wallClockNote(cells: Pick<CellSummary, "strategy" | "clock">[]): string[] {
  const names = [...new Set(cells.filter((cell) => cell.clock).map((cell) => cell.strategy))];
  return names.length > 0 ? [`Timed by the wall clock, with the agent's own running time: ${names.join(", ")}.`] : [];
}

/** A figure of a cell, as any table of results gives it. */
interface CellFigure {
  title: string;
  /** The title where there is little room. */
  short: string;
  value(cell: CellSummary): number | null;
  text(cell: CellSummary): string;
  /** What a reader must know to read it. */
  note?: string;
}

const cellFigure = (
  title: string,
  short: string,
  value: CellFigure["value"],
  format: Format,
  note?: string,
): CellFigure => ({
  ...{ title, short, value, note },
  text: (cell) => format(value(cell)),
});

const MEANS = "Tokens and calls are means per trial.";

/** The figures beside success. A table of results is a choice among them. */
export const cellFigures = {
  passed: {
    ...cellFigure("Passed", "Passed", (cell) => (cell.notApplicable ? null : cell.successes), integer),
    text: passed,
  },
  costUsd: cellFigure("Cost per trial", "Cost/trial", (cell) => cell.costUsd.mean, usd),
  costPerSuccess: cellFigure(
    "Cost per success",
    "Cost/success",
    (cell) => cell.costPerSuccessUsd,
    usd,
    "Cost per success includes what failures spent.",
  ),
  tokens: cellFigure("Tokens", "Tokens/trial", (cell) => cell.tokens.mean, integer, MEANS),
  modelCalls: cellFigure("Model calls", "Calls", (cell) => cell.modelCalls.mean, decimal, MEANS),
  toolCalls: cellFigure("Tool calls", "Tools", (cell) => cell.toolCalls.mean, decimal, MEANS),
  p50: cellFigure("Latency p50", "p50", (cell) => cell.latencyMs.p50, duration),
  p95: cellFigure("Latency p95", "p95", (cell) => cell.latencyMs.p95, duration),
  meanLatency: cellFigure("Mean latency", "Mean latency", (cell) => cell.latencyMs.mean, duration),
};

/** Success with its interval, then the named figures. `spent` is dollars or tokens, as suits these cells. */
export function resultColumns(
  cells: CellSummary[],
  ...names: (keyof typeof cellFigures | "spent")[]
): Column<CellSummary>[] {
  const chosen = names.map((name) => cellFigures[name === "spent" ? spendingOf(cells).field : name]);
  return [
    ...estimateColumns("Success", (cell: CellSummary) => cell.success, percent),
    ...chosen.map(({ short, text }): Column<CellSummary> => [short, text]),
  ];
}

/** A row for each cell. One that was not run reads n/a. */
export function cellTable(
  cells: CellSummary[],
  columns: Column<CellSummary>[],
  name: Column<CellSummary> = strategyColumn,
): Table {
  const ifRun = ([title, entry, align]: Column<CellSummary>, place: number): Column<CellSummary> => [
    title,
    (cell) => (cell.notApplicable === undefined ? entry(cell) : place === 0 ? "n/a" : ""),
    align,
  ];
  return tableOf(cells, [name, ...columns.map(ifRun)]);
}
