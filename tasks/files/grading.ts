/** How a task file's answers are graded: by a built-in scorer, by tests, by the user's module, by checks, or by the judge. */
import { extractAnswer, stripFormatting } from "../../harness/answer/extract.ts";
import type { Sandbox } from "../../harness/contracts/sandbox.ts";
import type { GradeContext, SuiteContext, Task, Verdict, World } from "../../harness/contracts/task.ts";
import { InputError } from "../../harness/pure/errors.ts";
import { unfitFor } from "../checks/checks.ts";
import { gradeChecks } from "../checks/grade.ts";
import { type Finding, judge, referenceCriterion, verdictOf } from "../roles/judge.ts";
import {
  type KeyKind,
  keyKindOf,
  loadScorers,
  type ScoredTask,
  type ScorerName,
  sameAnswer,
  score,
  scorerFor,
  scorerNames,
  unscorable,
} from "../scorers/score.ts";
import { checkKeys, checkRepeatedQuestions } from "./checks.ts";
import type { Code } from "./code.ts";
import { sandboxOf, testsGrader, trySandbox } from "./code-grading.ts";
import { contentOf, type Question, type TaskFile } from "./questions.ts";
import { hasScorerModule, type Settings } from "./settings.ts";
import { lineError } from "./source.ts";
import { rowError } from "./table.ts";
import { checkUnusedColumns } from "./unused-columns.ts";

/** The parts of a task, and of its world, that depend on the scorer. */
export interface Grading extends Pick<Task, "scorer" | "content"> {
  isJudged?: boolean;
  /** Made for each trial, so that a large file does not hold one for every task. */
  world(given: Pick<World, "tools" | "state" | "live">): Pick<World, "grade"> & Partial<World>;
}

type Grader = (question: Question) => Grading;

/** A caller that loads tasks by hand may give only the parameters and the seed. */
type Context = Pick<SuiteContext<Settings>, "params"> & Partial<SuiteContext<Settings>>;

/**
 * The judge grades a row that has a rubric, and every row under `scorer=judge`. Such a row's key is one more criterion,
 * which the judge decides unless a scorer is named.
 */
export async function fileGrader(file: TaskFile, context: Context): Promise<Grader> {
  const { params, warn = () => {}, describe = () => {} } = context;
  const isModule = hasScorerModule(params);
  const isScored = ({ key, code, rubric }: Question) =>
    isModule ||
    code !== undefined ||
    (key !== undefined && params.scorer !== "judge" && (params.scorer !== "auto" || rubric.length === 0));
  const answerFormat = sharedFormat(file.questions.flatMap(({ input, key }) => (key ? { input, ...key } : [])));
  const byTests = file.questions[0]?.code && (await testsGrader(file, context));
  if (params.sandbox && !byTests && !isModule)
    throw new InputError(`${params.file}: sandbox is set, but neither tests nor a scorer module would use it. Drop it`);
  const scorer: Grader = byTests
    ? ({ code }) => byTests(code as Code)
    : await (isModule
        ? moduleGrader(file, context)
        : builtInGrader({ ...file, questions: file.questions.filter(isScored) }, answerFormat, context));
  checkUnusedColumns(file, params, describe);
  checkRepeatedQuestions(file, params, warn);
  return (question) => {
    const scored = isScored(question) ? scorer(question) : undefined;
    return scored && question.rubric.length === 0 && !question.checks
      ? scored
      : byCriteria(file.table.path, question, scored, answerFormat);
  };
}

/** Grades a row's rubric, key and checks as one list of criteria. `scored` decides the key, which is otherwise the judge's. */
function byCriteria(
  path: string,
  question: Question,
  scored: Grading | undefined,
  answerFormat: string | undefined,
): Grading {
  const { input, messages, user, system, key, rubric, checks } = question;
  const isTalk = messages !== undefined || user !== undefined;
  const task = { goal: input, system, givenMessages: isTalk ? (messages?.length ?? 0) : undefined };
  const { line } = question.row;
  const reference = key && !scored ? [key.expected, ...key.aliases] : undefined;
  const forJudge = reference ? [...rubric, referenceCriterion(reference)] : rubric;
  const isJudged = forJudge.length > 0;
  const content = scored ? [scored.content, rubric] : { rubric, reference };
  return {
    scorer: [scored?.scorer, checks && "checks", isJudged && "judge"].filter(Boolean).join(" and "),
    isJudged,
    content: checks ? [content, checks] : content,
    world({ tools = [], state, live }) {
      const problem = checks && unfitFor(checks, { tools, state });
      if (problem) throw lineError(path, line, problem);
      const own = scored?.world({ tools, state, live });
      return {
        // A row with a key is asked as it is under any other scorer, so that its replies can be reused.
        ...(own ?? (key ? { answer: "tag", answerFormat } : { answer: "text" })),
        async grade(answer, context) {
          const given = own && verdictFrom(await own.grade(answer, context));
          const settled: Finding[] = checks ? gradeChecks(checks, { ...context, answer, tools }) : [];
          if (given) {
            const reason = given.reason ?? `scorer=${scored?.scorer}`;
            settled.push({ criterion: "The answer is right", met: given.correct, reason });
          }
          const { metrics } = given ?? {};
          if (isJudged) return { ...(await judge(task, forJudge, context, settled)), metrics };
          // A check's reason says what it is about, and a table may show only the start.
          const reason = settled.flatMap((it) => (it.met ? [] : it.reason)).join("; ");
          return { ...verdictOf(settled), reason, metrics };
        },
      };
    },
  };
}

function verdictFrom(given: boolean | Verdict): Verdict {
  const verdict = typeof given === "boolean" ? { correct: given } : given;
  if (typeof verdict?.correct === "boolean") return verdict;
  throw new TypeError("a scorer must return true, false or { correct, reason }");
}

