import type { Capabilities } from "./settings.ts";

/** A model that stratbench knows nothing about: nothing is sent that the study did not ask for. */
export const plain: Capabilities = {
  adaptive: false,
  budget: false,
  thinksByDefault: false,
  thinkingOff: "yes",
  thinkingWithTools: true,
  effort: true,
  sampling: "yes",
  writtenReasoning: true,
  replySchema: true,
  tokenCapField: "max_tokens",
};

const claude4 = { budget: true, sampling: "without-thinking" } as const;
const claude5 = { adaptive: true, thinksByDefault: true, sampling: "no", writtenReasoning: false } as const;
const reasoner = { adaptive: true, thinksByDefault: true, sampling: "without-thinking" } as const;

/** Every per-model difference. The first match stands, and a study overrides it with `capabilities`. */
const families: [RegExp, Partial<Capabilities>][] = [
  [/^claude-(2|3-(?!7))/, { effort: false, replySchema: false }],
  [/^claude-(3-7|(sonnet|opus)-4(-[01]|-20\d+|$))/, { ...claude4, effort: false, replySchema: false }],
  [/^claude-(haiku|sonnet)-4-5/, { ...claude4, effort: false }],
  [/^claude-opus-4-5/, claude4],
  [/^claude-(sonnet|opus)-4-6/, { ...claude4, adaptive: true }],
  [/^claude-opus-4-[78]/, { adaptive: true, sampling: "no" }],
  [/^claude-sonnet-5(-20\d+)?$/, claude5],
  [/^claude-(opus-5|haiku-5-5)(-20\d+)?$/, { ...claude5, thinkingOff: "up-to-high-effort" }],
  [/^claude-/, { ...claude5, thinkingOff: "no" }],
  [/^gpt-(3|4|.*-chat)/, { effort: false }],
  [/^(o[134]\b|gpt-5(-|$)|gpt-oss|gpt-.*-(pro|codex))/, { ...reasoner, thinkingOff: "no" }],
  [/^gpt-5\.[1-5]/, reasoner],
  [/^gpt-(5\.6|6)/, { ...reasoner, thinkingWithTools: false }],
];

export function knownCapabilities(id: string): Partial<Capabilities> {
  return families.find(([pattern]) => pattern.test(id))?.[1] ?? {};
}
