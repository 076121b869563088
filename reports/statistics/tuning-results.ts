/** The figures of a tuning search, from the runs of its rounds. */
import type { Run, Trial } from "../../harness/store/format.ts";
import { meanOf } from "./cell-summary.ts";
import { cellsOf, gapsIn, sharedTasks, successesOf, successOf, tokensOf } from "./cells.ts";
import { contestantOf } from "./frontier.ts";
import { pairedTest } from "./paired.ts";
import { roundOff } from "./sample.ts";
import type { Contestant, Estimate, Ranked } from "./summary-types.ts";
import { shortfallOf } from "./tuning.ts";
import { warningsOf } from "./warnings.ts";

/** How a candidate did on some tasks. */
export type Figures = Pick<Ranked, "tasks" | "scored" | "successes" | "success" | "costUsd" | "tokens">;

/** A candidate, with its figures on the tuning tasks that it ran. Those chose the winner, so they flatter it. */
export interface TunedCandidate extends Contestant, Figures {
  kind: "entry" | "vote" | "cascade";
  /** A short name, and what it does in words that follow "Use". */
  name: string;
  description: string;
  onFrontier: boolean;
}

/** The one comparison on the held-out tasks. */
interface HeldOut {
  winner: Figures;
  baseline: Figures;
  /** The winner's success minus the baseline's. */
  difference: Estimate;
  /** How far the winner could truly be below the baseline, with 95% confidence. */
  shortfall: number;
  /** That is within the margin, and no trial is missing. */
  confirmed: boolean;
  /** What a reader must know of that run, such as that replies were cut off. */
  warnings: string[];
}

/** What `tune` found. It is tune.json, less what is needed only to resume. */
export interface Tuning {
  name: string;
  status: "running" | "complete" | "incomplete";
  /** Why it is incomplete. */
  stopped?: string;
  /** Set if that was the cap. */
  stopCause?: "cap";
  simulated: boolean;
  within: number;
  /** The ids of the tuning tasks, in the order in which they are taken, and of the held-out tasks. */
  tuning: string[];
  holdout: string[];
  /** What all its runs paid. Null if a call had no known cost. */
  spentUsd: number | null;
  /** The folders of its tuning runs, in order. The last run is in `holdout`. */
  rounds: string[];
  candidates: TunedCandidate[];
  /** These two are set before any held-out task is run, and never change. They may be the same. */
  winner?: Contestant;
  baseline?: Contestant;
  heldOut?: HeldOut;
  warnings: string[];
}

/** A contestant's scored trials, by suite and task. A task's trials under each fault profile count as repeats. */
export type TaskTrials = Map<string, Trial[]>;

/** The trials of each contestant over some runs, by `contestantOf`. */
export function trialsByContestant(runs: readonly Run[]): Map<string, TaskTrials> {
  const all = new Map<string, TaskTrials>();
  for (const cell of runs.flatMap(cellsOf))
    for (const [task, trials] of cell.tasks) {
      const [own, key] = [all.get(contestantOf(cell)) ?? new Map(), JSON.stringify([cell.suite, task])];
      all.set(contestantOf(cell), own.set(key, [...(own.get(key) ?? []), ...trials]));
    }
  return all;
}

export function figuresOf(tasks: Trial[][]): Figures {
  const trials = tasks.flat();
  return {
    ...{ tasks: tasks.length, scored: trials.length, successes: successesOf(trials) },
    success: successOf(tasks, "fixed"),
    costUsd: meanOf(tasks, (trial) => trial.costUsd),
    tokens: meanOf(tasks, tokensOf),
  };
}

/** Undefined if the two share no scored task. */
export function heldOutOf(run: Run, winner: Contestant, baseline: Contestant, within: number): HeldOut | undefined {
  const trials = trialsByContestant([run]);
  const pairs = sharedTasks(trials.get(contestantOf(winner)) ?? new Map(), trials.get(contestantOf(baseline)));
  if (pairs.length === 0) return undefined;
  const gaps = gapsIn(pairs);
  const alone = contestantOf(winner) === contestantOf(baseline);
  const { diff, low, high } = alone ? { diff: 0, low: 0, high: 0 } : pairedTest(gaps, "fixed");
  const shortfall = alone ? 0 : roundOff(Math.max(0, shortfallOf(gaps)));
  return {
    winner: figuresOf(pairs.map(({ a }) => a)),
    baseline: figuresOf(pairs.map(({ b }) => b)),
    difference: { mean: diff, low, high },
    shortfall,
    confirmed: shortfall <= within && run.manifest.status === "complete",
    warnings: warningsOf(run.manifest, cellsOf(run)).flatMap(({ kind, text }) =>
      kind === "simulated" || kind === "incomplete" ? [] : text,
    ),
  };
}