/** Checks every key against its scorer first. */
async function builtInGrader(
  file: TaskFile,
  answerFormat: string | undefined,
  { params, warn = () => {} }: Context,
): Promise<Grader> {
  checkKeys(file, params, warn);
  const chosen = scorerNames.find((name) => name === params.scorer) ?? "auto";
  const keys = file.questions.map(({ key }) => key?.expected ?? "");
  const keyKind = keyKindOf(keys);
  // Sets that list accepted answers are graded by their normalised text.
  const isText = keyKind !== "numbers" && keys.some((key) => !LETTERS_KEY.test(key));
  const byLayout = file.questions[0]?.key?.isDrop ? "drop" : file.hasAlternatives && isText ? "qa" : "auto";
  const scorer = chosen === "auto" ? byLayout : chosen;
  const scored = ({ input, key }: Question): ScoredTask => ({
    expected: key?.expected ?? "",
    aliases: key?.aliases,
    input,
    keyKind,
  });
  await loadScorers(scorer, file.questions.map(scored));
  for (const question of file.questions) {
    const problem = unscorable(scorer, scored(question));
    if (problem)
      throw rowError(file.table, question.row, `${problem}. Mend the row, or choose another scorer than ${scorer}`);
  }
  return (question) => {
    const task = scored(question);
    const isWhole = params.verbatim || question.user !== undefined;
    const { expected, aliases } = task;
    const used = scorer === "auto" ? scorerFor(task) : scorer;
    return {
      scorer: used,
      // The fields' names are part of the task's hash, so they cannot change.
      content: aliases?.length ? { key: expected, aliases } : { key: expected },
      world: () => ({
        answerFormat,
        grade: (answer) => score(scorer, { answer: found(answer, isWhole), ...task }),
        sameAnswer: votesBy({ scorer, keyKind, isWhole }, task.input),
      }),
    };
  };
}

/** A reply that was asked for no tag is handed over whole, and its answer has still to be found. */
const found = (answer: string, isWhole: boolean) => (isWhole && extractAnswer(answer)) || answer;

/** A built-in scorer's `sameAnswer`. Its `rule` is plain data, from which it can be made again without the file. */
export function votesBy(rule: { scorer: ScorerName; keyKind: KeyKind; isWhole: boolean }, question?: string) {
  const { scorer, keyKind, isWhole } = rule;
  const same = (a: string, b: string, input = question) =>
    sameAnswer(scorer, { input, keyKind })(found(a, isWhole), found(b, isWhole));
  return Object.assign(same, { rule });
}

const LETTERS_KEY = /^\([a-z]\)(?:, \([a-z]\))*$/i;

/**
 * The form that all expected answers in the file share, if any. It reveals no single answer, and does not depend on
 * the scorer, so a run with another scorer can reuse the replies.
 */
function sharedFormat(tasks: ScoredTask[]): string | undefined {
  const allMatch = (pattern: RegExp) => tasks.every(({ expected }) => pattern.test(stripFormatting(expected)));
  if (allMatch(/^(?:yes|no)$/i)) return "yes or no";
  if (allMatch(/^(?:true|false)$/i)) return "true or false";
  if (allMatch(/^\([a-z]\)$/i)) return "the letter of one option";
  if (allMatch(LETTERS_KEY)) return "the letters of all the right options";
  return tasks.every(({ expected, input }) => scorerFor({ expected, input }) === "number")
    ? "a single number"
    : undefined;
}

/** The default export of a scorer module. */
interface ScorerModule extends Pick<World, "sameAnswer"> {
  (
    answer: string,
    context: Partial<Omit<GradeContext, "ask" | "runProgram">> & {
      row: Record<string, unknown>;
      expected: string | undefined;
      /** There if the file's `sandbox` is set. */
      sandbox?: Pick<Sandbox, "run">;
    },
  ): ReturnType<World["grade"]>;
}

/** An MCP server's verdict is fetched as the world's final state, so that it is stored, and a replay needs no server. */
const serverVerdict: ScorerModule = (_, { state }) => {
  if (typeof state === "boolean" || typeof Object(state).correct === "boolean") return state as unknown as Verdict;
  throw new TypeError("the tool that mcpVerdict names must give true, false or { correct, reason, score }");
};

async function moduleGrader(file: TaskFile, suite: Context): Promise<Grader> {
  const { params, importModule } = suite;
  const { mcpVerdict } = params;
  if (mcpVerdict && params.scorer !== "auto") throw new InputError("mcpVerdict and scorer both grade. Keep one");
  const loaded = mcpVerdict ? serverVerdict : await importModule?.(params.scorer);
  if (typeof loaded !== "function")
    throw new InputError(
      `${params.scorer}: a scorer's default export must be a function (answer, { reply, row, expected })`,
    );
  const scorer = loaded as ScorerModule;
  const sandbox = params.sandbox && (await sandboxOf(params));
  if (sandbox) await trySandbox(sandbox, suite, (run) => run({ files: {}, command: ["true"] }).then(() => ""));
  return ({ key, row }) => {
    const expected = key?.expected;
    return {
      scorer: mcpVerdict ?? params.scorer,
      content: { key: expected ?? null, row: contentOf(file, row) },
      world: () => ({
        // The extractor would rewrite code.
        answer: "tag",
        // Each trial gets its own copy of the row, which the module may change.
        grade: (answer, context) =>
          scorer(answer, {
            reply: context?.reply ?? answer,
            messages: context?.messages,
            calls: context?.calls,
            state: context?.state,
            row: structuredClone(row.data()),
            expected,
            ...(sandbox && { sandbox: { run: (program) => context.runProgram(sandbox, program) } }),
          }),
        sameAnswer: scorer.sameAnswer,
      }),
    };
  };
}
