/** The options of a multiple-choice row: a reader for each way of laying them out. */
import { isObject } from "../../harness/pure/json.ts";
import { isYesOrNo } from "../scorers/choice.ts";
import { cellList, itemText } from "./cells.ts";
import { namesIn, type Settings } from "./settings.ts";
import { cellText, findColumn, fold, type Row, requireColumn, rowError, type Table } from "./table.ts";

export const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

const LISTS = ["choices", "options", "choices.text", "question.choices", "answer_choices", "endings"];
const LETTERED = ["", "option", "choice", "choices.", "options.", "answer", "op"];
const NUMBERED = ["option", "choice", "choices.", "options.", "ending", "sol"];
const WRONG = /^(?:(?:incorrect|wrong)answer|distractor)(?:s|\d+)$/;

export const optionNames = LISTS;

export interface Option {
  text: string;
  /** What the file calls it, where it gives labels. */
  label?: string;
  /** Set where the layout itself marks the right options. Their order may then give them away. */
  right?: boolean;
}

interface OptionReader {
  columns: string[];
  read(row: Row): Option[];
}

/** `taken` are columns that hold something else. */
export function optionReader(
  table: Table,
  settings: Settings,
  taken: string[],
  key?: string,
): OptionReader | undefined {
  const named = namesIn(settings.choices)?.map((name) => requireColumn(table, [name], "Mend choices"));
  if (named) return named.length === 1 ? listReader(table, named[0] ?? "") : columnsReader(table, named);

  const free = (names: string[]) => {
    const column = findColumn(table, names);
    return column === undefined || taken.includes(column) ? undefined : column;
  };
  const series = (prefixes: string[], ends: (string | number)[]) => {
    const columns = ends.map((end) => free(prefixes.map((prefix) => prefix + end)));
    return columns.slice(0, [...columns, undefined].indexOf(undefined)).map(String);
  };
  const list = free(LISTS);
  const spread = [
    series(LETTERED, LETTERS),
    ...[0, 1].map((first) =>
      series(
        NUMBERED,
        Array.from(LETTERS.keys(), (at) => first + at),
      ),
    ),
  ].find((columns) => columns.length > 1);
  const readers = [
    list === undefined ? [] : listReader(table, list),
    spread ? columnsReader(table, spread) : [],
  ].flat();
  if (readers.length === 0) return key === undefined ? undefined : distractorReader(table, key);
  return {
    columns: readers.flatMap(({ columns }) => columns),
    read: (row) => readers.map(({ read }) => read(row)).find((options) => options.length > 0) ?? [],
  };
}

/** A list of texts, with their labels in a list beside it or not; or a list of records with a label and a text. */
function listReader(table: Table, column: string): OptionReader {
  const labelColumn = /\.text$/i.test(column) ? findColumn(table, [column.replace(/text$/i, "label")]) : undefined;
  return {
    columns: [column, labelColumn ?? []].flat(),
    read(row) {
      const items = cellList(row, column);
      if (!items && row.cells.has(column))
        throw rowError(table, row, `"${column}" is not a list. Give each option a column of its own: A, B, C`);
      const labels = cellList(row, labelColumn) ?? [];
      const given = (items ?? []).map((item, at) => (isObject(item) ? item : { text: item, label: labels[at] }));
      return checked(table, row, given);
    },
  };
}

function columnsReader(table: Table, columns: string[]): OptionReader {
  return {
    columns,
    read: (row) =>
      checked(
        table,
        row,
        columns.map((column) => ({ text: cellText(row, column) })),
      ),
  };
}

/** The right answer stands in the key's column, and wrong ones in columns such as `Incorrect Answer 1`. */
function distractorReader(table: Table, key: string): OptionReader | undefined {
  const isOptions = (column: string) => /\d$/.test(column) || table.rows.some((row) => cellList(row, column));
  const columns = table.columns.filter((column) => WRONG.test(fold(column)) && isOptions(column)).sort();
  if (columns.length === 0) return undefined;
  return {
    columns,
    read(row) {
      const wrong = columns.flatMap(
        (column) => (/\d$/.test(column) ? cellText(row, column) : cellList(row, column)) ?? [],
      );
      if (wrong.length === 0) return [];
      const right = cellText(row, key);
      if (right === null) throw rowError(table, row, `"${key}" is empty. Fill it in, or delete the row`);
      // A wrong option that repeats the right one would fail a right answer.
      const others = wrong.filter((text) => text !== right).map((text) => ({ text, right: false }));
      return checked(table, row, [{ text: right, right: true }, ...others]);
    },
  };
}

const SCORES = "target_scores.";

/** Options as the names of a record, each with its score: `target_scores: {Yes: 1, No: 0}`. */
export function scoredReader(table: Table): OptionReader | undefined {
  const columns = table.columns.filter((column) => column.startsWith(SCORES));
  if (columns.length === 0) return undefined;
  return {
    columns,
    read(row) {
      const scores = [...row.cells].filter(([name]) => name.startsWith(SCORES));
      const best = scores.reduce((most, [, score]) => Math.max(most, Number(score)), 0);
      if (!(best > 0)) throw rowError(table, row, 'no option in "target_scores" scores above 0. Mend the row');
      return scores.map(([name, score]) => ({ text: name.slice(SCORES.length), right: Number(score) === best }));
    },
  };
}

/** Whether a layout marks yes or no as right. Such a question needs no list of options. */
export function isYesNoPair(options: Option[]): boolean {
  return options.length === 2 && options.every(({ text, right }) => right !== undefined && isYesOrNo(text));
}

function checked(table: Table, row: Row, all: { text?: unknown; label?: unknown; right?: boolean }[]): Option[] {
  const given = all.slice(0, all.findLastIndex(({ text }) => text !== null) + 1);
  if (given.some(({ text }) => typeof text !== "string" && typeof text !== "boolean"))
    throw rowError(table, row, "the options must be texts, with no gap between them");
  return given.map(({ text, label, right }) => ({
    text: itemText(text),
    label: label ? itemText(label) : undefined,
    right,
  }));
}

const OWN_LETTER = /^\s*\(?([A-Za-z])(?: ?\)|[.:](?=\s))\s*(?=\S)/;

/** The options' texts. Where each begins with its own letter, as in `A)5`, that is taken off. */
export function optionTexts(options: Option[]): string[] {
  const isLettered = options.every(({ text }, at) => OWN_LETTER.exec(text)?.[1]?.toUpperCase() === LETTERS[at]);
  return options.map(({ text }) => (isLettered && options.length > 1 ? text.replace(OWN_LETTER, "") : text));
}
