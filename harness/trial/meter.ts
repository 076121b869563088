import { dollars } from "../budget/cost.ts";
import type { Usage } from "../contracts/provider.ts";
import { taskRoles } from "../contracts/task.ts";
import { totalTokens } from "../contracts/usage.ts";
import type { ModelEvent, TraceEvent } from "../store/events.ts";
import type { CellKey, Trial } from "../store/format.ts";
import { type Finding, verdictOf } from "./grade.ts";
import type { TrialRuntime } from "./runtime.ts";
import type { TrialSetup } from "./setup.ts";

const add = (a: number | null, b: number | null) => (a === null || b === null ? null : dollars(a + b));

/** A trial's figures, without the labels that place it in a run. */
export type TrialResult = Omit<Trial, keyof CellKey | "id" | "task" | "taskHash" | "cluster" | "critical" | "repeat">;

/** `trial` is undefined if no strategy ran. */
export function resultOf(
  { cell }: Pick<TrialSetup, "cell">,
  finding: Finding,
  trace: readonly TraceEvent[] = [],
  trial?: TrialRuntime,
): TrialResult {
  const calls = trial?.calls.answered.sort((a, b) => a.seq - b.seq) ?? [];
  const { modelCalls, reusedCalls, ...spending } = bill(calls, cell.model.label);
  const sharedCalls = calls.filter((call) => call.shared).length;
  const { outcome, ...verdict } = verdictOf(finding, trace);
  const result: TrialResult = {
    outcome,
    ...verdict,
    modelCalls,
    failedAttempts: trial?.calls.failedAttempts ?? 0,
    reusedCalls,
    sharedCalls: sharedCalls || undefined,
    cutOffCalls: calls.filter((call) => call.reply.stop === "length").length || undefined,
    toolCalls: trial?.used.tools ?? 0,
    ...(trial?.toolbox.tally ?? { wastedCalls: 0, repeatedCalls: 0, destructiveCalls: 0, faultsHit: [] }),
    ...spending,
    // With no price even a trial that made no call is unpriced, or it would be the only one with a cost.
    costUsd: cell.model.price || modelCalls ? spending.costUsd : null,
    latencyMs: calls.some((call) => call.batched)
      ? null
      : trial
        ? Math.min(trial.clock.now, trial.limits.seconds * 1000)
        : 0,
  };
  if (trial?.timedByWallClock) result.clock = "wall";
  return Object.assign(result, costsOfTask(trace));
}

/** What the task's own judge and simulated user cost, if they were called. */
export function costsOfTask(trace: readonly TraceEvent[]): Pick<Trial, "judgeUsd" | "userUsd"> {
  const costs: Pick<Trial, "judgeUsd" | "userUsd"> = {};
  for (const role of taskRoles) {
    const own = trace.flatMap((event) => (event.type === "model" && event.role === role ? [event.costUsd] : []));
    if (own.length > 0) costs[`${role}Usd`] = own.reduce(add, 0);
  }
  return costs;
}

/** A trial's bill. One call with no usage or no price makes the total unknown. */
function bill(
  calls: readonly ModelEvent[],
  model: string,
): Pick<Trial, "modelCalls" | "reusedCalls" | "usage" | "costUsd" | "purposes" | "reportedModel" | "anomalies"> {
  const usage: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, reasoning: 0 };
  const purposes = new Map<string, Trial["purposes"][string]>();
  const anomalies: Trial["anomalies"] = {};
  let costUsd: number | null = 0;
  for (const call of calls) {
    const used = call.reply.usage;
    for (const key of Object.keys(usage) as (keyof Usage)[]) usage[key] += used?.[key] ?? 0;
    for (const anomaly of call.reply.anomalies ?? []) anomalies[anomaly] = (anomalies[anomaly] ?? 0) + 1;
    costUsd = add(costUsd, call.costUsd);
    const sum = purposes.get(call.purpose) ?? { calls: 0, tokens: 0, costUsd: 0 };
    purposes.set(call.purpose, {
      calls: sum.calls + 1,
      tokens: used && sum.tokens !== null ? sum.tokens + totalTokens(used) : null,
      costUsd: add(sum.costUsd, call.costUsd),
    });
  }
  return {
    modelCalls: calls.length,
    reusedCalls: calls.filter((call) => call.reused).length,
    usage: calls.every((call) => call.reply.usage) ? usage : null,
    costUsd,
    purposes: Object.fromEntries(purposes),
    reportedModel: calls.find((call) => call.model === model)?.reply.model ?? null,
    ...(Object.keys(anomalies).length > 0 && { anomalies }),
  };
}
