import { type ChatReply, type Turn, textOf } from "./wire.ts";

/** Joins a stream into one reply. The SDK's own helper keeps only the last piece of the reasoning. */
export async function joinStream(chunks: AsyncIterable<ChatReply>): Promise<ChatReply> {
  const reply: ChatReply = {};
  const message: Turn = {};
  const calls = new Map<number, NonNullable<Turn["tool_calls"]>[number]>();
  let finish: string | null | undefined;
  for await (const { model, usage, choices } of chunks) {
    reply.model ??= model;
    reply.usage = usage ?? reply.usage;
    const { delta, finish_reason } = choices?.[0] ?? {};
    finish ??= finish_reason;
    for (const field of ["content", "reasoning_content", "reasoning", "refusal"] as const)
      if (delta?.[field]) message[field] = textOf(message[field]) + textOf(delta[field]);
    for (const piece of delta?.tool_calls ?? []) {
      const index = piece.index ?? calls.size;
      const earlier = calls.get(index);
      const name = earlier?.function?.name || piece.function?.name;
      const text = `${earlier?.function?.arguments ?? ""}${piece.function?.arguments ?? ""}`;
      calls.set(index, { ...piece, ...earlier, function: { name, arguments: text } });
    }
  }
  if (!finish) throw new Error("the stream ended before its finish reason");
  return { ...reply, choices: [{ message: { ...message, tool_calls: [...calls.values()] }, finish_reason: finish }] };
}
