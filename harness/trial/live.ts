/** A live request: the strategy's half of a trial, in real time and with nothing to grade. */
import { withoutReasoning } from "../answer/extract.ts";
import type { LiveCalls } from "../calls/live-gateway.ts";
import type { Message } from "../contracts/provider.ts";
import type { Ending } from "../contracts/runtime.ts";
import type { World } from "../contracts/task.ts";
import type { TraceEvent } from "../store/events.ts";
import { answerModeOf } from "./brief.ts";
import { noFaults } from "./faults.ts";
import { type Finding, readEnding, type TrialEnding, verdictOf } from "./grade.ts";
import { resultOf, type TrialResult } from "./meter.ts";
import { TrialRuntime } from "./runtime.ts";
import type { Closure, TrialSetup } from "./setup.ts";
import { solve } from "./solve.ts";
import { TaskSession } from "./task-session.ts";

interface LiveRequest extends Pick<TrialSetup, "id" | "run" | "cell" | "task" | "warn"> {
  calls: LiveCalls;
  signal: AbortSignal | undefined;
  /** Whether a reply with no answer tag is passed on whole, and not searched for its answer. */
  keepsProse: boolean;
}

/** What a request took. */
export interface LiveBill extends Pick<TrialResult, "costUsd" | "modelCalls" | "usage"> {
  /** Its model calls, tool calls and notes, as a trial's trace has them. */
  events: TraceEvent[];
}

export interface LiveReply {
  /** For a person: it has no answer tag and no reasoning. It is empty if a tool marked `ends` has run. */
  reply: string;
  /** What a grader would have been given. */
  answer: string;
  /** The conversation, with this turn's tool calls and reply. Add the user's next message to go on. */
  messages: Message[];
}

/** Why a request has no reply: a trial's outcome, `cap` for the spending cap, or `aborted` by its caller. */
export interface LiveFailure {
  outcome: Exclude<Finding["outcome"], "correct" | "wrong"> | "cap" | "aborted";
  reason: string;
}

/** Answers one request. It never rejects, and none of its calls is in flight when it resolves. */
export async function answerLive(request: LiveRequest): Promise<LiveBill & (LiveReply | LiveFailure)> {
  const { calls, signal, keepsProse, ...given } = request;
  const { cancellation } = calls;
  const session = new TaskSession<TrialSetup>({
    ...given,
    realTime: true,
    repeat: 0,
    faults: noFaults,
    signal: cancellation.signal,
    serve: calls.serve,
    record() {},
  });
  const { state } = session;
  /** The first thing to end the request. What follows is only its effect on the calls in flight. */
  let failure: LiveFailure | undefined;
  let cutOff = false;
  function fail(why: LiveFailure): void {
    failure ??= why;
    cancellation.cancel(why.reason);
  }
  function abort(why: LiveFailure): void {
    fail(why);
    cutOff = calls.abort() || cutOff;
  }
  const closed = (closure: Closure | undefined) => closure && closure.outcome !== "stopped" && fail(closure);
  const hangUp = () => abort({ outcome: "aborted", reason: "the request was aborted" });
  cancellation.signal.addEventListener("abort", () => {
    failure ??= { outcome: cancellation.cause === "cap" ? "cap" : "error", reason: String(cancellation.reason) };
    state.close({ outcome: "stopped" });
  });
  signal?.addEventListener("abort", hangUp);
  if (signal?.aborted) hangUp();

  let trial: TrialRuntime | undefined;
  let deadline: NodeJS.Timeout | undefined;
  let result: LiveReply | LiveFailure | undefined;
  try {
    cancellation.signal.throwIfAborted();
    const world = await session.open();
    trial = new TrialRuntime(session, world);
    const halt = state.onClose;
    state.onClose = () => {
      halt();
      closed(state.closure);
    };
    const { seconds } = trial.limits;
    if (seconds * 1000 < 2 ** 31)
      deadline = setTimeout(abort, seconds * 1000, { outcome: "limit", reason: `seconds=${seconds}` });
    const ending = await solve(trial, session, world);
    if (!failure) result = replyFrom(ending, world, trial, keepsProse);
  } catch (error) {
    session.failed(error);
    closed(state.closure);
  }
  await trial?.end();
  clearTimeout(deadline);
  signal?.removeEventListener("abort", hangUp);
  await session.close(undefined);

  const events = state.trace.sort((a, b) => a.seq - b.seq);
  const { costUsd, modelCalls, usage } = resultOf(request, { outcome: "error", reason: null }, events, trial);
  const bill = { costUsd: cutOff ? null : costUsd, usage: cutOff ? null : usage, modelCalls, events };
  if (!result || !("outcome" in result)) return { ...bill, ...(result ?? (failure as LiveFailure)) };
  return { ...bill, ...result, reason: String(verdictOf(result as Finding, events).reason) };
}

function replyFrom(
  ending: TrialEnding | undefined,
  world: World,
  { conversation, endedBy }: TrialRuntime,
  keepsProse: boolean,
): LiveReply | LiveFailure {
  const mode = answerModeOf(world);
  const graded = readEnding(ending, mode);
  const shown = keepsProse ? readEnding(ending, "tag") : graded;
  if ("outcome" in shown) return shown as LiveFailure;
  // A model may write tags that nobody asked for. Under `verbatim`, the caller's own prompt may have asked.
  const reply = (world.verbatim ? shown.answer : withoutReasoning(shown.answer).replace(/<\/?answer>/gi, "")).trim();
  if (!reply && endedBy === undefined) return { outcome: "no_answer", reason: "the reply is empty" };
  // A world with a user has had its turn added already.
  if (!world.user || endedBy !== undefined) conversation.replied(reply, ending as Ending);
  const messages = reply ? conversation.messages : conversation.messages.slice(0, -1);
  return { reply, answer: "outcome" in graded ? reply : graded.answer, messages };
}
