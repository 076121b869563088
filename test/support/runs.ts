import { cellId, FORMAT_VERSION } from "../../harness/store/format.ts";
import { writeManifest, writeTrials } from "../../harness/store/write.ts";
import { tempDir } from "./cli.ts";

const outcomeOf = { 1: "correct", 0: "wrong", e: "error" };

/** A trial with plausible figures: one call, 150 tokens, $0.01, one second. */
export function makeTrial(fields = {}) {
  const { strategy = "cot", model = "acme:one", suite = "quiz", faults = "none", task = "t0", repeat = 0 } = fields;
  const { outcome = "correct", costUsd = 0.01, modelCalls = 1 } = fields;
  return {
    id: [strategy, model, suite, faults, task, repeat].join("/"),
    ...{ strategy, model, suite, faults, task, taskHash: `hash of ${task}`, repeat, outcome },
    success: outcome === "error" ? null : outcome === "correct",
    ...{ answer: outcome === "error" ? null : "42", reason: null, modelCalls, failedAttempts: 0, reusedCalls: 0 },
    ...{ toolCalls: 0, wastedCalls: 0, repeatedCalls: 0, destructiveCalls: 0, faultsHit: [] },
    usage: { input: 100, output: 50, cacheRead: 0, cacheWrite: 0, reasoning: 0 },
    costUsd,
    latencyMs: 1000,
    purposes: { answer: { calls: modelCalls ?? 1, tokens: 150, costUsd } },
    reportedModel: null,
    ...fields,
  };
}

/**
 * A cell's trials from a pattern of 1 (correct), 0 (wrong) and e (error). "1101" is four tasks, t0 to t3;
 * ["110", "1e1"] is two tasks with three repeats. `fields` is an object, or a function of the task's and repeat's number.
 */
export function makeTrials(pattern, fields = {}) {
  return [...pattern].flatMap((repeats, task) =>
    [...repeats].map((mark, repeat) =>
      makeTrial({
        task: `t${task}`,
        repeat,
        outcome: outcomeOf[mark],
        ...(typeof fields === "function" ? fields(task, repeat) : fields),
      }),
    ),
  );
}

/** A finished run of these trials. Its manifest is worked out from them; a model named sim:… is simulated. */
export function makeRun(trials, manifest = {}) {
  const labels = (key) => [...new Set([...trials, ...(manifest.cells ?? [])].map((each) => each[key]))];
  const cells = new Map();
  for (const { strategy, model, suite, faults } of trials) {
    const key = { strategy, model, suite, faults };
    cells.set(cellId(key), { ...key, planned: (cells.get(cellId(key))?.planned ?? 0) + 1 });
  }
  const named = (label) => ({ label, name: label, version: 1, params: {}, hash: null });
  const tasksIn = (suite) => new Set(trials.filter((trial) => trial.suite === suite).map(({ task }) => task)).size;
  return {
    dir: "synthetic",
    trials,
    manifest: {
      ...{ formatVersion: FORMAT_VERSION, stratbenchVersion: "0.1.0", name: "synthetic", origin: "run" },
      status: trials.some((trial) => trial.success === null) ? "incomplete" : "complete",
      ...{ startedAt: "2026-01-01T00:00:00.000Z", finishedAt: "2026-01-01T00:01:00.000Z", study: null, seed: 1 },
      repeats: trials.reduce((most, trial) => Math.max(most, trial.repeat + 1), 1),
      strategies: labels("strategy").map(named),
      models: labels("model").map((label) => ({
        ...{ label, name: label, simulated: label.startsWith("sim:"), settings: {}, price: null },
      })),
      suites: labels("suite").map((label) => ({ ...named(label), graderVersion: 1, tasks: tasksIn(label) })),
      faults: labels("faults").map((label) => ({
        ...{ label, profile: label.split(":")[0], rate: Number(/rate=([\d.]+)/.exec(label)?.[1] ?? 0) },
      })),
      ...{ cells: [...cells.values()], stopEarly: false, batch: false, warnings: [] },
      ...manifest,
    },
  };
}

/** Writes run.json and trials.jsonl to a folder (by default one that lasts for the current test), and gives its path. */
export function storeRun(run, dir = tempDir()) {
  writeManifest(dir, run.manifest);
  writeTrials(dir, run.trials);
  return dir;
}
