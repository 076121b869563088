import { z } from "zod";
import type { ToolSpec } from "../contracts/provider.ts";
import type { Brief } from "../contracts/runtime.ts";
import type { World } from "../contracts/task.ts";
import { defineTool, type Tool } from "../contracts/tool.ts";
import type { JsonObject } from "../pure/json.ts";

/** Joins any world that needs tools. The toolbox takes its duration from its input, and no fault strikes it. */
export const waitTool = defineTool({
  name: "wait",
  description: "Let time pass, for example until a rate limit is over.",
  input: z.object({ seconds: z.number().min(0).max(600) }),
  effect: "read",
  run: ({ seconds }) => `Waited ${seconds} s.`,
});

export function needsTools(world: World): boolean {
  return world.tools?.some((tool) => !tool.optional) ?? false;
}

export function toolsOf(world: World): Tool[] {
  const tools = world.tools ?? [];
  return needsTools(world) && !tools.some((tool) => tool.name === waitTool.name) ? [...tools, waitTool] : tools;
}

const schemaTexts = new WeakMap<z.ZodType, string>();

export function toolSpec({ name, description, input }: Tool): ToolSpec {
  let text = schemaTexts.get(input);
  if (text === undefined) {
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
    text = JSON.stringify(schema);
    schemaTexts.set(input, text);
  }
  return { name, description, inputSchema: JSON.parse(text) as JsonObject };
}

/** A fresh copy of named fields, so that nothing else of the world can reach a strategy. */
export function briefOf(world: World, tools: readonly Tool[]): Brief {
  const format = world.answerFormat ? ` The answer is ${world.answerFormat.replace(/\.$/, "")}.` : "";
  return {
    goal: world.goal,
    answerFormat: `Put your final answer, and nothing else, between <answer> and </answer>.${format}`,
    tools: tools.map(toolSpec),
    needsTools: needsTools(world),
    steps: world.steps ?? 3,
  };
}
