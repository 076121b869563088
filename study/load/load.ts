import { TOOL_RESULT_LIMIT } from "../../harness/budget/limits.ts";
import { version } from "../../harness/package.ts";
import { InputError } from "../../harness/pure/errors.ts";
import type { Cell, Matrix } from "../../harness/run/matrix.ts";
import { cellId, type Plan, type TaskRecord } from "../../harness/store/format.ts";
import type { RunSetup } from "../../harness/trial/setup.ts";
import { contestantOf } from "../../reports/statistics/frontier.ts";
import { DEFAULT_CONCURRENCY } from "../config/schema.ts";
import type { PlannedStudy } from "../plan/planned-study.ts";
import { checkAgents, NO_BATCHES } from "./agent.ts";
import { TaskChooser } from "./choice.ts";
import type { Loading } from "./context.ts";
import { loadFaults } from "./faults.ts";
import type { StudyModel } from "./model.ts";
import { loadModels, modelsOfCell, type StudyModels } from "./models.ts";
import {
  checkBaseline,
  checkExamples,
  checkModes,
  checkTaskModels,
  maxCostOf,
  measuresNothing,
  notApplicable,
  warnings,
} from "./preflight.ts";
import { racesOf } from "./races.ts";
import { checkCells, trialCounter } from "./size.ts";
import { loadStrategy, type StudyStrategy } from "./strategy.ts";
import { checkSuiteName, covers, loadSuite, type StudySuite, taskRecords } from "./suite.ts";

/** A study made ready to run. Nothing has been sent or written. */
export interface Loaded {
  /** Its `study` is the planned one, beside the hash of all that was loaded. */
  plan: Plan & { study: PlannedStudy };
  matrix: Matrix;
  tasks: TaskRecord[];
  strategies: StudyStrategy[];
  suites: StudySuite[];
  /** Those that some cell or task uses. */
  models: StudyModel[];
}

