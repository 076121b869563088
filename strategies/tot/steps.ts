import { z } from "zod";
import { readAnswer } from "../../harness/answer/extract.ts";
import type { Brief, Reply } from "../../harness/contracts/runtime.ts";
import { canonical, isObject, type Json } from "../../harness/pure/json.ts";
import { interrupted, listItems, readJson } from "../shared/reply.ts";
import type { Thought } from "./search.ts";

/** The tool of the action that ends a path. */
export const NO_TOOL = "none";

/** A proposed tool call. It is run only if its path wins. */
export interface Action extends Thought {
  tool: string;
  input: Json;
}

/** A step of reasoning, with the reply that it would be on its own. */
interface ReasoningStep extends Thought {
  reply: Reply;
}

/** Models also send the bare list, or call it something else. */
function listOf<T>(item: z.ZodType<T>) {
  const unwrap = (json: unknown) =>
    isObject(json) ? ("tool" in json ? [json] : Object.values(json).find(Array.isArray)) : json;
  return z.preprocess(unwrap, z.array(item.nullable().catch(null)));
}

const wordsOf = (fields: object) => Object.values(fields).filter((value) => typeof value !== "object");
const thoughts = listOf(z.union([z.string(), z.looseObject({}).transform((fields) => wordsOf(fields).join(" "))]));
const actions = listOf(z.object({ tool: z.string().trim(), input: z.json().optional() }));

/** Where the reply is passed on whole, no step is final: a line of working is not a reply. */
export function readReasoningSteps(reply: Reply, mode?: Brief["answer"]): ReasoningStep[] {
  if (interrupted(reply)) return [];
  return (readJson(reply, thoughts) ?? listItems(reply)).flatMap((given) => {
    const text = given?.trim();
    if (!text) return [];
    const alone = { ...reply, text };
    // The extractor also reads unmarked endings, and a lone <answer> is often a blank left to fill, so only a closed tag finishes a branch.
    const final = mode !== "text" && /<\/answer/i.test(text) && Boolean(readAnswer(alone, mode).answer);
    return { text, key: text.replace(/\s+/g, " ").toLowerCase(), final, reply: alone };
  });
}

export function readActions(reply: Reply): Action[] {
  return (readJson(reply, actions) ?? []).flatMap((action) => {
    if (!action) return [];
    const { tool } = action;
    const input = action.input ?? {};
    const final = tool === NO_TOOL;
    const text = final ? "no further call" : `${tool} ${canonical(input)}`;
    return { text, key: text, final, tool, input };
  });
}
