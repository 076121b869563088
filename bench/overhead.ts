import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRun } from "../harness/store/read.ts";
import { quantile } from "../reports/statistics/sample.ts";
import { bare, type Cost, cli, freshRun, measure, median, row, scratch } from "./measure.ts";
import { withServer } from "./server.ts";

const ROUNDS = 3;

/** The arguments of a run of one-call tasks from a file. */
function oneCallTasks(tasks: number): string[] {
  const file = join(scratch, `tasks-${tasks}.jsonl`);
  const lines = Array.from({ length: tasks }, (_, n) =>
    JSON.stringify({ question: `Question ${n}: what is 2 + 2?`, answer: "4" }),
  );
  writeFileSync(file, lines.join("\n"));
  return [
    cli,
    "run",
    "--strategy",
    "direct",
    "--suite",
    file,
    "--concurrency",
    "64",
    "--max-cost",
    "100",
    "--no-report",
    "--out",
    freshRun(),
  ];
}

/** Ours and the bare loop in turn, so that a drift in the machine's speed hits both. */
async function sideBySide(calls: number, delayMs: number, rounds = ROUNDS) {
  const runs: Record<"ours" | "bare", (Cost & { latencies: number[] })[]> = { ours: [], bare: [] };
  await withServer({ delayMs }, async (env) => {
    for (let round = 0; round < rounds; round++) {
      const loop = await measure([bare, String(calls)], env);
      runs.bare.push({ ...loop, latencies: JSON.parse(loop.stdout) as number[] });
      const ours = await measure(oneCallTasks(calls), env);
      runs.ours.push({
        ...ours,
        latencies: readRun(join(scratch, "run")).trials.map((trial) => Number(trial.latencyMs)),
      });
    }
  });
  return (figure: (run: (typeof runs.ours)[number]) => number) => ({
    ours: median(runs.ours.map(figure)),
    bare: median(runs.bare.map(figure)),
  });
}

function ratio(what: string, { ours, bare }: { ours: number; bare: number }, most: number): void {
  row(what, `${ours.toFixed(2)} s, bare ${bare.toFixed(2)} s: ${(ours / bare).toFixed(2)} ×`, {
    text: `at most ${most} ×`,
    met: ours / bare <= most,
  });
}

// docs/performance.md says why the limits on CPU and wall time are no lower.
export async function cpu(): Promise<void> {
  const [small, large] = [await sideBySide(5000, 0), await sideBySide(50_000, 0, 1)];
  ratio(
    "CPU, 5,000 calls",
    small((run) => run.cpuS),
    1.4,
  );
  ratio(
    "CPU, 50,000 calls",
    large((run) => run.cpuS),
    1.3,
  );
  const [from, to] = [small((run) => run.peakMiB), large((run) => run.peakMiB)];
  const growth = to.ours / from.ours;
  row(
    "Peak memory, 5,000 → 50,000 calls",
    `${from.ours.toFixed(0)} → ${to.ours.toFixed(0)} MiB: ${growth.toFixed(2)} ×; bare ${from.bare.toFixed(0)} → ${to.bare.toFixed(0)}`,
    { text: "at most 1.6 ×", met: growth <= 1.6 },
  );
}

export async function wall(): Promise<void> {
  const of = await sideBySide(1000, 200, 5);
  ratio(
    "Wall, 1,000 calls of 200 ms",
    of((run) => run.wallS),
    1.25,
  );
  ratio(
    "CPU, 1,000 calls of 200 ms",
    of((run) => run.cpuS),
    1.65,
  );
  const at = (share: number) =>
    of((run) =>
      quantile(
        run.latencies.toSorted((a, b) => a - b),
        share,
      ),
    );
  const [p50, p95] = [at(0.5), at(0.95)];
  row(
    "Latency for a true 200 ms, p50 / p95",
    `${p50.ours.toFixed(0)} / ${p95.ours.toFixed(0)} ms, bare ${p50.bare.toFixed(0)} / ${p95.bare.toFixed(0)}`,
    { text: "210 / 240", met: p50.ours <= 210 && p95.ours <= 240 },
  );
}

export async function startup(): Promise<void> {
  const times: Record<"ours" | "bare", number[]> = { ours: [], bare: [] };
  for (let round = 0; round < 9; round++) {
    times.bare.push((await measure([bare, "0"], { ANTHROPIC_API_KEY: "bench" })).wallS);
    times.ours.push((await measure([cli, "--version"])).wallS);
  }
  ratio("--version, against loading the bare loop", { ours: median(times.ours), bare: median(times.bare) }, 0.5);
}

export async function throttled(): Promise<void> {
  const perSecond = 50;
  await withServer({ delayMs: 200, perSecond }, async (env, admitted) => {
    await measure(oneCallTasks(1000), env);
    // The full bucket at the start is a part of the allowance.
    const allowance = perSecond * (1 + (Number(admitted.at(-1)) - Number(admitted[0])) / 1000);
    const used = admitted.length / allowance;
    row("Allowance used, at 50 requests a second", `${(used * 100).toFixed(1)}%`, {
      text: "at least 85%",
      met: used >= 0.85,
    });
  });
}
