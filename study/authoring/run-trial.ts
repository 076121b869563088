import { DEFAULT_MAX_COST, TOOL_RESULT_LIMIT } from "../../harness/budget/limits.ts";
import { attempt } from "../../harness/calls/attempt.ts";
import { LiveGateway } from "../../harness/calls/live-gateway.ts";
import type { Provider } from "../../harness/contracts/provider.ts";
import type { Amounts } from "../../harness/contracts/runtime.ts";
import type { Strategy } from "../../harness/contracts/strategy.ts";
import type { Task } from "../../harness/contracts/task.ts";
import type { Model } from "../../harness/providers/model.ts";
import { simulate, simulatedModels } from "../../harness/providers/sim/simulate.ts";
import { InputError } from "../../harness/pure/errors.ts";
import type { TraceEvent } from "../../harness/store/events.ts";
import { executeTrial } from "../../harness/trial/execute.ts";
import { type Faults, noFaults } from "../../harness/trial/faults.ts";
import type { TrialResult } from "../../harness/trial/meter.ts";
import type { TrialSetup } from "../../harness/trial/setup.ts";
import { studySchema } from "../config/schema.ts";
import { loadModel } from "../load/model.ts";
import { loadStrategy } from "../load/strategy.ts";
import { ModelPlanner } from "../plan/models.ts";
import type { PlannedStrategy, Planning } from "../plan/planned-study.ts";
import { planStrategies } from "../plan/strategies.ts";
import { UserCode } from "../plan/user-code.ts";

const CONCURRENCY = 8;

type TestProvider = Provider | `sim:${keyof typeof simulatedModels}`;

/** What `runTrial` takes. */
interface TrialOptions {
  /** A strategy, or the name of a built-in one. */
  strategy: Strategy | string;
  /** Its parameters, and settings such as `system`, as a study takes them. */
  params?: Record<string, unknown>;
  task: Task;
  /** A provider, or a model as a study names it, such as "sim:strong" or "anthropic:claude-sonnet-4-6". */
  provider: Provider | string;
  /** The task's judge and simulated user, if it has them. */
  judge?: Provider | string;
  user?: Provider | string;
  /** Dollars a million tokens. */
  price?: { input: number; output: number };
  faults?: Faults;
  limits?: Partial<Amounts>;
  seed?: number;
  repeat?: number;
}

/**
 * Runs one trial through the real runtime, in memory: for testing a strategy or a suite. Calls are not retried, unless a
 * real model is named. They then go through the gateway, under the default cap, and what would stop a run is thrown.
 */
export async function runTrial(options: TrialOptions): Promise<TrialResult & { events: TraceEvent[] }> {
  const { task, provider, judge, user, price, seed = 0, repeat = 0, faults = noFaults } = options;
  const { contestant, limits } = await strategyOf(options);
  const real = new Map<string, Model>();
  async function modelOf(given: Provider | string): Promise<Model> {
    if (isTestProvider(given)) return testModel(given, price);
    const found = real.get(given) ?? (await namedModel(given, options));
    real.set(given, found);
    return found;
  }
  const model = await modelOf(provider);
  const taskModels = { judge: judge ? await modelOf(judge) : undefined, user: user ? await modelOf(user) : undefined };
  const setup = {
    run: {
      seed,
      limits: { ...options.limits, ...limits },
      models: new Map([[model.label, model]]),
      toolResultLimit: TOOL_RESULT_LIMIT,
      taskModels,
    },
    cell: { ...contestant, model, purposes: new Map() },
    task,
    repeat,
    faults,
  };
  if (real.size === 0) return runInMemory(setup);
  const models = [model, ...Object.values(taskModels).flatMap((each) => each ?? [])];
  const { serve, cancellation } = new LiveGateway(models, CONCURRENCY, DEFAULT_MAX_COST).open(task.id);
  const result = await runInMemory(setup, serve);
  if (cancellation.reason) throw new Error(cancellation.reason);
  return result;
}

const isTestProvider = (given: Provider | string): given is TestProvider =>
  typeof given !== "string" || Object.keys(simulatedModels).some((name) => given === `sim:${name}`);

const inMemoryPlanning = (): Planning => ({
  code: new UserCode((path) => Promise.reject(new InputError(`runTrial loads no file: import ${path}, and pass that`))),
  locate: (path) => path,
  places: new Map(),
});

async function namedModel(name: string, { price, seed = 0 }: TrialOptions): Promise<Model> {
  const planning = inMemoryPlanning();
  const entry = await new ModelPlanner(planning).named(name, ["provider"]);
  const model = await loadModel({ ...(price && { price }), ...entry }, { ...planning, study: { seed, batch: false } });
  await model.connect();
  return model;
}

/** Plans and loads the strategy as a study would. */
async function strategyOf({ strategy, params, seed = 0 }: TrialOptions) {
  const planning = inMemoryPlanning();
  const study = { ...studySchema.parse({ seed }), strategies: [{ ...params, name: strategy }] };
  const [entry, swept] = await planStrategies(study, planning, new ModelPlanner(planning));
  const loaded = await loadStrategy(entry as PlannedStrategy, { ...planning, study });
  if (swept || entry?.purposes || loaded.children.some(({ model }) => model))
    throw new InputError("runTrial runs one trial on one model, so it takes no sweep and no other model. Use runStudy");
  return loaded;
}

export async function runInMemory(
  setup: Pick<TrialSetup, "run" | "cell" | "task" | "repeat" | "faults" | "offline">,
  serve: TrialSetup["serve"] = attemptOnce,
): Promise<TrialResult & { events: TraceEvent[] }> {
  const events: TraceEvent[] = [];
  const result = await executeTrial({
    ...setup,
    id: setup.task.id,
    serve,
    record: (event) => events.push(event),
  });
  // There is a result unless `serve` stopped the trial.
  return { ...(result as TrialResult), events: events.sort((a, b) => a.seq - b.seq) };
}

const attemptOnce: TrialSetup["serve"] = async (call) => {
  const result = await attempt(call);
  return result instanceof Error
    ? { status: "failed", kind: result.kind, message: result.message, failedAttempts: 1 }
    : result;
};

export function testModel(provider: TestProvider, price?: TrialOptions["price"]): Model {
  const sim = typeof provider === "string" ? (provider.slice(4) as keyof typeof simulatedModels) : undefined;
  const rates = price ?? (sim && simulatedModels[sim].price);
  return {
    label: sim ? `sim:${sim}` : "model",
    identity: "",
    price: rates ? { ...rates, cacheRead: rates.input, cacheWrite: rates.input, source: "test", date: "" } : null,
    simulated: sim !== undefined,
    timeoutSeconds: 600,
    maxTokens: (prompt) => Math.min(4096, prompt.maxTokens ?? Infinity),
    complete: async (request, deadline, oracle) =>
      sim && oracle ? simulate(sim, request, oracle) : (provider as Provider).complete(request, deadline),
  };
}
