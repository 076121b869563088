import type { CellKey } from "../../harness/store/format.ts";
import type { PairedMeans, Summary } from "../statistics/summary-types.ts";

export type GateVerdict = "pass" | "regression" | "inconclusive";

/** Margins are fractions: 0.05 is 5 points of success, or a 5% rise in an amount. An amount with no margin is not gated. */
export interface CompareOptions {
  /** 0.05 unless given. */
  maxDrop?: number;
  maxCostIncrease?: number;
  maxCallsIncrease?: number;
  maxLatencyIncrease?: number;
  /** Makes `ok` true for an inconclusive comparison of complete runs. */
  allowInconclusive?: boolean;
  /** Judges the new run on what it has, even if it lacks tasks or cells of the base run. */
  allowMissing?: boolean;
  /** Any cell of the new run whose success is below this makes the verdict `regression`. */
  minSuccess?: number;
  /** The path of a JUnit XML file to write, with a case for each task. */
  junit?: string;
}

export type Amount = "costUsd" | "modelCalls" | "latencyMs";

/** An amount such as cost: its mean per trial in each run, and new minus base with its 95% interval. */
export interface AmountChange {
  base: number;
  new: number;
  diff: number;
  /** Null with only one task, or if the test is unpaired. */
  low: number | null;
  high: number | null;
  /** Null unless a margin gates it. */
  gate: { margin: number; verdict: GateVerdict } | null;
}

/** A score or metric: its mean in each run over the tasks that have it in both, and new minus base. It is not gated. */
interface ScoreChange extends Omit<PairedMeans, "a" | "b"> {
  base: number;
  new: number;
}

/** A cell of the new run against its cell of the base run, on the tasks that they share. An unknown amount is null. */
export interface CellComparison extends CellKey, Record<Amount, AmountChange | null> {
  baseCell: CellKey;
  /** The judges of the two cells, if either has model-graded verdicts. */
  judges?: string[];
  simulated: boolean;
  /**
   * The worst of `successVerdict`, the verdicts on amounts that have a margin, `minSuccess` and the critical tasks. Never `pass` if a run
   * is incomplete, or if something is missing and that was not allowed.
   */
  verdict: GateVerdict;
  successVerdict: GateVerdict;
  tasks: number;
  /** Set only by `history`, if the two seeds drew different tasks. `tasks` then counts the new run's. */
  unpaired?: { baseTasks: number };
  /** Tasks that were paired by their id, though their content changed. Left out if there are none. */
  changedTasks?: string[];
  /** Success in each run. */
  base: number;
  new: number;
  /** New minus base, with its 95% interval. */
  diff: number;
  low: number;
  high: number;
  /** `p` is the two-sided p-value. The adjusted one has Holm's correction over the cells. */
  p: number;
  pAdjusted: number;
  /** What the gate uses: the one-sided 95% lower bound of `diff`, and the one-sided p-value for a drop, with Holm's correction. */
  atLeast: number;
  pWorse: number;
  /** If success is inconclusive: about how many tasks like these, in all, would settle it. Null if no number would, or if the test is unpaired. */
  tasksNeeded: number | null;
  /** Left out unless both runs have them. */
  score?: ScoreChange;
  metrics?: Record<string, ScoreChange>;
  /** Tasks whose share of successes changed, the worst drop first. */
  flipped: { task: string; base: number; new: number }[];
}

/** A critical task that failed in a cell of the new run: in how many of its trials, and each distinct reason. */
export interface CriticalFailure extends CellKey {
  task: string;
  failed: number;
  trials: number;
  reasons: string[];
}

/** What `compare --json` prints. */
export interface Comparison {
  /** The worst verdict of any cell, compared or not. */
  verdict: GateVerdict;
  /** Whether a gate should let it through: a pass, or an inconclusive result that was allowed. */
  ok: boolean;
  /** How the runs' graders differ, if they do. The cells concerned are not compared, and the comparison cannot pass. */
  otherGraders?: string[];
  /** True if both runs are complete. */
  complete: boolean;
  simulated: boolean;
  maxDrop: number;
  comparisons: CellComparison[];
  /** Left out unless the new run has critical tasks. Any failure makes the verdict `regression`. */
  critical?: { tasks: number; failures: CriticalFailure[] };
  /** How the tasks of each run were chosen, if it has only some of its suites' tasks by id or tag. */
  partial?: { base?: string; new?: string };
  /** The tasks of the base run that the new run has no trial of, by the base run's cell. Left out if there are none. */
  missing?: { allowed: boolean; cells: (CellKey & { tasks: string[] })[] };
  /** Left out unless `minSuccess` was given. `below` has the cells of the new run that fall short of it. */
  minSuccess?: { required: number; below: (CellKey & { success: number })[] };
  /** Sentences on the cells and tasks that were not compared. */
  leftOut: string[];
  /** Sentences on what else differs between the runs. */
  changes: string[];
  warnings: Summary["warnings"];
}

/** One run of a history. */
export interface HistoryRun {
  /** Its folder's name, or the path of a baseline from another folder. */
  name: string;
  startedAt: string;
  summary: Summary;
  /** Against the baseline. Null for the baseline, for the runs before it, and for a run that cannot be compared with it. */
  comparison: Comparison | null;
  /**
   * Changes in the model ids that the provider reported. `from` is empty if the ids changed within a model's first
   * run.
   */
  modelChanges: { model: string; from: string[]; to: string[] }[];
}

/** Runs from the oldest to the newest, and the path of the page that charts them. */
export interface History {
  page: string;
  maxDrop: number;
  /** The name of the run that later ones are judged against. Left out if no run is complete. */
  baseline?: string;
  runs: HistoryRun[];
}
