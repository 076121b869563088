import { z } from "zod";
import { readAnswer } from "../harness/answer/extract.ts";
import { defineStrategy, type Paper, type Source } from "../harness/contracts/strategy.ts";
import { actionForm, finished, lacksAnswer, upToFirstAction } from "./react-action.ts";
import { budgeted } from "./shared/budget.ts";
import { loopDetector, mostTurns, turnLimit } from "./shared/loop.ts";
import { toolLine } from "./shared/prompt.ts";
import { interrupted } from "./shared/reply.ts";
import { ICLR } from "./shared/venues.ts";
import { followedBy, textOf, writer } from "./shared/writer.ts";

const yao2023react: Paper = {
  key: "yao2023react",
  authors: "Shunyu Yao, Jeffrey Zhao, Dian Yu, Nan Du, Izhak Shafran, Karthik Narasimhan, Yuan Cao",
  title: "ReAct: Synergizing Reasoning and Acting in Language Models",
  year: 2023,
  proceedings: ICLR,
  arxiv: "2210.03629",
};

const sources: Source[] = [
  {
    when: ({ format }) => format !== "text",
    method: "ReAct",
    papers: [yao2023react],
    differs:
      "Ours uses the model's native tool calls in place of the paper's Action lines, so a turn may hold " +
      "several calls, and need not hold a thought.",
  },
  {
    when: ({ format }) => format === "text",
    method: "ReAct, with its lines of Thought, Action and Observation",
    papers: [yao2023react],
    differs: "An action of ours takes JSON, and a reply with no action may stand for the paper's Finish.",
  },
];

// A small model obeys the last thing that it reads. So a prompt that wants a call never ends on how to answer.
const prompts = {
  act: `{goal}

Work step by step. Say briefly what you will do next, call a tool if you need one, and read its result. \
If a call fails, use its error to choose what to do.

Only when every part of the task is done, reply without calling a tool. In that last reply: {answerFormat}`,
  actInText: `{goal}

Tools:
{tools}

Work in turns. In each turn, write these two lines and then stop:
Thought: what you know so far, and what to do next
Action: the name of one tool and its input as JSON, as shown above

The tool's result comes back as an Observation. If it is an error, use it to choose what to do.

Only when every part of the task is done, reply with no Action. In that last reply: {answerFormat}`,
  chat: `You are in a conversation with a user. Call a tool when you need one, and read its result. \
If a call fails, use its error to choose what to do.

A reply with no tool call goes to the user: use it to ask for what you need, or to answer. {answerFormat}`,
  chatInText: `{goal}

Tools:
{tools}

To use a tool, write these two lines and then stop:
Thought: what you know so far, and what to do next
Action: the name of one tool and its input as JSON, as shown above

The tool's result comes back as an Observation. If it is an error, use it to choose what to do.

A reply with no Action goes to the user: use it to ask for what you need, or to answer. {answerFormat}`,
  start: "Nothing has been done yet, so do not answer yet. Make your first tool call now.",
  startInText: "Nothing has been done yet, so do not answer yet. Write your first Thought and Action now.",
  goOn: "Unless the task is done, make that tool call now.",
  observation: "Observation: {result}",
  lastTurn: "No more tools can be called. Give your best answer now.\n\n{answerFormat}",
  answer: "{goal}\n\nWork step by step, then answer.\n\n{answerFormat}",
  reply: "{goal}\n\nLeave your working out of your final reply.\n\n{answerFormat}",
};

export const actionFormat = z
  .enum(["native", "text"])
  .default("native")
  .describe("The model's native tool calls, or ReAct's lines of Thought, Action and Observation");

export const stepLimit = turnLimit.describe("Most turns, the answer included; by default, as many as it needs");

const REASONED = { reasoning: "plain" } as const;
/** So many turns in a row that only repeat earlier ones are a loop. Fewer may be a wait for something to change. */
const REPEATED_TURNS = 20;
const REPLY_ALONE = "Do not show your working.";

/**
 * ReAct (Yao et al. 2022): reason, act, observe, and repeat. Nothing is planned ahead; each turn sees every result so
 * far and picks the next action, so it adapts at once but pays for a call and a longer conversation at every step.
 */
