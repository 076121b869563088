import type { Block, Message } from "../../../harness/contracts/provider.ts";
import { count } from "../../../harness/pure/text.ts";
import type { ModelEvent, ToolEvent, TraceEvent } from "../../../harness/store/events.ts";
import { tokensIn } from "../../charts/scope.ts";
import { usd } from "../../format.ts";

type Passage = [heading: string, text: string];

function blockPassages(block: Block, speaker: string): Passage[] {
  switch (block.type) {
    case "text":
      return [[speaker, block.text]];
    case "thinking":
      return [["Thinking", block.text]];
    case "tool_call":
      return [["Tool call", `${block.name} ${JSON.stringify(block.input)}`]];
    case "opaque":
      return [];
  }
}

function messagePassages(message: Message): Passage[] {
  switch (message.role) {
    case "user":
      return [["Prompt", message.text]];
    case "assistant":
      return message.blocks.flatMap((block) => blockPassages(block, "Earlier reply"));
    case "tool":
      return [
        ...message.results.map(({ ok, text }): Passage => [ok ? "Tool result" : "Tool error", text]),
        ["Prompt", message.text ?? ""],
      ];
  }
}

const replyOf = (event: ModelEvent) => event.reply.blocks.flatMap((block) => blockPassages(block, "Reply"));

/** The start of what a call gave back. */
export function gistOf(event: ModelEvent | ToolEvent): string {
  return (event.type === "tool" ? event.text : (replyOf(event).at(-1)?.[1] ?? "")).slice(0, 200);
}

function Passages({ passages, kind }: { passages: Passage[]; kind: "sent" | "received" }) {
  return passages.map(
    ([heading, text], place) =>
      text && (
        <div key={place} class={`passage ${kind}`}>
          <h4>{heading}</h4>
          <pre>{text}</pre>
        </div>
      ),
  );
}

/** A model call. Of a conversation it shows only the new turn, since the calls above it hold the rest. */
export function Exchange({ event, trace }: { event: ModelEvent; trace: TraceEvent[] }) {
  const first = trace.find((other) => other.seq === event.repeats);
  const prompt = first?.type === "model" ? first : event;
  const sent: Passage[] = [
    ["System", prompt.system ?? ""],
    ["Tools offered", prompt.tools?.map((tool) => tool.name).join(", ") ?? ""],
    ...prompt.messages.flatMap(messagePassages),
  ];
  const { stop, refusal, usage } = event.reply;
  const tokens = tokensIn(usage);
  const facts = [
    event.model,
    tokens !== null && count(tokens, "token"),
    event.costUsd !== null && usd(event.costUsd),
    prompt.continues !== undefined && "continues a conversation above",
    stop === "length" && "cut off by the token cap",
    stop === "refusal" && `refused${refusal ? ` (${refusal})` : ""}`,
    event.failedAttempts > 0 && count(event.failedAttempts, "failed attempt"),
    event.reused && "reused from another run",
  ];
  return (
    <div class="exchange">
      <Passages passages={sent} kind="sent" />
      <Passages passages={replyOf(event)} kind="received" />
      <p class="note">{facts.filter(Boolean).join(" · ")}</p>
    </div>
  );
}

export function ToolUse({ event }: { event: ToolEvent }) {
  return (
    <div class="exchange">
      <Passages passages={[["Input", JSON.stringify(event.input, null, 2)]]} kind="sent" />
      <Passages passages={[[event.ok ? "Result" : "Error", event.text]]} kind="received" />
    </div>
  );
}
