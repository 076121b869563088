/** What a strategy does besides asking a model: it calls tools, runs code and waits. */
import { sleep } from "../cancellation.ts";
import type { ToolResult } from "../contracts/tool.ts";
import type { Json } from "../pure/json.ts";
import { truncate } from "../pure/text.ts";
import { copy } from "./prompt.ts";
import { neverSettles, type TrialRuntime } from "./runtime.ts";
import { gradedCall } from "./toolbox.ts";

export function callTool(trial: TrialRuntime, name: string, given: unknown, span?: string): Promise<ToolResult> {
  const [tool, input] = [String(name), copy(given ?? {}) as Json];
  const { state, world, taskCalls } = trial;
  const { setup } = state;
  if (setup.signal?.aborted) state.close({ outcome: "stopped" });
  if (!trial.open || !trial.admit("tools")) return neverSettles();
  const remember = trial.keepsTurns ? trial.conversation.toolCalled(tool, input) : undefined;
  return trial.operate(span, async (head) => {
    const use = await trial.toolbox.use(tool, input, head.at);
    if (!use) return void state.close({ outcome: "stopped" });
    if (use.waits && !(await reallyWait(trial, use.durationMs))) return undefined;
    const { result, fault, key, output } = use;
    // A live tool that really ran has a duration of its own.
    const recorded = key && (!world.live || setup.offline) ? setup.recordedDuration?.(key) : undefined;
    const durationMs = recorded ?? use.durationMs;
    const { ok, text } = result;
    // If a call of the task's own failed, the tool's result is only that failure, and a replay must meet it again.
    const { closure } = state;
    const failed = taskCalls.failed && closure?.outcome === "error" ? { taskError: closure.reason } : output;
    if (closure?.outcome === "stopped" && taskCalls.failed) return undefined;
    const kept = world.live ? failed : undefined;
    state.record({ type: "tool", ...head, key, tool, input, ok, text, durationMs, fault, output: kept });
    if (output && "timedOut" in output) return void trial.trip("seconds");
    if (output && "taskError" in output) return void state.close({ outcome: "error", reason: output.taskError });
    const graded = gradedCall(tool, input, use);
    trial.toolCalls[head.seq] = graded;
    if (use.cut) noteCut(trial, tool, span);
    return [
      durationMs,
      () => {
        remember?.(result);
        if (graded.tookEffect && trial.tools.some(({ name, ends }) => ends && name === tool)) {
          trial.endedBy = tool;
          trial.halt();
        }
        state.observations.push({ tool, input, result });
        return copy(result);
      },
    ];
  });
}

export function runCode(trial: TrialRuntime, code: string, span?: string): Promise<ToolResult> {
  if (!trial.admit("tools")) return neverSettles();
  return trial.operate(span, async (head) => {
    const { runJavaScript } = await import("../sandbox/sandbox.ts");
    const { ok, durationMs, text: printed } = await runJavaScript(code);
    const [tool, text] = ["run_javascript", truncate(printed, trial.state.setup.run.toolResultLimit)];
    trial.state.record({ type: "tool", ...head, tool, input: { code }, ok, text, durationMs, sandbox: true });
    if (text !== printed) noteCut(trial, tool, span);
    return [durationMs, (): ToolResult => (ok ? { ok, text, value: printed } : { ok, text })];
  });
}

function noteCut(trial: TrialRuntime, tool: string, span?: string): void {
  const limit = `toolResultLimit=${trial.state.setup.run.toolResultLimit}`;
  trial.note({ kind: "text", text: `The result of ${tool} was cut short.`, limit }, span);
}

export function wait(trial: TrialRuntime, durationMs: number, span?: string): Promise<void> {
  if (!Number.isFinite(durationMs) || durationMs < 0)
    throw new RangeError(`wait takes milliseconds, 0 or more; got ${durationMs}`);
  if (!trial.admitFree()) return neverSettles();
  return trial.operate(span, async (head) => {
    if (!(await reallyWait(trial, durationMs))) return undefined;
    trial.state.record({ type: "wait", ...head, durationMs });
    return [durationMs, () => {}];
  });
}

/** A live world's services know nothing of the trial clock, so there a wait takes real time. False if it was cut short. */
async function reallyWait(trial: TrialRuntime, ms: number): Promise<boolean> {
  const { offline, cell, signal, realTime } = trial.state.setup;
  if (realTime) return trial.open && sleep(ms, trial.halted);
  const passesLimit = trial.clock.now + ms > trial.limits.seconds * 1000;
  if (!trial.world.live || offline || cell.model.simulated || passesLimit || (await sleep(ms, signal))) return true;
  trial.state.close({ outcome: "stopped" });
  return false;
}
