/** `tune`: the cheapest way that is good enough, proved on tasks that the search never saw. */
import { existsSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { InputError } from "../../harness/pure/errors.ts";
import { shellWord } from "../../harness/pure/text.ts";
import { differenceText, diffPlans } from "../../harness/store/diff-plans.ts";
import { capOf, FORMAT_VERSION } from "../../harness/store/format.ts";
import { lockRun } from "../../harness/store/lock.ts";
import { createRunFolder } from "../../harness/store/write.ts";
import { DEFAULT_WITHIN } from "../../reports/statistics/recommendation.ts";
import type { Tuning } from "../../reports/statistics/tuning-results.ts";
import type { Study } from "../config/schema.ts";
import { load } from "../load/load.ts";
import { requirePrices } from "../load/preflight.ts";
import { storedStudy } from "../plan/stored.ts";
import { type StudyOptions, userCode, withPlan } from "../prepare.ts";
import { executorOf } from "../queue/executor.ts";
import { defaultFolder } from "../run.ts";
import { isTuning, readTuning, type TuneRecord, tuneFiles, writeTuning } from "./folder.ts";
import { carryOn, type TuneControls } from "./rounds.ts";
import { baselinesOf } from "./search.ts";
import { splitTasks } from "./split.ts";

/** What `tuneStudy` takes beside the study. The margin, the baseline and the cap are the study's own. */
export interface TuneOptions extends TuneControls, Omit<StudyOptions, "shard"> {
  /** The share of the tasks to hold out, 0.5 by default; or `TAG=VALUE`. */
  holdout?: number | string;
  /** The folder of the search: by default a new one under `runs/`. */
  out?: string;
}

/** A search and its folder. It found something to ship if `heldOut.confirmed`. */
export interface TuneResult extends Tuning {
  dir: string;
}

/** Loads a study and splits its tasks. It refuses all that can be refused before money is spent. */
export function prepareTuning(study: Study | string, options: Pick<TuneOptions, "holdout" | "overrides" | "onNotice">) {
  return withPlan(study, options, async (planned, planning) => {
    const { within = DEFAULT_WITHIN, share = true } = planned;
    if (within === 0) throw new InputError("tune needs a margin above 0, such as --within 0.03");
    const loaded = await load({ ...planned, within, share, stopEarly: false }, planning);
    const kinds = new Set(loaded.matrix.cells.map(({ model }) => model.simulated));
    if (kinds.size > 1)
      throw new InputError("a simulated model cannot be tuned against a real one. Take one kind out of the study");
    if (capOf(loaded.plan) < Infinity) requirePrices(loaded.models, "tune's cap");
    baselinesOf(loaded);
    return {
      loaded,
      code: planning.code,
      within,
      simulated: kinds.has(true),
      ...splitTasks(loaded, options.holdout ?? 0.5, within),
    };
  });
}

/** Searches a study's entries, and votes and cascades of them, then tests the winner once on held-out tasks. */
export async function tuneStudy(study: Study | string, options: TuneOptions = {}): Promise<TuneResult> {
  const { loaded, code, ...split } = await prepareTuning(study, options);
  const { plan } = loaded;
  await executorOf(loaded, options);
  const dir = options.out ?? defaultFolder(`${plan.study.name ?? "study"}-tune`);
  refuseTaken(dir);
  const unlock = await lockRun(dir);
  try {
    refuseTaken(dir);
    const simulated = split.simulated ? ["These results are simulated, and say nothing about real models."] : [];
    const record: TuneRecord = {
      ...{ formatVersion: FORMAT_VERSION, name: plan.study.name ?? basename(resolve(dir)), status: "running" },
      ...{
        spentUsd: 0,
        rounds: [],
        candidates: [],
        ...split,
        warnings: [...simulated, ...split.warnings, ...plan.warnings],
      },
      ...{ base: relative(dir, resolve()) || ".", plan },
    };
    writeTuning(dir, record);
    const given = typeof study === "string" ? undefined : study;
    return resultOf(dir, await carryOn({ ...options, ...split, dir, record, loaded, code, given }));
  } finally {
    unlock();
  }
}

function refuseTaken(dir: string): void {
  if (isTuning(dir))
    throw new InputError(
      `${dir} already holds a search. Choose another --out, or go on with: stratbench resume ${shellWord(dir)}`,
    );
  const taken = [tuneFiles.winner, tuneFiles.holdout, "round-1"].find((name) => existsSync(join(dir, name)));
  if (taken) throw new InputError(`${dir} already holds ${taken}, which a search would replace. Choose another --out`);
  createRunFolder(dir);
}

/** What `resumeTuning` takes beside the folder. */
interface ResumeTuningOptions extends TuneControls, Pick<Study, "maxCost" | "concurrency"> {
  /** The study as first given, if it had strategies, suites or providers from code. */
  study?: Study;
  /** As for `resumeRun`. */
  redoWrites?: boolean;
}

/** Finishes a search. It pays for no recorded call again, and a winner that is fixed stays so. */
export async function resumeTuning(dir: string, options: ResumeTuningOptions = {}): Promise<TuneResult> {
  const { maxCost, concurrency, study: given } = options;
  readTuning(dir);
  const unlock = await lockRun(dir);
  try {
    const record = readTuning(dir);
    const { plan, base, tuning, holdout, within } = record;
    const code = userCode(given);
    const loaded = await load(storedStudy({ dir, manifest: { study: plan.study, base } }, { maxCost, concurrency }), {
      code,
      recorded: plan,
    });
    const [change] = diffPlans(plan, loaded.plan).filter(({ aspect }) =>
      ["version", "code", "tasks", "grader", "graderVersion"].includes(aspect),
    );
    if (change)
      throw new InputError(`the search in ${dir} cannot go on unless this change is undone: ${differenceText(change)}`);
    record.plan.study = { ...plan.study, maxCost: loaded.plan.study.maxCost };
    return resultOf(dir, await carryOn({ ...options, dir, record, loaded, code, given, tuning, holdout, within }));
  } finally {
    unlock();
  }
}

const resultOf = (dir: string, { plan: _, base: __, formatVersion: ___, ...tuning }: TuneRecord): TuneResult => ({
  dir,
  ...tuning,
});
