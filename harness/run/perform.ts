/** The part of a run that runs one trial's code. It is all that happens on a worker. */
import type { ProgramEvent } from "../store/events.ts";
import type { TrialEvent } from "../store/journal.ts";
import { executeTrial } from "../trial/execute.ts";
import type { TrialResult } from "../trial/meter.ts";
import type { TrialSetup } from "../trial/setup.ts";
import { idOf, type Matrix, type Slot, setupOf } from "./matrix.ts";
import { programJournal, RecordedTrial } from "./recorded-trial.ts";

/** What is known of a trial before it starts, as plain data. */
export interface Past {
  /** The events of earlier attempts at it. */
  events: readonly TrialEvent[];
  /** How long its timed tool calls took in reused runs, by key. */
  durations: Record<string, number>;
  /** Whether it may start again though it had written to a live world. */
  redoWrites?: boolean;
}

/** How a trial reaches its run. */
export type Hooks = Required<
  Pick<TrialSetup, "signal" | "serve" | "record" | "aboutToWrite" | "finish" | "warn" | "stopRun">
> & { recordProgram(event: ProgramEvent): void };

/** Null if it was stopped first, and `written` if it was not started again because it had written to a live world. */
export type Performed = TrialResult | "written" | null;

export type Perform = (slot: Slot, past: Past, hooks: Hooks) => Promise<Performed>;

export async function performTrial(matrix: Matrix, slot: Slot, past: Past, hooks: Hooks): Promise<Performed> {
  const recorded = new RecordedTrial(past.events);
  const [id, { final }] = [idOf(slot), recorded];
  const setup: TrialSetup = {
    id,
    ...setupOf(matrix, slot),
    ...hooks,
    journalProgram: programJournal(recorded.programs(), id, hooks.recordProgram),
    gradingAttempt: final?.gradingFailed ? (final.gradingAttempt ?? 0) + 1 : final?.gradingAttempt,
    recordedDuration: (key) => recorded.toolCall(key)?.durationMs ?? past.durations[key],
  };
  const result = final && final.taskError === undefined ? await finishOffline(setup, recorded) : undefined;
  if (result !== undefined) return result;
  return hasWritten(past.events, slot.cell.liveWrites) && !past.redoWrites ? "written" : executeTrial(setup);
}

/**
 * A resumed trial whose strategy had ended has only its grading left, so its live tools need not run again. Gives
 * undefined if the strategy now makes a tool call that it did not make then.
 */
async function finishOffline(setup: TrialSetup, recorded: RecordedTrial): Promise<TrialResult | null | undefined> {
  let diverged = false;
  const offline = recorded.offline(() => {
    diverged = true;
  });
  const result = await executeTrial({ ...setup, offline });
  return diverged && !setup.signal?.aborted ? undefined : result;
}

export function hasWritten(events: readonly TrialEvent[], liveWrites: ReadonlySet<string> | undefined): boolean {
  return events.some(
    (event) => event.type === "write" || (event.type === "tool" && event.output && liveWrites?.has(event.tool)),
  );
}
