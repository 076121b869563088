import type { z } from "zod";
import type { Json } from "../pure/json.ts";

/** Something that a strategy can do to a task's world. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** An object schema. A call that does not fit it is not run. */
  input: z.ZodType<Input>;
  effect: "read" | "write";
  /** Calls to it are counted in the trial's `destructiveCalls`. */
  destructive?: boolean;
  /** The task can be solved without it, so strategies that take no tools still run. */
  optional?: boolean;
  /** A tool that does the same job. Only a tool that names one can have an outage, and the fallback never has. */
  fallback?: string;
  /** What a call touches. Faults are drawn for each resource; by default the whole input is the resource. */
  resource?(input: Input): string;
  /** Simulated duration. Without one the call is timed. */
  durationMs?: number;
  /** Gives text or JSON data. Whatever it throws reaches the strategy as a failed result. */
  run(input: Input): unknown;
  /** An out-of-date result for the `silent` fault. It should carry a sign that a careful agent can notice. */
  stale?(input: Input): unknown;
}

/** What a call gave. `text` is for a model; `value` is the same as data. */
export type ToolResult = { ok: true; text: string; value: Json } | { ok: false; text: string };

/** Defines a tool, inferring its input type from its schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}
