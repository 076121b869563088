import { type Completion, type Prompt, promptFields } from "../contracts/provider.ts";
import type { Brief, Contestant, Reply } from "../contracts/runtime.ts";
import type { World } from "../contracts/task.ts";
import { unknownChoice } from "../pure/errors.ts";

/** A snapshot of a prompt, since a strategy goes on changing its conversation while the call waits its turn. */
export function snapshot(purpose: string, given: string | Prompt): Prompt {
  if (typeof purpose !== "string" || !(typeof given === "string" || Array.isArray(given?.messages)))
    throw new TypeError('ask takes a purpose and a prompt, as in ask("answer", "…") or ask("act", { messages })');
  if (typeof given === "string") return { messages: [{ role: "user", text: given }] };
  const { messages } = given;
  const malformed = messages.some(
    (message) =>
      !(message?.role === "user" && typeof message.text === "string") &&
      !(message?.role === "assistant" && Array.isArray(message.blocks)) &&
      !(message?.role === "tool" && Array.isArray(message.results)),
  );
  if (malformed || messages.length === 0)
    throw new TypeError(
      'each message must be { role: "user", text }, a reply\'s message, or { role: "tool", results }',
    );
  const prompt: Prompt = { messages };
  for (const [field, value] of Object.entries(given)) {
    if (value === undefined || field === "hints") continue;
    if (!Object.hasOwn(promptFields, field))
      throw new TypeError(unknownChoice("prompt field", field, Object.keys(promptFields)));
    Object.assign(prompt, { [field]: value });
  }
  const { temperature = 0, maxTokens = 1, stop = [] } = prompt;
  if (!(typeof temperature === "number" && temperature >= 0 && temperature <= 2))
    throw new RangeError(`a prompt's temperature must be from 0 to 2; got ${temperature}`);
  if (!(Number.isInteger(maxTokens) && maxTokens >= 1))
    throw new RangeError(`a prompt's maxTokens must be a whole number, 1 or more; got ${maxTokens}`);
  if (!(Array.isArray(stop) && stop.every((text) => typeof text === "string" && text !== "")))
    throw new TypeError("a prompt's stop must be a list of texts");
  return copy(given.tools?.length ? prompt : Object.assign(prompt, { tools: undefined, toolChoice: undefined }));
}

export function systemOf({ system }: Contestant, world: World, own?: string): string | undefined {
  return system || world.system ? [system, world.system, own].filter(Boolean).join("\n\n") : own;
}

/** Adds what the study set for the strategy: a system prompt, a temperature, and worked examples before the task. */
export function withStudySettings(
  purpose: string,
  prompt: Prompt,
  asker: Contestant,
  world: World,
  brief: Brief,
): Prompt {
  const system = systemOf(asker, world, prompt.system);
  if (system !== undefined) prompt.system = system;
  if (asker.temperature !== undefined) prompt.temperature ??= asker.temperature;
  const examples =
    !asker.strategy.judgingPurposes.includes(purpose) && asker.examples?.({ goal: world.goal, answer: brief.answer });
  if (!examples) return prompt;
  const turns = prompt.messages.filter((message) => message.role === "user");
  const turn = (!brief.chat && turns.find(({ text }) => text.includes(brief.goal))) || turns[0];
  if (turn) turn.text = `${examples}\n\n${turn.text}`;
  return prompt;
}

export function replyOf({ blocks: recorded, stop, refusal }: Completion): Reply {
  const blocks = recorded.map((block) => (block.type === "text" ? { ...block } : copy(block)));
  return {
    text: blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join(""),
    toolCalls: blocks.filter((block) => block.type === "tool_call"),
    stop,
    refusal,
    message: { role: "assistant", blocks },
  };
}

/** The value as the journal would give it back. */
export function copy<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}
