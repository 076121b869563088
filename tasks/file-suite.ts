import {
  defineSuite,
  type OpenContext,
  type SuiteContext,
  type Task,
  taskRoles,
  type World,
} from "../harness/contracts/task.ts";
import type { JsonObject } from "../harness/pure/json.ts";
import { truncate } from "../harness/pure/text.ts";
import { checkTexts } from "./checks/grade.ts";
import type { OpenTools, ToolSource } from "./external/source.ts";
import { externalTools } from "./external/tools.ts";
import { chatAsText } from "./files/chat.ts";
import { fileGrader, type Grading } from "./files/grading.ts";
import { contentOf, type Question, readQuestions, type TaskFile } from "./files/questions.ts";
import { type Settings, settingsSchema } from "./files/settings.ts";
import { cellText } from "./files/table.ts";
import { solveHand } from "./game24/solve.ts";
import { criterionText } from "./roles/judge.ts";
import { userOf } from "./roles/user.ts";
import { handIn } from "./scorers/game24.ts";
import { calculator } from "./shared/calculator.ts";

/** A user's own tasks, with their expected answers, checks or rubrics. */
export const fileSuite = defineSuite({
  name: "file",
  description: "Your own questions and answers, from JSONL, JSON, CSV, TSV, YAML or Parquet",
  graderVersion: 2,
  params: settingsSchema,
  async tasks(context) {
    const file = await readQuestions(context.params, context.seed);
    const grader = await fileGrader(file, context);
    const source = await externalTools(context.params, context as SuiteContext<unknown>);
    return file.questions.map((question) => taskOf(file, question, grader(question), source, context.params));
  },
});

/** It binds the texts, since a closure would keep the whole row in memory. */
function cellsOf({ row }: Question, columns: string[]): Task["asked"] {
  const texts = columns.map((column) => cellText(row, column));
  return namedCells.bind(null, columns, texts);
}

const namedCells = (columns: string[], texts: (string | null)[]) =>
  Object.fromEntries(columns.flatMap((column, at) => (texts[at] ? [[column, texts[at]]] : [])));

function taskOf(
  file: TaskFile,
  question: Question,
  grading: Grading,
  source: ToolSource | undefined,
  settings: Settings,
): Task {
  // Only tools need the row later. Kept for every task, it would double the memory that a large file takes.
  const { row, tags, rubric, checks, critical, cluster, code, ...rest } = question;
  // Where the last reply is the answer, a reply to "Thanks" would take its place. tau-bench, too, drops such words.
  const asked = { passesLastWords: !settings.verbatim && !rest.key && !code && !checks?.json, ...rest };
  const own = source && { source, rowData: row.data };
  const { id, key, user, messages } = asked;
  const calls = { judge: grading.isJudged, user: user && "facts" in user };
  const content = messages ? [grading.content, user, messages] : user ? [grading.content, user] : grading.content;
  return {
    id,
    // Tools are given the whole row, so any of its columns may define the task.
    content: own ? [content, contentOf(file, row)] : content,
    expected:
      [
        key?.expected ?? [],
        code ? `Passes these tests:\n${truncate(code.tests, 2000)}` : [],
        checks ? checkTexts(checks) : [],
        rubric.map(criterionText),
      ]
        .flat()
        .join("\n") || undefined,
    scorer: grading.scorer,
    tags,
    cluster,
    critical,
    asked: cellsOf(question, [...file.promptColumns, ...file.optionColumns]),
    uses: taskRoles.filter((role) => calls[role]),
    open: (context) =>
      own
        ? own.source
            .open({ id, row: own.rowData() as JsonObject }, context)
            .then((tools) => worldOf(asked, grading, settings, context, tools))
        : worldOf(asked, grading, settings, context),
  };
}

type Asked = Pick<Question, "input" | "messages" | "system" | "key" | "user"> & { passesLastWords: boolean };

/** Without tools of the user's own, a task has the calculator, unless nothing may be added to it. */
function worldOf(
  { input, messages, system, key, user, passesLastWords }: Asked,
  grading: Grading,
  { verbatim, maxTurns }: Settings,
  context: OpenContext,
  own?: OpenTools,
): World {
  const { instructions, ...tools }: OpenTools = own ?? { tools: verbatim ? [] : [calculator] };
  const told = system && instructions ? `${system}\n\n${instructions}` : (instructions ?? system);
  const world = {
    goal: messages ? chatAsText(messages) : input,
    messages,
    system: told,
    verbatim,
    ...tools,
    ...grading.world(tools),
  };
  const solver = () => {
    const hand = grading.scorer === "game24" && handIn(input);
    return (hand && solveHand(hand)) || { answer: key?.expected ?? "" };
  };
  if (!user) return own ? world : { solver: key && solver, ...world };
  // Replies go to a person, so they are asked for no tag.
  const talk: World = {
    ...world,
    answer: "text",
    answerFormat: undefined,
    user: userOf(user, context.ask, passesLastWords),
    maxTurns,
  };
  if (input) return talk;
  return { ...talk, messages: [], goal: "replies" in user ? (user.replies[0] ?? "") : "(The user speaks first.)" };
}
