import PQueue from "p-queue";
import type { Call, Served } from "../calls/call.ts";
import type { Cancellation } from "../cancellation.ts";
import type { Event } from "../store/events.ts";
import type { Trial } from "../store/format.ts";
import type { TrialEvent } from "../store/journal.ts";
import { resultOf, type TrialResult } from "../trial/meter.ts";
import { idOf, type Matrix, type Slot, trialOf } from "./matrix.ts";
import { Notices } from "./notices.ts";
import { type Hooks, hasWritten, type Perform } from "./perform.ts";
import { type Journalled, RecordedTrial } from "./recorded-trial.ts";
import { chain, fromJournal, Loans, type ReplySource } from "./reply-sources.ts";
import type { ReusedRun } from "./reused-run.ts";
import type { SharedReplies } from "./shared-replies.ts";
import { TraceWriter } from "./trace-writer.ts";

const MAX_FIRST_FAILURES = 10;

const NOT_REDONE =
  "it had written to its live world when it was cut short, and starting it again would write again. Undo those writes if need be, then resume with --redo-writes";

interface RunnerOptions {
  matrix: Matrix;
  cancellation: Cancellation;
  /** Undefined in a new run. */
  journalled: Journalled | undefined;
  reused: readonly ReusedRun[];
  shared: SharedReplies;
  /** Pays for a call that no other source has answered. */
  send(call: Call, row: number): Promise<Served>;
  write(event: Event): void;
  /** Whether an unfinished trial that had written to a live world may start again. */
  redoWrites?: boolean;
}

/** Runs the trials of a run, new or resumed. */
export class TrialRunner {
  readonly notices = new Notices();
  readonly #options: RunnerOptions;
  readonly #openWorlds: PQueue;
  /** For each suite, how many trials its own code has failed in; or `sound`, once it has graded one. */
  readonly #suiteFailures = new Map<string, number | "sound">();
  /** The trials under way that can write to a live world. */
  readonly #writers = new Set<Promise<unknown>>();
  /** What this process has journalled of the trials that were cut short. A queue starts them again. */
  readonly #cutShort = new Map<string, TrialEvent[]>();
  #interrupted = false;

  constructor(options: RunnerOptions) {
    this.#options = options;
    this.#openWorlds = new PQueue({ concurrency: options.matrix.concurrency });
  }

  get stopping(): boolean {
    return this.#options.cancellation.reason !== undefined || this.#interrupted;
  }

  /** Gives null if the trial was stopped before it ended. */
  run(slot: Slot, perform: Perform): Promise<Trial | null> {
    if (!slot.cell.holdsResources) return this.#run(slot, perform);
    return this.#openWorlds.add(async () => {
      if (this.stopping) return null;
      const running = this.#run(slot, perform);
      if (slot.cell.liveWrites) this.#writers.add(running);
      return running.finally(() => this.#writers.delete(running));
    });
  }

  /** Stops the run. Trials that can write to a live world finish first, since they could not safely be started again. */
  interrupt(): void {
    const stop = () => this.#options.cancellation.cancel("interrupted");
    this.#interrupted = true;
    if (this.#writers.size === 0) stop();
    else Promise.allSettled(this.#writers).then(stop);
  }

  async #run(slot: Slot, perform: Perform): Promise<Trial | null> {
    const { matrix, cancellation, shared, send } = this.#options;
    const { cell } = slot;
    const id = idOf(slot);
    const written = this.#cutShort.get(id) ?? [];
    const recorded = new RecordedTrial([...(this.#options.journalled?.(id) ?? []), ...written]);
    // The user has allowed for the writes of earlier processes, and has not seen those of this one.
    const redoWrites = this.#options.redoWrites && !hasWritten(written, cell.liveWrites);
    const write = (event: TrialEvent) => {
      this.#options.write(event);
      written.push(event);
    };
    const trace = new TraceWriter(id, recorded.events, write);
    const loans = new Loans(this.#options.reused, slot);
    const unlessInterrupted: ReplySource = async (_, next) =>
      this.#interrupted && !cell.liveWrites ? { status: "stopped" } : next();
    let taskFailed = false;
    const hooks: Hooks = {
      signal: cancellation.signal,
      serve: chain(
        fromJournal(recorded),
        loans.source,
        unlessInterrupted,
        journalSharedFailures(write),
        (call, next) => shared.serve(call, slot, next),
        (call) => send(call, slot.row),
      ),
      recordProgram: write,
      record(event) {
        trace.record(event);
        shared.recorded(slot, event);
      },
      aboutToWrite: (tool) => write({ type: "write", trial: id, tool }),
      finish(event) {
        write(event);
        taskFailed = event.gradingFailed || event.taskError !== undefined;
      },
      warn: (text) => this.notices.warn(text),
      stopRun: (reason) => cancellation.cancel(`${cell.key.strategy} on ${cell.key.suite}: ${reason}`),
    };

    const result = await perform(slot, { events: recorded.events, durations: loans.durations(), redoWrites }, hooks);
    if (!result) {
      this.#cutShort.set(id, written);
      return null;
    }
    this.#cutShort.delete(id);
    if (result === "written") return trialOf(slot, id, resultOf({ cell }, { outcome: "error", reason: NOT_REDONE }));

    if (recorded.events.length === 0) this.#watchSuite(cell.key.suite, result, taskFailed);
    const unmatched = trace.finish();
    if (!cell.live) this.notices.unmatched(cell.key.strategy, unmatched);
    loans.explain(this.notices);
    return trialOf(slot, id, matrix.timed ? result : { ...result, latencyMs: null });
  }

  #watchSuite(suite: string, { outcome, reason }: TrialResult, taskFailed: boolean): void {
    const earlier = this.#suiteFailures.get(suite) ?? 0;
    if (outcome === "correct" || outcome === "wrong") this.#suiteFailures.set(suite, "sound");
    if (!taskFailed || earlier === "sound") return;
    this.#suiteFailures.set(suite, earlier + 1);
    if (earlier + 1 === MAX_FIRST_FAILURES)
      this.#options.cancellation.cancel(
        `the first ${MAX_FIRST_FAILURES} trials of ${suite} failed in its own code (${reason}). Mend it, and run again with --reuse to keep the replies`,
      );
  }
}

/** The gateway journals a failure only for the trial whose call it sent, and a replay must meet it in each. */
function journalSharedFailures(write: (event: TrialEvent) => void): ReplySource {
  return async ({ trial, key }, next) => {
    const served = await next();
    if (served.status === "failed" && served.shared)
      write({
        type: "failure",
        trial,
        key,
        kind: served.kind,
        message: served.message,
        attempts: served.failedAttempts,
      });
    return served;
  };
}
