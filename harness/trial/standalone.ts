import { recordable, serviceMsOf } from "../calls/completion.ts";
import { costOf } from "../calls/cost.ts";
import type { Provider } from "../contracts/provider.ts";
import type { Amounts } from "../contracts/runtime.ts";
import type { Strategy } from "../contracts/strategy.ts";
import type { Task } from "../contracts/task.ts";
import type { Model } from "../providers/model.ts";
import { simulate, simulatedModels } from "../providers/sim/simulate.ts";
import { messageOf } from "../pure/errors.ts";
import type { TraceEvent } from "../store/events.ts";
import { type Faults, noFaults } from "./faults.ts";
import { withDefaults } from "./limits.ts";
import { playTrial, type TrialResult } from "./play.ts";

/** What `runTrial` takes. */
export interface TrialOptions {
  strategy: Strategy;
  params?: Record<string, unknown>;
  task: Task;
  provider: Provider | `sim:${keyof typeof simulatedModels}`;
  /** Dollars a million tokens. */
  price?: { input: number; output: number };
  faults?: Faults;
  limits?: Partial<Amounts>;
  seed?: number;
  repeat?: number;
}

/** Runs one trial through the real runtime, in memory and with no retries: for testing a strategy or a suite. */
export async function runTrial(options: TrialOptions): Promise<TrialResult & { events: TraceEvent[] }> {
  const { strategy, task, provider, seed = 0, repeat = 0, faults = noFaults } = options;
  const sim = typeof provider === "string" ? (provider.slice(4) as keyof typeof simulatedModels) : undefined;
  const rates = options.price ?? (sim && simulatedModels[sim].price);
  const model: Model = {
    label: sim ? `sim:${sim}` : "model",
    identity: "",
    price: rates ? { ...rates, cacheRead: rates.input, cacheWrite: rates.input, source: "test", date: "" } : null,
    simulated: sim !== undefined,
    maxTokens: () => 4096,
    complete: async (request, deadline, insight) =>
      sim && insight ? simulate(sim, request, insight) : (provider as Provider).complete(request, deadline),
  };
  const events: TraceEvent[] = [];
  const result = await playTrial({
    id: task.id,
    cell: { strategy, params: strategy.params.parse(options.params ?? {}), model, purposes: new Map(), faults },
    task,
    repeat,
    seed,
    limits: withDefaults(options.limits),
    async serve({ request, insight }) {
      const started = performance.now();
      try {
        const deadline = { timeoutMs: 600_000, signal: AbortSignal.timeout(600_000) };
        const completion = await model.complete(request, deadline, insight);
        const reply = recordable(completion);
        const durationMs = serviceMsOf(completion) ?? Math.round(performance.now() - started);
        return { status: "answered", reply, durationMs, costUsd: costOf(reply.usage, model.price), failedAttempts: 0 };
      } catch (error) {
        return { status: "failed", message: messageOf(error), failedAttempts: 1 };
      }
    },
    recall: () => undefined,
    record: (event) => events.push(event),
  });
  // Only a run can be stopped, so there is always a result.
  return { ...(result as TrialResult), events: events.sort((a, b) => a.seq - b.seq) };
}
