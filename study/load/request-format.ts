/** How a live request is put to a strategy: as the tasks of the study's suite were, so that what ships is what was measured. */
import { MAX_TASK_CODE_MS } from "../../harness/budget/limits.ts";
import type { Message } from "../../harness/contracts/provider.ts";
import type { OpenContext, World } from "../../harness/contracts/task.ts";
import type { Tool } from "../../harness/contracts/tool.ts";
import { InputError } from "../../harness/pure/errors.ts";
import { groupBy } from "../../harness/pure/group.ts";
import type { JsonObject } from "../../harness/pure/json.ts";
import { answerModeOf } from "../../harness/trial/brief.ts";
import { replyOf } from "../../harness/trial/prompt.ts";
import type { OpenTools } from "../../tasks/external/source.ts";
import { externalTools } from "../../tasks/external/tools.ts";
import { fileSuite } from "../../tasks/file-suite.ts";
import { votesBy } from "../../tasks/files/grading.ts";
import { type Settings, settingsSchema } from "../../tasks/files/settings.ts";
import { loadScorers } from "../../tasks/scorers/score.ts";
import { calculator } from "../../tasks/shared/calculator.ts";
import { type Entry, parseEntry } from "../config/entries.ts";
import type { CheckedStudy } from "../config/schema.ts";
import { suitePaths } from "../plan/paths.ts";
import { planStudy } from "../plan/plan.ts";
import type { Planning } from "../plan/planned-study.ts";
import { checkParams, StudyError } from "../validation.ts";
import { loadSuite, type StudySuite, suiteContext } from "./suite.ts";

/** How many of a suite's tasks are looked at. */
const SAMPLED = 200;

interface RequestParts {
  id: string;
  system: string | undefined;
  messages: Message[];
  /** The caller's own, in place of the study's. */
  tools: Tool[] | undefined;
}

export interface RequestFormat {
  /** The suite that it comes from. Without one it is that of a plain task: an answer in tags, and no tools. */
  suite: Pick<StudySuite, "label" | "needsTools" | "tools" | "incomparable"> | undefined;
  /** The suite's tools that belong to its own tasks, so that a request does not get them. */
  missing: Tool[];
  open(request: RequestParts, context: OpenContext): Promise<World>;
}

/** For opening a world only to look at it. */
const looking: OpenContext = {
  ask: async () => replyOf({ blocks: [], stop: "end", usage: null }),
  offline: true,
  get signal() {
    return AbortSignal.timeout(MAX_TASK_CODE_MS);
  },
};

/** The format in the study's `requests`, or else the commonest among its tasks. None of a task's own data reaches a request. */
export async function loadRequestFormat(
  study: CheckedStudy,
  planning: Planning,
  onNotice?: (text: string) => void,
): Promise<RequestFormat> {
  const loading = { ...planning, study };
  const found = await (study.requests
    ? readFormat(study, study.requests, planning)
    : loadSuites(study, planning).then((suites) => commonestFormat(suites, onNotice))
  ).catch((error: unknown) => {
    if (error instanceof InputError && !study.requests)
      error.message += '\nRequests are asked as the study\'s tasks were. To ask them as plain tasks, take "suites" out';
    throw error;
  });
  if (!found) return { suite: undefined, missing: [], open: async (request) => worldOf(request, {}, {}) };
  const { suite, format, tools, settings } = found;
  const source = settings && (await externalTools(settings, suiteContext(settings, suite.label, loading).context));
  const kept = tools.filter((tool) => tool === calculator);
  return {
    suite,
    missing: source ? [] : tools.filter((tool) => tool !== calculator),
    async open(request, context) {
      if (request.tools || !source) return worldOf(request, format, { tools: kept });
      const row = { messages: request.messages } as unknown as JsonObject;
      return worldOf(request, format, await source.open({ id: request.id, row }, context));
    },
  };
}

/** How a suite's tasks are asked. `settings` are a task file's, which may name a module or an MCP server. */
interface Format {
  suite: NonNullable<RequestFormat["suite"]>;
  format: Partial<World>;
  tools: Tool[];
  settings: Settings | undefined;
}

type Stored = NonNullable<CheckedStudy["requests"]>;

/** Its replies are then written for a user, who here answers in the next request. */
const absentUser = () => null;

