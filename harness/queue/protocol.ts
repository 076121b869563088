/**
 * What a coordinator and a worker say to each other. A worker runs trials and sends requests, with its own keys. All
 * that decides where a reply comes from, or whether an attempt may be sent, stays with the coordinator.
 */
import type { Answered, Call, Served } from "../calls/call.ts";
import type { ProviderError } from "../contracts/provider.ts";
import type { Past, Performed } from "../run/perform.ts";
import type { FinalEvent, ProgramEvent, TraceEvent } from "../store/events.ts";

/** A job: one task and repeat, with how many trials it has left over all cells. */
export interface Job {
  row: number;
  trials: number;
}

export interface Joining {
  name: string;
  /** How many trials it runs at a time. */
  concurrency: number;
  /** The hash of each model's address there, by label. */
  servers: Record<string, string | undefined>;
}

type CallName = Pick<Call, "trial" | "key">;

export interface CoordinatorMethods {
  /** Gives the reason, if the worker is turned away. */
  join(worker: Joining): { refusal?: string };
  refuse(worker: { name: string; reason: string }): true;
  /** Has the job's remaining trials run on this worker. Gives whether none is left. */
  claim(row: number): Promise<boolean>;
  /** It will start no more trials. */
  leave(_: null): void;
  serve(
    call: Pick<Call, "trial" | "key" | "request" | "worstUsd" | "promptCap" | "role"> & { model: string },
  ): Promise<Served>;
  record(event: TraceEvent): void;
  recordProgram(event: ProgramEvent): void;
  finish(event: FinalEvent): void;
  /** Answers once the write is in the journal. */
  aboutToWrite(write: { trial: string; tool: string }): void;
  warn(warning: { trial: string; text: string }): void;
  stopRun(stop: { trial: string; reason: string }): void;
}

export interface WorkerMethods {
  /** `cell` is a place in the matrix's cells. */
  perform(trial: { cell: number; index: number; repeat: number; row: number; past: Past }): Promise<Performed>;
  /** Sends, once, a call that the worker has asked to have served. Its worst case is reserved and journalled. */
  attempt(call: CallName & Pick<Call, "correction" | "timeouts">): Promise<{
    result: Answered | Pick<ProviderError, "kind" | "message" | "retryAfterMs" | "reply">;
    timeouts?: number;
  }>;
  abort(call: CallName & Pick<ProviderError, "kind" | "message">): void;
  /** The run is stopping. */
  stop(_: null): void;
  /** The run is over. Gives any warning about the worker's timings. */
  end(_: null): Promise<string | undefined>;
}
