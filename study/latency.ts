import { EventEmitter, once } from "node:events";
import { InputError } from "../harness/pure/errors.ts";
import type { Driver } from "../harness/run/execute.ts";
import type { Cell, Slot } from "../harness/run/matrix.ts";
import type { CellKey } from "../harness/store/format.ts";
import type { Study } from "./config/schema.ts";
import { prepare } from "./prepare.ts";
import { type RunOptions, type RunResult, startRun } from "./run.ts";

/**
 * Runs a study one trial at a time, for latency free of load, and stores a normal run.
 * A cell that lacks a trial, or has one in error, has no timing.
 */
export async function measureLatency(
  study: Study | string,
  options: Omit<RunOptions, "shard" | "reuse"> = {},
): Promise<RunResult & { timings: Timing[] }> {
  const loaded = await prepare(study, { ...options, overrides: { ...options.overrides, share: false } });
  if (loaded.plan.batch || loaded.plan.stopEarly)
    throw new InputError("latency makes exactly the trials that it announces, one by one: drop batch and stopEarly");
  const { driver, timings } = oneAtATime();
  return { ...(await startRun(loaded, options, { origin: "latency", driver })), timings };
}

/** A cell's latency in milliseconds, as tinybench sums it up. */
interface Timing extends CellKey {
  samples: number;
  mean: number;
  min: number;
  p50: number;
  max: number;
}

/**
 * Runs trials singly, in the matrix's interleaved order. Each cell is a tinybench task with exactly as many iterations
 * as it has trials; an iteration waits for its cell's turn, and reports the trial clock's time in place of its own.
 */
export function oneAtATime(): { driver: Driver; timings: Timing[] } {
  const timings: Timing[] = [];
  const driver: Driver = async (queue, runSlot, remaining) => {
    const { Bench } = await import("tinybench");
    const turns = new EventEmitter().setMaxListeners(0);
    let next = await queue.next();

    async function iteration(cell: Cell): Promise<number | null> {
      while (!next.done && next.value.cell !== cell) await once(turns, "turn");
      if (next.done) throw new Error("the run stopped");
      const trial = await runSlot(next.value as Slot);
      next = await queue.next();
      turns.emit("turn");
      return trial?.success === null ? null : (trial?.latencyMs ?? null);
    }

    async function measure([cell, iterations]: [Cell, number]): Promise<Timing[]> {
      let failed = false;
      const bench = new Bench({ iterations, time: 0, warmup: false }).add(
        "trial",
        async () => {
          const latencyMs = await iteration(cell);
          failed ||= latencyMs === null;
          return { overriddenDuration: latencyMs ?? 0 };
        },
        // Or tinybench calls the function once more, to see what kind it is.
        { async: true },
      );
      const result = (await bench.run())[0]?.result;
      if (failed || result?.state !== "completed") return [];
      const { samplesCount, mean, min, p50, max } = result.latency;
      return [{ ...cell.key, samples: samplesCount, mean, min, p50, max }];
    }

    timings.push(...(await Promise.all([...remaining].filter(([, trials]) => trials > 0).map(measure))).flat());
  };
  return { driver, timings };
}