/** A study's `requests`, so that its task file is not needed. Undefined if a suite's code takes part in the format. */
export async function storedFormat(suites: readonly StudySuite[]): Promise<Stored | undefined> {
  const found = await commonestFormat(suites);
  if (!found?.settings) return undefined;
  const { suite, format, tools, settings } = found;
  const { answer, answerFormat, verbatim, system, user, sameAnswer } = format;
  const votes = (sameAnswer as Partial<ReturnType<typeof votesBy>> | undefined)?.rule;
  if ((sameAnswer && !votes) || settings.sandbox || tools.some(({ name }) => name === "run_python")) return undefined;
  const has = { chat: user !== undefined, calculator: tools.includes(calculator as Tool) };
  return { suite: suite.label, answer, answerFormat, verbatim, system, votes, ...has };
}

async function readFormat({ suites = [] }: CheckedStudy, stored: Stored, { locate }: Planning): Promise<Format> {
  const { suite: label, chat, calculator: hasCalculator, votes, ...format } = stored;
  const entry = suites.map((item, at) => parseEntry(item, ["suites", at])).find((each) => each.label === label);
  if (!entry && suites.length > 0)
    throw new StudyError(["requests"], `"requests" is of the suite "${label}", which this study lacks. Take it out`);
  function settingsOf({ name, fields: { limit: _, ...fields }, path }: Entry): Settings {
    const located = suitePaths(fields, true, (file) => locate(file, path));
    return checkParams(settingsSchema, { ...located, file: name }, path, label);
  }
  if (votes) await loadScorers(votes.scorer, [{ expected: "", keyKind: votes.keyKind }]);
  return {
    suite: { label, needsTools: false, tools: new Map(), incomparable: false },
    format: { ...format, user: chat ? absentUser : undefined, sameAnswer: votes && votesBy(votes) },
    tools: hasCalculator ? [calculator as Tool] : [],
    settings: entry && settingsOf(entry),
  };
}

async function loadSuites(study: CheckedStudy, planning: Planning): Promise<StudySuite[]> {
  const loading = { ...planning, study: await planStudy({ ...study, strategies: [], purposes: {} }, planning) };
  const suites: StudySuite[] = [];
  for (const entry of loading.study.suites) suites.push(await loadSuite(entry, loading, {}));
  return suites;
}

async function commonestFormat(
  suites: readonly StudySuite[],
  onNotice?: (text: string) => void,
): Promise<Format | undefined> {
  const all: { suite: StudySuite; id: string; world: World }[] = [];
  for (const suite of suites)
    for (const { task } of suite.tasks.slice(0, SAMPLED)) {
      const world = await task.open(looking);
      await world.close?.();
      all.push({ suite, id: task.id, world });
    }
  const alike = commonest(all, ({ world, suite }) =>
    JSON.stringify([suite.label, answerModeOf(world), world.answerFormat, world.verbatim, world.user !== undefined]),
  );
  const [first] = alike;
  if (!first) return undefined;
  const { label, needsTools, tools, incomparable, record } = first.suite;
  if (alike.length < all.length)
    onNotice?.(
      `The study's tasks are not all asked in one way. Requests are asked as most are: like "${first.id}" of ${label}.`,
    );

  const { world: typical } = commonest(alike, ({ world }) => world.steps)[0] ?? first;
  const { answer, answerFormat, verbatim, steps, sameAnswer } = typical;
  const isFile = record.name === fileSuite.name;
  return {
    suite: { label, needsTools, tools, incomparable },
    format: {
      ...{ answer, answerFormat, verbatim, steps },
      sameAnswer: isFile ? sameAnswer : sameAnswer?.bind(typical),
      user: typical.user && absentUser,
      system: alike.every(({ world }) => world.system === typical.system) ? typical.system : undefined,
    },
    tools: typical.tools ?? [],
    settings: isFile ? (record.params as Settings) : undefined,
  };
}

const commonest = <T>(items: T[], keyOf: (item: T) => unknown): T[] =>
  [...groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length)[0] ?? [];

function worldOf({ system, messages, tools }: RequestParts, format: Partial<World>, own: OpenTools): World {
  const { instructions, state: _, ...opened } = own;
  const told =
    system === undefined ? (format.system ?? instructions) : [system, instructions].filter(Boolean).join("\n\n");
  const goal = messages.findLast((message) => message.role === "user")?.text ?? "";
  const { sameAnswer } = format;
  return {
    ...format,
    ...(tools ? { tools, live: true } : opened),
    sameAnswer: sameAnswer && ((a, b) => sameAnswer(a, b, goal)),
    goal,
    messages,
    system: told,
    grade() {
      throw new Error("a live request has no grader");
    },
  };
}
