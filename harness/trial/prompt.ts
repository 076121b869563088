import type { Completion, Prompt } from "../contracts/provider.ts";
import type { Reply } from "../contracts/runtime.ts";

/** A snapshot of a prompt, since a strategy goes on changing its conversation while the call waits its turn. */
export function snapshot(purpose: string, given: string | Prompt): Prompt {
  if (typeof purpose !== "string" || !(typeof given === "string" || Array.isArray(given?.messages)))
    throw new TypeError('ask takes a purpose and a prompt, as in ask("answer", "…") or ask("act", { messages })');
  if (typeof given === "string") return { messages: [{ role: "user", text: given }] };
  const { system, messages, tools, toolChoice, schema, thinking } = given;
  const stranger = messages.findIndex(
    (message) =>
      !(message?.role === "user" && typeof message.text === "string") &&
      !(message?.role === "assistant" && Array.isArray(message.blocks)) &&
      !(message?.role === "tool" && Array.isArray(message.results)),
  );
  if (stranger !== -1 || messages.length === 0)
    throw new TypeError(
      'each message must be { role: "user", text }, a reply\'s message, or { role: "tool", results }',
    );
  return copy({ system, messages, ...(tools?.length ? { tools, toolChoice } : {}), schema, thinking });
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
