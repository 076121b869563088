/** The expected answer of a row that has no options. */
import { stripFormatting } from "../../harness/answer/extract.ts";
import { bareKey } from "../scorers/score.ts";
import { cellList, itemText } from "./cells.ts";
import { hasScorerModule, type Settings } from "./settings.ts";
import { cellText, cellWithPoint, findColumn, type Row, requireColumn, rowError, type Table } from "./table.ts";

/** The usual names of the key, the likeliest first. */
const KEY = [
  ...["answer", "target", "expected", "expected_answer", "expected_output", "correct_answer", "final_answer"],
  ...["answer_key", "ground_truth", "ideal", "gold", "reference", "label", "solution", "output"],
];
/** Names of a list of answers of which any one is right. */
const ALTERNATIVES = ["answers", "answers.text", "golden_answers", "accepted_answers"];
/** DROP's keys: a list of spans that must all be named, or a text with a bar between accepted answers. */
const DROP = ["answers_spans.spans", "ref_text"];
const RARER = ["correct", "correct_option", "answer.value", "answer_number", "answer_index", "answer_idx"];
const ALIASES = ["aliases", "answer.aliases", "answer_aliases"];

export const keyNames = [...KEY, ...ALTERNATIVES, ...RARER, ...DROP];

/** The key's column: the first of the usual ones that is not wholly blank. */
export function findKeyColumn(table: Table, settings: Settings): string | undefined {
  if (settings.answer !== undefined) return requireKeyColumn(table, [settings.answer]);
  // Under "Q" and "A", the letter is the answer; beside "B", it is an option. Beside "correct", so are "answers".
  const names = [...KEY, ...(findColumn(table, ["b"]) ? [] : ["a"]), ...RARER, ...ALTERNATIVES, ...DROP];
  const isFilled = (column?: string) => column !== undefined && table.rows.some((row) => row.cells.has(column));
  return findColumn(table, [names.find((name) => isFilled(findColumn(table, [name]))) ?? [], names].flat());
}

export function requireKeyColumn(table: Table, names = KEY): string {
  return requireColumn(table, names, "Name it with :answer=COLUMN");
}

/** Whether a scorer compares a key as text, so that `120,000` must stay as it was written. */
export function comparesText(scorer: string): boolean {
  return ["judge", "exact", "qa", "drop", "list"].includes(scorer);
}

export interface Key {
  expected: string;
  /** Other accepted answers. */
  aliases: string[];
  /** Whether it is the last of several different boxed answers. */
  isLastBox?: boolean;
  /** Whether it is in one of DROP's layouts, which `auto` grades with `drop`. */
  isDrop?: boolean;
}

interface KeyReader {
  columns: string[];
  /** Whether the file's own layout says that a row has several accepted answers. */
  hasAlternatives: boolean;
  read(row: Row, asText: boolean): Key | undefined;
}

