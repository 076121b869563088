/** The `rubric` and `user` columns, which bring in the judge and the user. */
import { isObject, type Json, parseJson } from "../../harness/pure/json.ts";
import type { Criterion } from "../roles/judge.ts";
import type { User } from "../roles/user.ts";
import { cellList, itemText } from "./cells.ts";
import { namesIn, type Settings } from "./settings.ts";
import { cellText, findColumn, fold, type Row, requireColumn, rowError, type Table } from "./table.ts";

const MAX_CRITERIA = 50;

interface RoleReader {
  /** The columns that it reads. */
  columns: string[];
  hasRubrics: boolean;
  read(row: Row): { rubric: Criterion[]; user: User | undefined };
}

/**
 * In a plain file of questions and keys, `user` may be who wrote the row, so there it counts only if a setting names it.
 * `taken` lists the columns that have another job.
 */
export function roleReader(
  table: Table,
  settings: Settings,
  hasKey: (row: Row) => boolean,
  taken: string[],
  hasChecks: boolean,
): RoleReader {
  const others = [taken, namesIn(settings.ignore) ?? [], namesIn(settings.tags) ?? []].flat().map(fold);
  function columnsOf(role: "rubric" | "user"): string[] {
    const isPlural = role === "rubric" && !findColumn(table, [role]) && !others.includes("rubrics");
    const name = settings[role] ?? (isPlural ? "rubrics" : role);
    const fields = table.columns.filter((column) => fold(column).startsWith(`${fold(name)}.`));
    if (settings[role] !== undefined && fields.length === 0) return [requireColumn(table, [name], `Mend ${role}`)];
    if (settings[role] === undefined && others.includes(role)) return [];
    const whole = table.columns.filter((column) => fold(column) === fold(name));
    return [...whole, ...fields].filter((column) => settings[role] !== undefined || !others.includes(fold(column)));
  }
  const [rubricColumns, users] = [columnsOf("rubric"), columnsOf("user")];
  const needsRubric = (row: Row) => !hasKey(row) && rubricColumns.some((it) => row.cells.has(it));
  const isPlain =
    settings.scorer !== "judge" &&
    !(settings.tools || settings.mcp || settings.rubric || settings.user || hasChecks) &&
    !table.rows.some(needsRubric);
  const userColumns = isPlain ? [] : users;
  for (const column of isPlain ? users : []) {
    const row = table.rows.find(
      (it) => cellList(it, column) || (cellText(it, column) ?? "").split(/\s+/, 4).length > 3,
    );
    const advice = "Set :user=user to let the agent talk to them, or ignore=user";
    if (row)
      throw rowError(table, row, `"${column}" seems to describe a user, in a file of questions and keys. ${advice}`);
  }

  function userOf(row: Row): User | undefined {
    const filled = userColumns.filter((column) => row.cells.has(column));
    const [first] = filled;
    if (first === undefined) return undefined;
    if (filled.length > 1 || first.includes("."))
      return { facts: filled.map((it) => `${it.slice(it.indexOf(".") + 1)}: ${cellText(row, it)}`).join("\n") };
    const replies = cellList(row, first)
      ?.map((item) => (typeof item === "string" && item.trim() ? item : textOf(table, row, first, item)))
      .filter(Boolean);
    if (replies) return { replies };
    const facts = cellText(row, first) ?? "";
    if (settings.user === undefined && /^[\w@.+-]+$/.test(facts))
      throw rowError(
        table,
        row,
        `"${first}" holds "${facts}", which looks like an id. Say who the user is and what they know, or set ignore=user`,
      );
    return { facts };
  }

  function rubricOf(row: Row): Criterion[] {
    const criteria = rubricColumns.flatMap((column) => criteriaOf(table, row, column));
    if (criteria.length > MAX_CRITERIA) throw rowError(table, row, `more than ${MAX_CRITERIA} criteria. Keep fewer`);
    return criteria;
  }

  return {
    columns: [...rubricColumns, ...userColumns],
    hasRubrics: rubricColumns.length > 0,
    read: (row) => ({ rubric: rubricOf(row), user: userOf(row) }),
  };
}

/** The text of an item of a list. */
function textOf(table: Table, row: Row, column: string, item: Json): string {
  if (typeof item !== "object" || item === null) return itemText(item ?? "").trim();
  // YAML reads `- Tone: polite` as a mapping.
  const [entry, another] = isObject(item) ? Object.entries(item) : [];
  if (entry && !another && typeof entry[1] === "string") return entry.join(": ");
  throw rowError(table, row, `an item of "${column}" is not text. Write each as one sentence`);
}

const ITEM_FORM = 'Write each as a sentence, or as {"criterion": "Is polite", "points": 5}';

/** A cell's criteria: its lines, or its items. An item may have points, and one that is worth none is left out. */
export function criteriaOf(table: Table, row: Row, column: string): Criterion[] {
  const text = cellText(row, column);
  if (text === null) return [];
  const items = cellList(row, column) ?? (/^\[\s*["{]/.test(text) ? parseJson(text) : undefined);
  const isRecord = /^\[?\s*\{/.test(text) || (column.includes(".") && /\.(?:criterion|points|weight)$/i.test(column));
  if (!Array.isArray(items) && isRecord)
    throw rowError(table, row, `"${column}" is not a list of criteria in JSON. ${ITEM_FORM}`);
  if (!Array.isArray(items)) return criteriaIn(text);
  return items.flatMap((item): Criterion | [] => {
    const fields = new Map(Object.entries(isObject(item) ? item : {}).map(([name, value]) => [fold(name), value]));
    const [criterion, given] = [fields.get("criterion"), fields.get("points") ?? fields.get("weight")];
    if (criterion === undefined && fields.size < 2) return textOf(table, row, column, item) || [];
    const isPlain = given === undefined && fields.size === 1;
    const points = isPlain ? 1 : Number.parseFloat(String(given)) && Number(given);
    if (typeof criterion !== "string" || !criterion.trim() || !Number.isFinite(points))
      throw rowError(table, row, `an item of "${column}" lacks a criterion or a number of points. ${ITEM_FORM}`);
    return points === 0 ? [] : { criterion: criterion.trim(), points };
  });
}

const BULLET = /^(?:[-*+–—](?:\s+|$)|-(?=\p{L})|[•·▪◦☐]\s*|\(?(?:\d{1,2}|[a-z])[.)]\s+)(?:\[[ x]?\]\s*)?/u;

/** A criterion on each line. A line that ends in a colon leads into those below it, and a bullet's text may wrap. */
function criteriaIn(text: string): string[] {
  const criteria: string[] = [];
  let [lead, inBullet] = ["", false];
  const lines = text.split("\n").filter((line) => line.trim());
  for (const [at, line] of lines.entries()) {
    const hasBullet = BULLET.test(line.trim());
    const words = line.trim().replace(BULLET, "");
    if (!words) continue;
    if (!hasBullet && words.endsWith(":") && at < lines.length - 1) [lead, inBullet] = [`${words} `, false];
    else if (!hasBullet && inBullet && /^[\s\p{Ll}]/u.test(line)) criteria.push(`${criteria.pop()} ${words}`);
    else {
      if (inBullet && !hasBullet) lead = "";
      criteria.push(lead + words);
      inBullet = hasBullet;
    }
  }
  return criteria;
}
