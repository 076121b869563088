import { basename, extname } from "node:path";
import type { Message } from "../../harness/contracts/provider.ts";
import type { SuiteContext } from "../../harness/contracts/task.ts";
import { unknownChoice } from "../../harness/pure/errors.ts";
import { hash } from "../../harness/pure/hash.ts";
import { isObject, type Json } from "../../harness/pure/json.ts";
import type { Plan, TaskRecord } from "../../harness/store/format.ts";
import type { Planned, PlannedStudy } from "../plan/planned-study.ts";
import { at, checkParams, type Path, StudyError } from "../validation.ts";
import { type Loading, pathOf } from "./context.ts";
import { type LoadedTasks, loadTasks, type TaskSelection } from "./tasks.ts";

/** What a suite said and loaded while it gave its tasks. */
interface SuiteNotes {
  warnings: string[];
  /** Lines for the dry run. */
  description: string[];
  /** The hash of each of the user's modules, by its path. */
  modules: [string, string][];
  stored: Record<string, Json>;
}

/** A suite with the parameters that a study gave it, and its tasks. */
export interface StudySuite extends LoadedTasks {
  label: string;
  notes: SuiteNotes;
  record: Plan["suites"][number];
}

interface SuiteOptions extends Pick<TaskSelection, "ids" | "takes"> {
  /** Gives the check on its size, from the names under which a fault profile may cover it. */
  sizeCheck?(names: string[]): TaskSelection["checkSize"];
}

export function loadSuite(
  entry: Planned,
  loading: Loading & { study: PlannedStudy },
  { sizeCheck, ...choice }: SuiteOptions,
): Promise<StudySuite> {
  const path = pathOf(entry, loading);
  return at(path, async () => {
    const { name: file, label, limit, ...given } = entry;
    const { sample, stopEarly } = loading.study;
    const { suite, code, isFile, isPassed } = await loading.code.suite(entry);
    const title = isFile ? basename(file, extname(file)) : suite.name;
    const params = checkParams(suite.params, isFile ? { ...given, file } : given, path, title);
    const fromFile = isObject(params) && params.file !== undefined;
    const { context, notes } = suiteContext(params, label, loading);
    const loaded = await loadTasks(suite, title, {
      context,
      sample,
      limit: (limit as number | undefined) ?? (fromFile || sample ? undefined : suite.defaultLimit),
      ...choice,
      shuffled: stopEarly,
      checkSize: sizeCheck?.([label, suite.name]),
    });
    const { name, version, graderVersion } = suite;
    const contents = hash(
      version,
      loaded.tasks.map((item) => item.task.id + item.hash),
    );
    const stored = Object.keys(notes.stored).length > 0 ? notes.stored : undefined;
    const sources = [code ?? [], notes.modules.map(([, source]) => source), stored ? hash(stored) : []].flat();
    // A task file's tools belong to what is tested. All other code of the user's may take part in grading.
    const grading = [
      code ?? (isPassed ? loaded.gradeSource : []),
      notes.modules.flatMap(([module, source]) => (isFile && module === given.tools ? [] : source)),
    ].flat();
    const record = {
      label,
      name,
      version,
      graderVersion,
      grader: grading.length > 0 ? hash(grading) : undefined,
      params: isObject(params) ? params : {},
      tasks: loaded.tasks.length,
      hash: sources.length > 0 ? hash(contents, ...sources) : contents,
      stored,
    };
    return { ...loaded, notes, label, record };
  });
}

export function suiteContext(params: unknown, label: string, { study, code, recorded, offline }: Loading) {
  const earlier = (offline && recorded?.suites.find((suite) => suite.label === label)?.stored) || {};
  const notes: SuiteNotes = { warnings: [], description: [], modules: [], stored: {} };
  const isDefined = (value: unknown): value is unknown => value !== undefined;
  const context: SuiteContext<unknown> = {
    params,
    seed: study.seed,
    warn: (text) => void notes.warnings.push(String(text)),
    describe: (text) => void notes.description.push(String(text)),
    async importModule(path) {
      const { plugin, hash } = await code.importer(path, isDefined, "function({ … })");
      notes.modules.push([path, hash]);
      return plugin;
    },
    async stored<T extends Json>(name: string, find: () => Promise<T>) {
      const value = Object.hasOwn(earlier, name) ? (earlier[name] as T) : await find();
      notes.stored[name] = value;
      return value;
    },
  };
  return { context, notes };
}

function historyOf(message: Message): NonNullable<TaskRecord["history"]> {
  if (message.role === "user") return [{ role: message.system ? "system" : "user", text: message.text }];
  if (message.role === "tool") {
    const results = message.results.map(({ text }) => ({ role: "tool" as const, text }));
    return message.text ? [...results, { role: "user", text: message.text }] : results;
  }
  return message.blocks.flatMap((block): NonNullable<TaskRecord["history"]> => {
    if (block.type === "tool_call") return [{ role: "tool", text: `${block.name} ${JSON.stringify(block.input)}` }];
    return block.type === "text" ? [{ role: "assistant", text: block.text }] : [];
  });
}

/** The lines of tasks.jsonl for some of a suite's tasks. */
export function taskRecords(suite: string, tasks: LoadedTasks["tasks"]): TaskRecord[] {
  return tasks.map(({ task, hash, goal, messages = [] }) => ({
    suite,
    task: task.id,
    taskHash: hash,
    goal,
    ...(messages.length > 1 && { history: messages.flatMap(historyOf) }),
    expected: task.expected === undefined || task.expected === null ? null : String(task.expected),
    tags: Object.fromEntries(Object.entries(task.tags ?? {}).map(([name, value]) => [name, String(value)])),
  }));
}

/** Whether a strategy or a fault profile applies to a suite. Its `suite` is a label, or a name, which takes in every variant. */
export function covers({ suite }: { suite?: string }, { label, record }: StudySuite): boolean {
  return suite === undefined || suite === label || suite === record.name;
}

export function checkSuiteName(entry: { suite?: string; path: Path }, suites: readonly StudySuite[]): void {
  if (suites.some((suite) => covers(entry, suite))) return;
  const names = new Set(suites.flatMap(({ label, record }) => [label, record.name]));
  throw new StudyError([...entry.path, "suite"], unknownChoice("suite", String(entry.suite), [...names]));
}