export function keyReader(table: Table, column: string, settings: Settings): KeyReader {
  const aliasColumn = findColumn(table, ALIASES);
  const named = [...ALTERNATIVES, ...ALIASES].some((name) => findColumn(table, [name]) === column);
  const hasAlternatives = settings.scorer !== "list" && (named || aliasColumn !== undefined);
  const anyOne = hasAlternatives || settings.scorer === "qa" || settings.scorer === "number";
  const isDrop = settings.scorer === "drop" || DROP.some((name) => findColumn(table, [name]) === column);
  // Beside "2,3,5", the cell "2,5" is a pair and not a decimal.
  const hasLists = table.rows.some((row) => isCommaList(cellText(row, column) ?? ""));

  function written(row: Row, asText: boolean): Key | undefined {
    const text = cellText(row, column);
    if (text === null) return undefined;
    // In a text, only quotes tell a list from an interval such as [1, 2].
    const isList = Array.isArray(row.cells.get(column)) || /^\[\s*['"]/.test(text);
    const items = (isList && cellList(row, column)) || [];
    const [first, ...others] = items.map((item) => itemText(isTextRecord(item) ? item.text : item));
    if (first === undefined && (isDrop || settings.scorer === "qa")) {
      const [expected = text, ...aliases] = text.split("|").flatMap((part) => part.trim() || []);
      return { expected, aliases };
    }
    if (first === undefined) {
      const isKept = asText || (hasLists && isPair(text));
      return { expected: isKept ? text : (cellWithPoint(table, row, column) ?? text), aliases: [] };
    }
    if (isDrop && !anyOne) return spansKey([first, ...others]);
    if (anyOne || others.length === 0) return { expected: first, aliases: others };
    if (settings.scorer === "auto")
      throw rowError(
        table,
        row,
        "the key is a list. Set :scorer=qa if any one item is right, or scorer=list if all are needed",
      );
    return { expected: text, aliases: [] };
  }

  return {
    columns: [column, aliasColumn ?? []].flat(),
    hasAlternatives,
    read(row, asText) {
      const key = written(row, asText);
      if (!key) return undefined;
      const marked = bareKey(key.expected);
      // A module may want the whole of a solution, which may be code.
      const boxes = hasScorerModule(settings) ? [] : boxesIn(marked);
      const expected = boxes.at(-1) ?? marked;
      const listed = cellList(row, aliasColumn)?.map(itemText) ?? [cellText(row, aliasColumn) ?? []].flat();
      const withoutUnit = NUMBER_AND_UNIT.exec(expected)?.[1] ?? [];
      const aliases = [...new Set([key.aliases, listed, withoutUnit].flat())].filter(
        (alias) => alias.trim() && alias !== expected,
      );
      return { expected, aliases, isLastBox: new Set(boxes).size > 1, isDrop };
    },
  };
}

/**
 * Some copies of DROP put several annotators' answers in one list. So a span that fewer of them gave than another is
 * an alternative, and not one more span to name.
 */
function spansKey(spans: string[]): Key {
  const counts = new Map<string, number>();
  for (const span of spans) counts.set(span, (counts.get(span) ?? 0) + 1);
  const most = [...counts.values()].reduce((a, b) => Math.max(a, b));
  const needed = [...counts.keys()].filter((span) => counts.get(span) === most);
  return { expected: needed.join(" and "), aliases: needed.length === 1 ? [...counts.keys()] : [] };
}

/** Such as "9 (apples)", for which 9 alone is right too. */
const NUMBER_AND_UNIT = /^(-?\d+(?:[./]\d+)?) \(\p{L}[\p{L} ]{1,30}\)$/u;

const isTextRecord = (item: unknown): item is { text: unknown } => typeof item === "object" && !!item && "text" in item;
const isPair = (text: string) => /^-?\d+,(?!\d{3}$)\d+$/.test(text);
const isCommaList = (text: string) =>
  /^-?\d+(?:,-?\d+){2,}$/.test(text) && !/^-?\d{1,3}(?:,\d{2,3})*,\d{3}$/.test(text);

/** What a worked solution puts in boxes. A key that is one box and nothing else is left as it is. */
function boxesIn(solution: string): string[] {
  if (!/\\(?:boxed|fbox)\b/.test(stripFormatting(solution))) return [];
  const boxes: string[] = [];
  let [depth, start] = [0, 0];
  for (const token of solution.matchAll(/\\(?:boxed|fbox) ?\{|\\boxed ([^\s${}]+)|\\[\\{}]|[{}]/g)) {
    const [text, unbraced] = token;
    const opens = text.endsWith("{") && text !== "\\{";
    if (depth > 0) {
      depth += opens ? 1 : text === "}" ? -1 : 0;
      if (depth === 0) boxes.push(solution.slice(start, token.index).trim());
    } else if (unbraced) boxes.push(unbraced);
    else if (opens && text !== "{") [depth, start] = [1, token.index + text.length];
  }
  return boxes.filter(Boolean);
}
