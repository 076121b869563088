import { InputError } from "../harness/pure/errors.ts";
import { version } from "../harness/pure/package.ts";
import type { Cell, Matrix } from "../harness/run/matrix.ts";
import { FORMAT_VERSION, type Manifest, plannedTrials } from "../harness/store/format.ts";
import { withDefaults } from "../harness/trial/limits.ts";
import { earlyStopRule } from "../reports/statistics/early-stop.ts";
import { type Contestant, resolveContestant } from "./contestants.ts";
import { expandAll, requireDistinct, storedEntry } from "./entries.ts";
import { covers, resolveFaults } from "./fault-entries.ts";
import type { StudyModel } from "./models.ts";
import { checkModes, notApplicable, warnings } from "./preflight.ts";
import { resolveRoster } from "./roster.ts";
import { isStrategy, isSuite, type Study } from "./schema.ts";
import type { Source } from "./source.ts";
import { resolveWorkload, type Workload } from "./workloads.ts";

const MAX_CELLS = 10_000;
const MAX_TRIALS = 2_000_000;

/** A study made ready to run. Nothing has been sent or written. */
export interface Resolved {
  study: Source["study"];
  matrix: Matrix;
  manifest: Manifest;
  /** Those that some cell uses. */
  models: StudyModel[];
}

export interface ResolveOptions {
  shard?: Manifest["shard"];
  /** The stored run that this study comes from. */
  recorded?: Manifest;
  /** The study that a program first gave, for the strategies, suites and providers that a folder cannot hold. */
  code?: Study;
}

export async function resolveStudy(source: Source, { shard, recorded, code }: ResolveOptions = {}): Promise<Resolved> {
  const { study } = source;
  if (!study.strategies?.length || !study.suites?.length)
    throw new InputError(
      `name at least one ${study.strategies?.length ? "suite" : "strategy"}, as in: stratbench run --strategy direct --strategy cot --suite game24\n` +
        'For the choices, see "stratbench list"; for a first look, "stratbench demo"',
    );
  const named = (items: unknown[] = []) => expandAll(items, "").map(({ name }) => name);
  const contestants: Contestant[] = [];
  for (const entry of expandAll(study.strategies, "strategies"))
    contestants.push(await resolveContestant(entry, source.locate, named(code?.strategies).filter(isStrategy)));
  requireDistinct("strategies", contestants);
  const workloads: Workload[] = [];
  for (const entry of expandAll(study.suites, "suites"))
    workloads.push(await resolveWorkload(entry, source, named(code?.suites).filter(isSuite)));
  requireDistinct("suites", workloads);
  const profiles = expandAll(study.faults ?? ["none"], "faults").map((entry) => resolveFaults(entry, workloads));
  requireDistinct("fault profiles", profiles);
  const idle = workloads.find((workload) => !profiles.some((profile) => covers(profile, workload)));
  if (idle) throw new InputError(`no fault profile covers the suite "${idle.label}". Add the profile "none"`);
  const roster = await resolveRoster(study, contestants, recorded, code);
  checkModes(study, roster.all, shard !== undefined);
  if (roster.models.length * workloads.length * profiles.length * contestants.length > MAX_CELLS)
    throw new InputError(`a study may have at most ${MAX_CELLS.toLocaleString("en-US")} cells`);

  const cells: Cell[] = [];
  const planned: Manifest["cells"] = [];
  const shares = workloads.map(({ tasks }) =>
    shard ? tasks.filter((_, index) => index % shard.of === shard.index - 1) : tasks,
  );
  for (const model of roster.models)
    for (const [position, workload] of workloads.entries())
      for (const { label, faults } of profiles.filter((profile) => covers(profile, workload)))
        for (const contestant of contestants) {
          const key = { strategy: contestant.label, model: model.label, suite: workload.label, faults: label };
          const tasks = shares[position] ?? [];
          const reason = notApplicable(contestant, model, workload);
          planned.push({ ...key, planned: reason ? 0 : tasks.length * study.repeats, notApplicable: reason });
          const { strategy, params } = contestant;
          if (!reason)
            cells.push({ key, strategy, params, model, purposes: roster.purposes(contestant, model), faults, tasks });
        }
  if (cells.length === 0)
    throw new InputError(`every cell is n/a, so there is nothing to run: ${planned[0]?.notApplicable}`);
  if (plannedTrials({ cells: planned }) > MAX_TRIALS)
    throw new InputError(
      `a run may have at most ${MAX_TRIALS.toLocaleString("en-US")} trials. Lower the limit, or use --shard`,
    );

  const { $schema: _, purposes: __, ...settings } = study;
  const limits = withDefaults(study.batch ? { ...study.trialLimit, seconds: Infinity } : study.trialLimit);
  const stored = {
    ...settings,
    models: roster.models.map((model) => model.stored),
    strategies: contestants.map((contestant) =>
      storedEntry(contestant.storedName, contestant.label, {
        ...contestant.given,
        purposes: roster.stored(contestant),
      }),
    ),
    suites: workloads.map((workload) => workload.stored),
    faults: profiles.map((profile) => profile.stored),
    trialLimit: Object.fromEntries(Object.entries(limits).filter(([, value]) => value < Infinity)),
  };
  return {
    study,
    matrix: {
      cells,
      repeats: study.repeats,
      seed: study.seed,
      limits,
      stopRule: study.stopEarly ? earlyStopRule : undefined,
    },
    models: roster.all.filter((model) =>
      cells.some((cell) => cell.model === model || [...cell.purposes.values()].includes(model)),
    ),
    manifest: {
      formatVersion: FORMAT_VERSION,
      stratbenchVersion: version,
      name: study.name ?? "study",
      origin: "run",
      status: "running",
      startedAt: new Date().toISOString(),
      study: stored,
      seed: study.seed,
      repeats: study.repeats,
      strategies: contestants.map(({ record }) => record),
      models: roster.all.map(({ record }) => record),
      suites: workloads.map(({ record }) => record),
      faults: profiles.map(({ label, faults }) => ({ label, ...faults })),
      cells: planned,
      stopEarly: study.stopEarly,
      batch: study.batch,
      shard,
      warnings: warnings(roster.models, contestants, workloads, profiles),
    },
  };
}
