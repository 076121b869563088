import { statSync } from "node:fs";
import { join } from "node:path";
import { Spend } from "../budget/spend.ts";
import { Cancellation, type StopCause } from "../cancellation.ts";
import { messageOf } from "../pure/errors.ts";
import { count } from "../pure/text.ts";
import { Appender } from "../store/append.ts";
import type { Event } from "../store/events.ts";
import { files, type Manifest, plannedTrials, type Run, type Trial } from "../store/format.ts";
import { Journal } from "../store/journal.ts";
import { writeManifest, writeTrials } from "../store/write.ts";
import { ReportedModels } from "./reported-models.ts";

/** How a run stands. */
export interface Progress {
  done: number;
  total: number;
  /** Of those done. The rest failed. */
  passed: number;
  errors: number;
  /** Null when a call had no known cost. */
  spentUsd: number | null;
}

/** How to watch and stop anything that writes trials. */
export interface Controls {
  /** Aborting lets the calls in flight finish, and leaves a run that can be resumed. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** Writes a run folder while its trials run, and keeps the run's accounts. */
export class RunWriter {
  readonly cancellation = new Cancellation();
  readonly spend = new Spend();
  readonly reported = new ReportedModels();
  /** What earlier processes journalled. */
  readonly journal: Journal;
  readonly #run: Run;
  readonly #controls: Controls;
  readonly #events: Appender;
  readonly #lines: Appender;
  readonly #counts = { done: 0, passed: 0, errors: 0 };
  #stop: { reason?: string; cause?: StopCause } = {};

  /** This process has locked the folder. The trials are those finished earlier, and `visit` sees each earlier event. */
  constructor(run: Run, controls: Controls, visit?: (event: Event) => void) {
    const { dir, manifest, trials } = run;
    this.#run = run;
    this.#controls = controls;
    this.journal = new Journal(dir, (event) => {
      this.spend.read(event);
      this.reported.read(event);
      visit?.(event);
    });
    writeManifest(dir, {
      ...manifest,
      status: "running",
      stopped: undefined,
      stopCause: undefined,
      finishedAt: undefined,
    });
    writeTrials(dir, trials);
    for (const trial of trials) this.#count(trial);
    const onFullDisk = (error: unknown) =>
      this.cancellation.cancel(`the run folder cannot be written (${messageOf(error)}). Make room`);
    this.#events = new Appender(join(dir, files.events), onFullDisk, this.journal.whole);
    this.#lines = new Appender(join(dir, files.trials), onFullDisk, statSync(join(dir, files.trials)).size);
  }

  readonly write = (event: Event): void => {
    this.#events.write(event);
    this.reported.read(event);
  };

  /** `total` is how many trials the run will have, as far as is known. */
  add(trial: Trial, total: number): void {
    // A trial can be rebuilt from the journal, so its line need not reach the disk at once.
    this.#lines.writeSoon(trial);
    this.#count(trial);
    this.#report(total);
  }

  /** Does the run's work, then closes its files. `interrupt` is called if the user stops it. */
  async during(total: number, work: () => Promise<unknown>, interrupt = () => this.cancellation.cancel("interrupted")) {
    const { signal } = this.#controls;
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) interrupt();
    this.#report(total);
    try {
      await work();
    } finally {
      this.#stop = { reason: this.cancellation.reason, cause: this.cancellation.cause };
      signal?.removeEventListener("abort", interrupt);
      this.cancellation.cancel("ended");
      await Promise.all([this.#events.close(), this.#lines.close()]);
      this.journal.close();
    }
  }

  /** Writes the run's last state. `fault` makes it incomplete though it has all its trials. */
  finish(trials: Trial[], last: { cells?: Manifest["cells"]; warnings: string[]; fault?: string }): Run {
    const { dir, manifest: opening, tasks } = this.#run;
    const { cells = opening.cells } = last;
    const stopped = whyIncomplete(trials, plannedTrials({ cells }), this.#stop.reason) ?? last.fault;
    const manifest: Manifest = {
      ...opening,
      status: stopped ? "incomplete" : "complete",
      stopped,
      stopCause: stopped ? this.#stop.cause : undefined,
      finishedAt: new Date().toISOString(),
      models: this.reported.addTo(opening.models),
      cells,
      spend: this.spend.totals,
      warnings: [...new Set([...opening.warnings, ...last.warnings])],
    };
    writeTrials(dir, trials);
    writeManifest(dir, manifest);
    return { dir, manifest, trials, tasks };
  }

  #count({ success }: Trial): void {
    this.#counts.done++;
    if (success) this.#counts.passed++;
    if (success === null) this.#counts.errors++;
  }

  #report(total: number): void {
    try {
      this.#controls.onProgress?.({ total, ...this.#counts, spentUsd: this.spend.totals.usd });
    } catch (error) {
      this.cancellation.cancel(`the progress callback threw: ${messageOf(error)}`);
    }
  }
}

/** Why a run with these trials is incomplete, if it is. */
export function whyIncomplete(trials: readonly Trial[], planned: number, stopReason?: string): string | undefined {
  if (trials.length < planned)
    return stopReason ?? `${count(planned - trials.length, "trial is", "trials are")} missing`;
  const errors = trials.filter((trial) => trial.success === null);
  return errors[0] && `${count(errors.length, "trial")} ended in error, the first with: ${errors[0].reason}`;
}
