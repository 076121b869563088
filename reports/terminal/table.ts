import CliTable from "cli-table3";
import type { Table } from "../tables/table.ts";
import { oneLine } from "../tables/text.ts";

const borders = ["top", "bottom", "mid"].flatMap((edge) => [edge, `${edge}-mid`]);
const corners = ["top-left", "top-right", "bottom-left", "bottom-right", "left", "left-mid", "right", "right-mid"];
const chars = { ...Object.fromEntries([...borders, ...corners].map((name) => [name, ""])), middle: "  " };
const style = { head: [], border: [], "padding-left": 0, "padding-right": 0 };

/** Aligned columns under a rule, with no colour and no final line feed. Escapes in a cell are spelled out. */
export function terminalTable({ head, align = [], rows }: Table): string {
  const table = new CliTable({ chars, style, colAligns: align });
  for (const row of [head, ...rows]) table.push(row.map(oneLine));
  const [titles = "", ...lines] = table.toString().split("\n");
  return [titles, "─".repeat(table.width), ...lines].map((line) => line.trimEnd()).join("\n");
}
