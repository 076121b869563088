import type { Brief, HintedPrompt, Runtime } from "../../harness/contracts/runtime.ts";
import { canonical, isObject, type Json, type JsonObject } from "../../harness/pure/json.ts";
import { objectOf, paragraphs, section, toolLine } from "../shared/prompt.ts";
import { followedBy, writer } from "../shared/writer.ts";
import { type Failure, type Finished, MODEL, type Progress, type Step } from "./plan.ts";

/** A draft that is going back to the planner. */
export interface Rejection {
  steps: Step[];
  reasons: string[];
}

const TEXT = { type: "string" };
const TEXTS = { type: "array", items: TEXT };

const FORMAT = `Reply with JSON only:
{"goal": "...", "tasks": [{"id": "s1", "description": "one action", "tool": "...", "input": {}, "depends_on": []}]}
- depends_on lists the ids that must finish first. Other tasks may run at the same time.
- An input can use an earlier result: "{{s1}}", or a part of it: "{{s1.name}}". But write out any value that the goal gives.
- Use as few tasks as you can. The final answer is written afterwards and needs no task.`;

const GOAL_AND_TOOLS = "Goal:\n{goal}\n\nTools:\n{tools}";

export const prompts = {
  plan: `${GOAL_AND_TOOLS}

Plan the tasks that reach the goal.

{rejectedDraft}

${FORMAT}`,
  replan: `${GOAL_AND_TOOLS}

{progress}

{reason}
Plan only the work that is left, with new ids. It may depend on finished tasks and use their results.
Do not just repeat a failed call, unless its error says that it is temporary: first repair the cause, or try another \
tool or input, or escalate with a tool made for that.
If nothing can work, reply {"goal": "...", "tasks": [], "give_up": "why"}.

{rejectedDraft}

${FORMAT}`,
  critique: `${GOAL_AND_TOOLS}

{progress}

Plan to review:
{plan}

Does the plan reach the goal, with no redundant or needlessly destructive task? \
The final answer is written afterwards, and the plan can be revised once its results are known. \
Reject it only for a real fault.

Reply with JSON only: {"approved": true or false, "reasons": ["what must change"]}`,
  step: `Overall goal:
{goal}

{results}

Your task: {task}

Do this task only. Explain briefly if it helps, then put its result between <result> and </result>.`,
  answer: "Goal:\n{goal}\n\n{progress}\n\nWork step by step from these results, then answer.\n\n{answerFormat}",
  answerWithoutResults: "Goal:\n{goal}\n\n{progress}\n\nWork step by step, then answer.\n\n{answerFormat}",
  reply: "Goal:\n{goal}\n\n{progress}\n\nWrite your final reply, and leave your working out of it.\n\n{answerFormat}",
  offerReplan: "Only if more work is needed first, say what is missing between <replan> and </replan> instead.",
};

function stepLine({ id, tool, input, dependsOn, description }: Step): string {
  return `- ${id}: ${tool} ${canonical(input)}${dependsOn.length ? ` after ${dependsOn.join(", ")}` : ""} (${description})`;
}

function resultLine({ step, text }: Finished): string {
  return `${stepLine({ ...step, dependsOn: [] })}\n  Result: ${text}`;
}

function failureLine({ step, input, error }: Failure): string {
  return `${stepLine({ ...step, input, dependsOn: [] })}\n  Error: ${error}`;
}

function toolsAndProgress({ brief }: Runtime, { finished, failures }: Progress, dropped: readonly Step[] = []) {
  const model = `- ${MODEL}: A language model does what the task's description says, from the goal and the results that it depends on. Its result is plain text, with no fields.`;
  const results = finished.map(resultLine);
  return {
    tools: [...brief.tools.map(toolLine), model].join("\n"),
    progress: paragraphs(
      section("Finished", results),
      section("Failed", failures.map(failureLine)),
      section("Not started, and dropped unless you list them again", dropped.map(stepLine)),
    ),
  };
}

/** A tool with no fields is held to an empty input. Planners otherwise invent fields, and fill them with references. */
function planSchema({ tools }: Brief, isReplan: boolean): JsonObject {
  const names = [...new Set([...tools.map(({ name }) => name), MODEL])];
  const bare = tools.flatMap(({ name, inputSchema: { properties, additionalProperties } }) =>
    isObject(properties) && Object.keys(properties).length === 0 && !additionalProperties ? name : [],
  );
  const task = (choices: string[], input: JsonObject) =>
    objectOf({ id: TEXT, description: TEXT, tool: { type: "string", enum: choices }, input, depends_on: TEXTS });
  const others = names.filter((name) => name === MODEL || !bare.includes(name));
  const withInput = task(others, { type: "object", additionalProperties: true });
  const tasks = { type: "array", items: bare.length ? { anyOf: [task(bare, objectOf({})), withInput] } : withInput };
  return objectOf({ goal: TEXT, tasks, ...(isReplan && { give_up: TEXT }) }, ["goal", "tasks"]);
}

/** `replanReason` is why the last plan was not enough, and makes this a re-plan. */
export function planPrompt(
  runtime: Runtime,
  progress: Progress,
  replanReason?: string,
  rejection?: Rejection,
): HintedPrompt {
  const finished = progress.finished.map(({ step }) => step);
  const draft = rejection?.steps ?? [];
  const shown = [...finished, ...progress.failures.map(({ step }) => step), ...progress.pending, ...draft];
  const values = {
    ...toolsAndProgress(runtime, progress, progress.pending),
    reason: replanReason ?? "",
    rejectedDraft: paragraphs(
      section("Your last draft", draft.map(stepLine)),
      section("It was sent back. Fix this", rejection?.reasons ?? []),
    ),
  };
  return writer(runtime, prompts)(replanReason ? "replan" : "plan", values, {
    schema: planSchema(runtime.brief, replanReason !== undefined),
    hints: {
      usedIds: shown.map(({ id }) => id),
      finishedIds: finished.map(({ id }) => id),
      correctsDraft: draft.length > 0,
    },
  });
}

export function criticPrompt(runtime: Runtime, progress: Progress, steps: readonly Step[]): HintedPrompt {
  const values = { ...toolsAndProgress(runtime, progress), plan: steps.map(stepLine).join("\n") };
  const schema = objectOf({ approved: { type: "boolean" }, reasons: TEXTS });
  return writer(runtime, prompts)("critique", values, { schema, hints: { plannedCalls: steps } });
}

export function stepPrompt(runtime: Runtime, step: Step, input: Json, earlier: readonly Finished[]): HintedPrompt {
  const given = canonical(input);
  const results = earlier.map(resultLine);
  const values = {
    results: section("Earlier results", results),
    task: `${step.description}${given === "{}" ? "" : `\nInput: ${given}`}`,
  };
  return writer(runtime, prompts)("step", values, { hints: { stepDescription: step.description } });
}

export function answerPrompt(
  runtime: Runtime,
  { finished, failures, pending }: Progress,
  mayReplan: boolean,
): HintedPrompt {
  const write = writer(runtime, prompts);
  const results = finished.map(resultLine);
  const name = runtime.brief.answer === "text" ? "reply" : results.length ? "answer" : "answerWithoutResults";
  const progress = paragraphs(
    section("Finished", results),
    section("Failed", failures.map(failureLine)),
    section("Not done", pending.map(stepLine)),
  );
  const hints = { reasoning: "plain", priorSteps: finished.map((work) => work.text), mayReplan } as const;
  return followedBy(write(name, { progress }, { hints }), mayReplan && write("offerReplan"));
}