/** Makes the code that a planned study names, and checks all that can be checked before money is spent. */
export async function load(study: PlannedStudy, given: Omit<Loading, "study">, shard?: Plan["shard"]): Promise<Loaded> {
  const loading = { ...given, study };
  if (study.strategies.length === 0 || study.suites.length === 0)
    throw new InputError(
      `name at least one ${study.strategies.length ? "suite" : "strategy"}, as in: stratbench run --strategy direct --strategy cot --suite game24\n` +
        'For the choices, see "stratbench list"; for a first look, "stratbench demo"',
    );
  checkCells(study.models.length * study.suites.length * study.faults.length * study.strategies.length);
  const strategies: StudyStrategy[] = [];
  for (const entry of study.strategies) strategies.push(await loadStrategy(entry, loading));
  const studyModels = await loadModels(study, strategies, loading);
  const { models, taskModels } = studyModels;
  const all = [...studyModels.all.values()];
  const sizeCheck = trialCounter(models, strategies, study.faults, { ...study, shards: shard?.of ?? 1 });
  const chooser = new TaskChooser(study);
  const named: StudySuite[] = [];
  for (const entry of study.suites)
    named.push(await loadSuite(entry, loading, { sizeCheck, ...chooser.forSuite(entry.label) }));
  chooser.check(named);
  const profiles = loadFaults(study.faults, named, loading, Boolean(study.tasks ?? study.where));
  const suites = named.filter(({ tasks }) => tasks.length > 0);

  const withChildren = strategies.flatMap((parent) => [parent, ...parent.children.map(({ loaded }) => loaded)]);
  for (const strategy of strategies) checkSuiteName(strategy, named);
  checkTaskModels(suites, taskModels);
  await checkExamples(withChildren, suites);
  checkAgents(study, withChildren, all);
  checkModes(study, all, shard !== undefined);

  const parts = suites.map((suite) => ({
    suite,
    tasks: shard ? suite.tasks.filter((_, index) => index % shard.of === shard.index - 1) : suite.tasks,
    writes: new Set([...suite.tools.values()].flatMap(({ name, effect }) => (effect === "write" ? name : []))),
  }));
  const chosen = given.contestants ?? given.recorded?.cells;
  const wanted = chosen && new Set(chosen.map(contestantOf));
  // A stored run keeps its cells, whatever today's rules would leave out: it has paid for their trials.
  const stored = new Map(given.recorded?.cells.map((cell) => [cellId(cell), cell]));
  const cells: Cell[] = [];
  const planned: Plan["cells"] = [];
  for (const model of models)
    for (const { suite, tasks, writes } of parts)
      for (const { label, faults } of profiles.filter((profile) => covers(profile, suite)))
        for (const strategy of strategies) {
          const key = { strategy: strategy.contestant.label, model: model.label, suite: suite.label, faults: label };
          if (wanted && !wanted.has(contestantOf(key))) continue;
          const called = modelsOfCell(strategy, model, studyModels);
          const unfit =
            (covers(strategy, suite) ? undefined : `the study runs it on ${strategy.suite} only`) ??
            notApplicable(strategy, model, studyModels.all, suite) ??
            measuresNothing(strategy, model, studyModels.all, suite, faults);
          const reason = stored.has(cellId(key)) ? stored.get(cellId(key))?.notApplicable : unfit;
          planned.push({ ...key, planned: reason ? 0 : tasks.length * study.repeats, notApplicable: reason });
          if (reason) continue;
          const { live, closes } = suite;
          const liveWrites = live && writes.size > 0 && !model.simulated ? writes : undefined;
          const world = { faults, tasks, live, liveWrites, holdsResources: live || closes };
          cells.push({ key, ...strategy.contestant, limits: strategy.limits, ...called, ...world });
        }
  if (cells.length === 0)
    throw new InputError(`every cell is n/a, so there is nothing to run: ${planned[0]?.notApplicable}`);
  checkBaseline(study, planned);

  const inCells = new Set(cells.flatMap((cell) => cell.models));
  const used = all.filter((model) => inCells.has(model) || Object.values(taskModels).includes(model));
  return {
    matrix: {
      ...runSetupOf(study, { ...studyModels, all: new Map(used.map((model) => [model.label, model])) }),
      cells,
      repeats: study.repeats,
      concurrency: study.concurrency ?? DEFAULT_CONCURRENCY,
      timed: !study.batch,
      races: study.stopEarly ? () => racesOf(cells, study.within) : undefined,
    },
    tasks: parts.flatMap(({ suite, tasks }) => taskRecords(suite.label, tasks)),
    strategies,
    suites,
    models: used,
    plan: {
      stratbenchVersion: version,
      study: { ...study, maxCost: maxCostOf(study, all, given.recorded) },
      studyFile: given.recorded?.studyFile ?? given.file,
      seed: study.seed,
      repeats: study.repeats,
      strategies: strategies.map(({ record }) => record),
      models: all.map(({ record }) => record),
      suites: suites.map(({ record }) => record),
      judge: taskModels.judge?.label,
      user: taskModels.user?.label,
      faults: profiles.map(({ label, faults }) => ({ label, ...faults })),
      cells: planned,
      stopEarly: study.stopEarly,
      within: study.within,
      batch: study.batch,
      share: all.some(({ shares }) => shares),
      shard,
      warnings: warnings(
        all.filter((model) => inCells.has(model)),
        withChildren,
        suites,
      ),
    },
  };
}

/** What all the trials of a study share. */
export function runSetupOf(
  study: PlannedStudy,
  { all, taskModels }: Pick<StudyModels, "all" | "taskModels">,
): RunSetup {
  return {
    seed: study.seed,
    limits: { ...study.trialLimit, ...(study.batch && { seconds: Infinity }) },
    toolResultLimit: study.toolResultLimit ?? TOOL_RESULT_LIMIT,
    models: all,
    taskModels,
    noAgents: study.batch ? NO_BATCHES : undefined,
  };
}