export const react = defineStrategy({
  name: "react",
  description: "Reason, call tools and read their results, turn by turn",
  family: "tools",
  worthItWhen: "each step depends on what the last one found",
  sources,
  version: 2,
  purposes: ["act", "answer"],
  bounded: ({ maxSteps }) => maxSteps !== undefined,
  prompts,
  params: z.object({
    format: actionFormat,
    maxSteps: stepLimit,
  }),

  async solve(runtime, { format, ...params }) {
    const { brief, ask, call, note, spareCalls, budget } = budgeted(runtime);
    const { tools } = brief;
    const write = writer(runtime, prompts);
    const maxSteps = mostTurns(params.maxSteps, brief) ?? Infinity;
    const loops = loopDetector(maxSteps === Infinity ? REPEATED_TURNS : Infinity);
    const mayAct = (turn: number) => {
      if (tools.length === 0) return false;
      if (turn >= maxSteps)
        note({ kind: "text", text: "The last turn is for the answer.", limit: `maxSteps=${maxSteps}` });
      return turn < maxSteps && spareCalls() > 0 && budget().left.tools > 0;
    };
    const whole = brief.answer === "text";
    const inText = format === "text";
    const calling = inText ? { stop: ["\nObservation:"] } : { tools };
    const closing = inText ? {} : ({ tools, toolChoice: "none" } as const);
    // With native calls, a conversation or a verbatim task is sent as it stands, and any words of ours are a system prompt.
    const asItStands = !inText && (brief.chat || brief.verbatim);
    if (!mayAct(1)) {
      const prompt = asItStands ? { messages: brief.messages } : write(whole ? "reply" : "answer");
      return ask("answer", { ...prompt, ...closing, hints: REASONED });
    }

    const opening = write(brief.chat ? (inText ? "chatInText" : "chat") : inText ? "actInText" : "act", {
      tools: tools.map((tool) => `${toolLine(tool)}\n  ${actionForm(tool)}`).join("\n"),
      answerFormat: [whole && REPLY_ALONE, brief.answerFormat].filter(Boolean).join(" "),
    });
    const nudge = brief.needsTools && !brief.chat && !brief.verbatim && write(inText ? "startInText" : "start");
    const messages = asItStands ? [...brief.messages] : followedBy(opening, nudge).messages;
    const system = asItStands && !brief.verbatim ? textOf([opening]) : undefined;

    for (let turn = 1, reminded = false; ; turn++) {
      const reply = await ask("act", { system, messages, ...calling, hints: { ...REASONED, textActions: inText } });
      const { message, toolCalls } = inText ? upToFirstAction(reply, tools) : reply;
      const done = toolCalls.length === 0;
      if (interrupted(reply)) return reply;
      const answer = done && !asItStands && finished(reply);
      if (answer) return { ...reply, text: whole ? answer : `<answer>${answer}</answer>` };
      if (done && !(inText && lacksAnswer(reply))) {
        // A small model may say what it will do next, and stop there. It is told to go on, but not twice in a row.
        const unfinished = nudge && !whole && readAnswer(reply).answer === null;
        if (reminded || !unfinished || !mayAct(turn + 1)) return reply;
        messages.push(message, { role: "user", text: textOf([write("goOn")]) });
        reminded = true;
        continue;
      }
      reminded = false;

      // An answer beside a call was written before its result was known, so the call runs and the answer is ignored.
      const results = await Promise.all(
        toolCalls.map(async ({ id, name, input }) => {
          const result = await call(name, input);
          const { ok, text } = result;
          const misused = inText && !result.ok && result.badInput && tools.find((tool) => tool.name === name);
          return { id, ok, text: misused ? `${text}. Write it as: ${actionForm(misused)}` : text };
        }),
      );
      if (loops(toolCalls.map(({ name, input }, at) => [name, input, results[at]?.text])))
        return { limit: `a loop: ${REPEATED_TURNS} turns in a row only repeated earlier calls, with the same results` };
      const acting = !done && mayAct(turn + 1);
      const observed = inText ? results : [];
      const said = observed.map(({ ok, text }) => write("observation", { result: ok ? text : `Error: ${text}` }));
      const text = textOf(acting || (asItStands && brief.verbatim) ? said : [...said, write("lastTurn")]);
      messages.push(message, inText ? { role: "user", text } : { role: "tool", results, text: text || undefined });
      if (!acting) return ask("answer", { system, messages, ...closing, hints: REASONED });
    }
  },
});
