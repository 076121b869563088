/** The `checks` and `critical` columns. */
import { distance } from "fastest-levenshtein";
import { isObject, parseJson } from "../../harness/pure/json.ts";
import { type Checks, checkNames, parseChecks } from "../checks/checks.ts";
import { checkTexts } from "../checks/grade.ts";
import { cellList } from "./cells.ts";
import { isIgnored, namesIn, type Settings } from "./settings.ts";
import { type FileRow, lineError } from "./source.ts";
import { cellText, findColumn, fold, rowError, type Table } from "./table.ts";

export const checkColumnNames = ["checks", "critical"];

interface CheckReader {
  /** The columns that hold checks. */
  columns: string[];
  criticalColumn: string | undefined;
  read(row: FileRow): { checks: Checks | undefined; critical: boolean };
}

const rootOf = (column: string) => fold(column.split(".", 1)[0] ?? "");

/** `taken` lists the columns that have another job. */
export function checkReader(table: Table, settings: Settings, taken: string[]): CheckReader {
  // `ignore=*` is about what the prompt leaves out. Only its own name turns a check off.
  const ignore = namesIn(settings.ignore)?.filter((name) => name !== "*");
  const free = table.columns.filter((column) => !isIgnored({ ...settings, ignore }, column));
  const columns = free.filter((column) => rootOf(column) === "checks");
  const criticalColumn = free.find((column) => column === findColumn(table, ["critical"]));
  refuseSlips(
    table,
    free.filter((column) => !taken.includes(column) && !isIgnored(settings, column)),
    columns.length > 0,
  );

  function checksOf(row: FileRow): Checks | undefined {
    if (columns.length === 0) return undefined;
    // A spreadsheet holds them as JSON in one cell, or has a column for each, such as `checks.says`.
    const parts = Object.entries(row.data()).flatMap(([name, value]): unknown[] => {
      if (rootOf(name) !== "checks" || value === "" || value === null) return [];
      const field = /\.(.*)/.exec(name)?.[1];
      if (typeof value !== "string") return field ? [{ [field]: value }] : [value].flat();
      if (field && !/^(?:[[{]|true$)/.test(value)) return [{ [field]: value }];
      const parsed = parseJson(value) ?? cellList(row, name);
      if (parsed !== undefined) return field ? [{ [field]: parsed }] : [parsed].flat();
      const advice = `Write it as {"says": ["30 days"]}, with straight double quotes, or set ignore=${name}`;
      throw rowError(table, row, `"${name}" is not JSON. ${advice}`);
    });
    // They may also be written as a list, with one kind of check in each item.
    const entries = parts.flatMap((part) => Object.entries(isObject(part) ? part : {}));
    const written = Object.fromEntries(entries);
    if (Object.keys(written).length < entries.length)
      throw rowError(table, row, "a kind of check is given twice. Give it once, with a list");
    const checks = parseChecks(parts.find((part) => !isObject(part)) ?? written);
    if (typeof checks === "string") throw rowError(table, row, checks);
    return checkTexts(checks).length > 0 ? checks : undefined;
  }

  function isCritical(row: FileRow): boolean {
    const text = cellText(row, criticalColumn) ?? "no";
    if (/^(?:true|yes|y|1(?:\.0+)?|x|[✓✔])$/i.test(text)) return true;
    if (/^(?:false|no|n|0(?:\.0+)?|-)$/i.test(text)) return false;
    throw rowError(
      table,
      row,
      `"${criticalColumn}" is "${text}". Write true or false, or set ignore=${criticalColumn}`,
    );
  }

  return { columns, criticalColumn, read: (row) => ({ checks: checksOf(row), critical: isCritical(row) }) };
}

/** Refuses a column that seems meant as a check or as `critical`. Left unused, it would let a task pass that must fail. */
function refuseSlips(table: Table, columns: string[], hasChecks: boolean): void {
  const sorted = (word: string) => [...word].sort().join("");
  // Tools are often given their first state in a column of that name.
  const kinds = checkNames.filter((name) => name !== "state").map(fold);
  for (const column of columns) {
    const [root, name] = [rootOf(column), column.split(".", 1)[0]];
    if (checkColumnNames.includes(root)) continue;
    const row = () => table.rows.find(({ cells }) => cells.has(column));
    const refuse = (problem: string) =>
      lineError(table.path, row()?.line ?? table.line, `${problem}, or set ignore=${name}`);
    const meant = checkColumnNames.find((known) => distance(root, known) < 2 || sorted(root) === sorted(known));
    if (meant) throw refuse(`"${name}" is not used. Rename it "${meant}"`);
    if (hasChecks ? kinds.includes(root) : ["nocalls", "neversays"].includes(root))
      throw refuse(`"${name}" is not inside "checks", so it is not checked. Move it there`);
  }
}
