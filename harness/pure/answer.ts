import type { Reply } from "../contracts/runtime.ts";

/** What a reply comes to: an answer, or the outcome that its lack gives. */
export type Reading =
  { answer: string } | { answer: null; outcome: "no_answer" | "truncated" | "refused"; reason: string };

/** The one extractor. */
export function extractAnswer(text: string): string | null {
  const outside = text.replace(/<(think(?:ing)?)>[\s\S]*?<\/\1>/gi, "");
  return [...outside.matchAll(/<answer>([\s\S]*?)(?:<\/answer>|$)/gi)].at(-1)?.[1]?.trim() || null;
}

/** Reads a reply as the harness will. One that was cut off or declined has no answer, whatever it says. */
export function readAnswer(reply: Pick<Reply, "text" | "stop" | "refusal">): Reading {
  if (reply.stop === "length") return { answer: null, outcome: "truncated", reason: "the reply hit its token cap" };
  if (reply.stop === "refusal")
    return { answer: null, outcome: "refused", reason: reply.refusal ?? "no category given" };
  const answer = extractAnswer(reply.text);
  return answer === null ? { answer, outcome: "no_answer", reason: "the reply holds no answer" } : { answer };
}
