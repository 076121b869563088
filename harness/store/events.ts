import type { AgentPrompt, Completion, Message, ProviderFailure } from "../contracts/provider.ts";
import type { Note } from "../contracts/runtime.ts";
import type { SandboxResult } from "../contracts/sandbox.ts";
import type { TaskRole } from "../contracts/task.ts";
import type { Json } from "../pure/json.ts";
import type { Anomaly, FaultKind } from "./format.ts";

/** A reply as the journal has it: checked, with usage that adds up or is null. */
export type RecordedReply = Omit<Completion, "serviceMs" | "totalTokens"> & {
  anomalies?: Anomaly[];
  /** The token cap at which it was cut off. */
  cutAt?: number;
  /** What it was billed, if its trial's cost leaves out a discount: for a cache that nobody asked for, or for the hour. */
  billedUsd?: number;
};

interface Traced {
  trial: string;
  /** The order in which the trial issued it. */
  seq: number;
  /** When it was issued, in ms on the trial clock. */
  at: number;
  /** Names the child strategy that issued it, as in `cot on small`. A child's own child follows it, after ` › `. */
  span?: string;
}

/**
 * A part of an agent's prompt that is not stored, since an earlier `call` has it in the same field, `from` one place `to`
 * another. It belongs `at` this place of what is stored. Places count characters, tools or messages, and that call's
 * reply is its last message.
 */
export interface Omission {
  field: "system" | "tools" | "messages";
  at: number;
  call: number;
  from: number;
  to: number;
}

/**
 * An answered model call. A message is stored once in a trial: with `continues`, the conversation is that call's,
 * then its reply, then `messages`; with `repeats`, the prompt is that call's. Either way the system prompt and tools are inherited.
 */
export interface ModelEvent extends Traced, Omit<AgentPrompt, "messages" | "forwarded" | "fromAgent"> {
  type: "model";
  key: string;
  purpose: string;
  model: string;
  continues?: number;
  repeats?: number;
  omitted?: Omission[];
  messages: Message[];
  reply: RecordedReply;
  durationMs: number;
  costUsd: number | null;
  failedAttempts: number;
  /** Taken from another run, so not paid for in this one. */
  reused?: true;
  /** Another trial of the same task and repeat made the same call, and its line has the cost to the run. */
  shared?: true;
  /** An earlier line of this journal has the same call and its cost. A resumed trial made it at another place. */
  paidEarlier?: true;
  /** Set on a call that the task made for itself. It is no part of the strategy's bill, and takes no time on its clock. */
  role?: TaskRole;
  /** Answered in a batch, so its duration is nominal. */
  batched?: true;
}

/** What a tool's own code did, before any fault changed it. */
export type ToolOutput = { value: Json } | { error: string } | { taskError: string } | { timedOut: true };

export interface ToolEvent extends Traced {
  type: "tool";
  /** Set on a timed or live call, whose replay takes the recorded duration. */
  key?: string;
  tool: string;
  input: Json;
  ok: boolean;
  text: string;
  durationMs: number;
  fault?: FaultKind;
  /** Set on a program that ran in the harness's sandbox, and not in the task's world. */
  sandbox?: true;
  /** Set in a live world, where a replay takes it in place of running the tool. */
  output?: ToolOutput;
}

/** One message of a conversation: the strategy's reply as its user got it, or what the user said to it. */
interface TurnEvent extends Traced {
  type: "turn";
  role: "user" | "assistant";
  text: string;
}

export type TraceEvent =
  | ModelEvent
  | ToolEvent
  | TurnEvent
  | (Traced & { type: "wait"; durationMs: number })
  | (Traced & { type: "note"; note: Note });

/**
 * How a strategy ended: with the reply of one of its calls, with another text, with the answer itself, or because a
 * tool ended the trial. An answer may name the call that it was read from.
 */
export type FinalText = { call: string } | { text: string } | { answer: string; call?: string } | { endedBy: string };

/** The strategy's part of a trial is over. It holds what grading needs, and a later line replaces an earlier one. */
export interface FinalEvent {
  type: "final";
  trial: string;
  /** Left out if there was nothing to grade. */
  ending?: FinalText;
  /** A live world's state. */
  state?: Json;
  /** Why the task's own code failed, if it did before grading. */
  taskError?: string;
  /** How many earlier attempts to grade it had failed. Each attempt asks the judge afresh. */
  gradingAttempt?: number;
  gradingFailed?: true;
}

/** A failed attempt. */
export interface FailureEvent {
  type: "failure";
  trial: string;
  key: string;
  kind: ProviderFailure;
  message: string;
  /** Set on the last attempt of a call that was given up. */
  attempts?: number;
  /** Set if a reply came and could not be used: what it cost, or null if that is unknown. */
  billedUsd?: number | null;
}

/** A program that a task ran in a sandbox, for one of its tools or for its grader. */
export interface ProgramEvent {
  type: "program";
  trial: string;
  key: string;
  by: "tool" | "grader";
  result: SandboxResult;
}

/** A line of events.jsonl. */
export type Event =
  | TraceEvent
  /** An attempt is about to be sent, and may cost this much. */
  | { type: "reserve"; trial: string; key: string; usd: number }
  /** A live tool that writes is about to run. */
  | { type: "write"; trial: string; tool: string }
  | FailureEvent
  | FinalEvent
  | ProgramEvent
  /** A resumed trial went another way: its events with these `seq` belong to the earlier attempt alone. */
  | { type: "discard"; trial: string; seqs: number[] }
  /** From here on, the model's calls that ask for thinking, or else its other calls, are sent with these capabilities. */
  | { type: "correction"; model: string; thinking?: true; capabilities: Record<string, unknown> }
  | { type: "batch"; id: string; model: string; calls: string[] };

/** Applies a trial's next journal line to its trace, which is keyed by `seq`. A later line replaces an earlier one. */
export function applyToTrace(trace: Map<number, TraceEvent>, event: Event): void {
  if ("seq" in event) trace.set(event.seq, event);
  else if (event.type === "discard") for (const seq of event.seqs) trace.delete(seq);
}
