/** The columns of a coding task. Code is graded by running it: compared as text, nearly every right program would fail. */
import type { CodeTask } from "../code/python.ts";
import { defines } from "../code/solution.ts";
import { findKeyColumn } from "./answer-keys.ts";
import { cellList, itemText } from "./cells.ts";
import type { PromptReader } from "./prompt.ts";
import { namesIn, type Settings } from "./settings.ts";
import { type FileRow, lineError } from "./source.ts";
import { cellText, findColumn, fold, type Row, rowError, type Table } from "./table.ts";

export const GIVE_TESTS =
  'Code cannot be graded by comparing text: give Python assertions in a "tests" column, or write a module that runs it and set :scorer=./mine.ts. To compare text all the same, set scorer=exact';

const CODE = [
  /^[ \t]{0,40}(?:def|fn|func|function) \w+ ?\(/m,
  /^[ \t]{0,40}(?:class \w+ ?[({:]|#include ?<|from [\w.]+ import |public (?:static|class) )/m,
  /\n[ \t]{1,40}return\b/,
  /^SELECT\b[\s\S]{1,500}\bFROM\b/,
];

export function looksLikeCode(text: string): boolean {
  return CODE.some((pattern) => pattern.test(text));
}

const TEST_COLUMN = /^(?:(?:public|visible|private|hidden|unit)?test(?:s|list|cases|code)?|inputoutput)(?:\.|$)/;
const SETUP = ["test_imports", "test_setup_code", "test_setup"];
const ENTRY = ["entry_point", "function_name"];
export const codeNames = ["test", "tests", "test_list", "hidden_tests", ...ENTRY];

/** A row's coding task, and a solution to it if the file has one. */
export interface Code extends CodeTask {
  solution: string | undefined;
}

interface CodeReader {
  columns: string[];
  /** Those that hold a solution, which no prompt may show. */
  solutionColumns: string[];
  /** `input` is the question with what else a solver must be told: the tests that are shown, or the function's name. */
  read(row: FileRow, prompt: PromptReader): { input: string; code: Code };
}

/** Undefined unless the file is graded by tests: under `scorer=tests`, or under `auto` if a column holds some. */
export function codeReader(table: Table, settings: Settings): CodeReader | undefined {
  const isChosen = settings.scorer === "tests";
  if (!isChosen && (settings.scorer !== "auto" || settings.mcpVerdict)) return undefined;
  const holds = (column: string, pattern: RegExp) => table.rows.some((row) => pattern.test(lines(row, [column])));
  const ignored = (namesIn(settings.ignore) ?? []).map(fold);
  const named = table.columns.filter((name) => TEST_COLUMN.test(fold(name)) && !ignored.includes(fold(name)));
  const found = named.filter((name) => holds(name, /assert|\braise \w|\bexpect\(|"(?:in|out)puts?"/i));
  if (!isChosen && found.length === 0) return undefined;

  const isOtherLanguage = (column: string) =>
    table.rows.every((row) => /\) ?(?:=> ?)?\{$|\);$/m.test(lines(row, [column])));
  const key = findKeyColumn(table, settings);
  const testColumns = found.length > 0 ? found : [key ?? []].flat();
  const refusal = (problem: string) => lineError(table.path, table.line, problem);
  if (testColumns.length === 0) throw refusal('no "tests" column. Name the one that holds them with :answer=COLUMN');
  const other = testColumns.find((name) => !holds(name, /assert|\braise \w/) || isOtherLanguage(name));
  if (other !== undefined) throw refusal(`"${other}" holds no Python assertions. ${GIVE_TESTS}`);
  if (
    !isChosen &&
    key !== undefined &&
    table.rows.some((row) => row.cells.has(key)) &&
    !holds(key, /\breturn\b|\bdef /)
  )
    throw refusal(`"${found[0]}" holds tests, and "${key}" holds answers. Set :scorer=tests or ignore=${found[0]}`);

  const entryColumn = findColumn(table, ENTRY);
  const setupColumns = SETUP.flatMap((name) => findColumn(table, [name]) ?? []);
  // In MBPP's layout only the tests give the function's name, so they are shown. Its solution is in "code".
  const list = findColumn(table, ["test_list"]);
  const shown = testColumns.filter((name) => /^(?:public|visible)/i.test(name) || (name === list && !entryColumn));
  const solution = findColumn(table, ["canonical_solution"]) ?? (testColumns.includes(String(key)) ? undefined : key);
  const solutionColumn = solution ?? (list && findColumn(table, ["code"]));

  function read(row: FileRow, prompt: PromptReader): { input: string; code: Code } {
    const asked = [prompt.read(row), settings.template === undefined && showing(lines(row, shown))].filter(Boolean);
    const given = lines(row, testColumns);
    if (!given) throw rowError(table, row, `"${testColumns[0]}" is empty. Fill it in, or delete the row`);
    const texts = prompt.columns.map((column) => cellText(row, column) ?? "");
    const called = calledIn(given);
    const needsCall = /^def check\([^,)\n]{1,80}\)/m.test(given) && !/^[ \t]{0,16}check\(/m.test(given);
    const lastDefined = Array.from(texts.join("\n").matchAll(/^def (\w+)\(/gm)).at(-1)?.[1];
    const mentioned = (name: string) => asked.join(" ").split(/\W+/).includes(name);
    const entry = cellText(row, entryColumn) ?? (needsCall ? lastDefined : called.find(mentioned));
    if (entry === undefined || !/^[\w.()]+$/.test(entry))
      throw rowError(
        table,
        row,
        'the question does not name the function that the tests call. Give its name in an "entry_point" column',
      );
    if (/^\w+$/.test(entry) && !mentioned(entry)) {
      const advice = `Name it there, as with a template that has {${entryColumn}}`;
      if (settings.verbatim)
        throw rowError(table, row, `the tests call ${entry}, and verbatim may not add that to the question. ${advice}`);
      asked.push(`Name the function ${entry}.`);
    }
    const code = {
      stub: texts.find((text) => defines(text, entry)) ?? "",
      entry,
      setup: lines(row, setupColumns),
      tests: needsCall ? `${given}\n\ncheck(${entry})` : given,
      solution: cellText(row, solutionColumn) ?? undefined,
    };
    return { input: asked.join("\n\n"), code };
  }

  const columns = [testColumns, setupColumns, entryColumn ?? [], solutionColumn ?? []].flat();
  return { columns, solutionColumns: [solution ?? []].flat(), read };
}

/** In the words of MBPP's paper. */
const showing = (tests: string) => tests && `Your code should pass these tests:\n\n${tests}`;

/** The code in these cells, each of which is a text or a list of statements. */
function lines(row: Row, columns: string[]): string {
  return columns.flatMap((name) => cellList(row, name)?.map(itemText) ?? cellText(row, name) ?? []).join("\n");
}

const BUILT_IN =
  `assert not and or in is if for abs all any bool dict float frozenset int isinstance len list max min print range
  repr round set sorted str sum tuple type`.split(/\s+/);

/** The functions that tests call and do not define, the first first. */
function calledIn(tests: string): string[] {
  const names = new Set(tests.match(/(?<![\w.])[A-Za-z_]\w{0,99}(?= ?\()/g));
  const own = new Set(tests.match(/(?<=\b(?:def|class) )\w+/g));
  // A task may ask for a function with the name of a built-in one, such as `sum`.
  const others = [...names].filter((name) => !own.has(name));
  const unknown = others.filter((name) => !BUILT_IN.includes(name));
  return unknown.length > 0 ? unknown : others;
}
