import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { Bench } from "tinybench";
import { quantile } from "../reports/statistics/sample.ts";

/** Inside node_modules, so that the bare loop finds the same SDK as the product. */
export const scratch = resolve("node_modules/.cache/stratbench-bench");
export const cli = resolve("dist/cli/main.js");
export const bare = join(scratch, "bare-loop.mjs");
const probe = join(scratch, "probe.cjs");
const usageFile = join(scratch, "usage.json");

export function prepare(): void {
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true });
  buildSync({ entryPoints: ["bench/bare-loop.ts"], outfile: bare, format: "esm" });
  const report = `require("fs").writeFileSync(${JSON.stringify(usageFile)}, JSON.stringify(process.resourceUsage()))`;
  writeFileSync(probe, `process.on("exit", () => ${report});`);
}

/** What one whole process took, start-up included. */
export interface Cost {
  wallS: number;
  cpuS: number;
  peakMiB: number;
  stdout: string;
}

export const median = (values: number[]): number =>
  quantile(
    values.toSorted((a, b) => a - b),
    0.5,
  );

/** Runs a Node program once, as a tinybench task. */
export async function measure(args: string[], env: Record<string, string> = {}): Promise<Cost> {
  let stdout = "";
  const options = { env: { ...process.env, ...env }, maxBuffer: 1 << 26 };
  const bench = new Bench({ iterations: 1, time: 0, warmup: false, throws: true }).add(
    "process",
    async () => {
      ({ stdout } = await promisify(execFile)(process.execPath, ["-r", probe, ...args], options));
    },
    { async: true },
  );
  const result = (await bench.run())[0]?.result;
  if (result?.state !== "completed") throw new Error(`${args.join(" ")} did not finish`);
  const usage = JSON.parse(readFileSync(usageFile, "utf8")) as NodeJS.ResourceUsage;
  const cpuS = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { wallS: result.latency.mean / 1000, cpuS, peakMiB: usage.maxRSS / 1024, stdout };
}

/** A folder for a run, emptied. */
export function freshRun(name = "run"): string {
  rmSync(join(scratch, name), { recursive: true, force: true });
  return join(scratch, name);
}

/** A line of the results: what was measured, the figures, and the target, if it has one. */
export function row(what: string, figures: string, target?: { text: string; met: boolean }): void {
  console.log(
    `${what.padEnd(44)}${figures.padEnd(48)}${target ? `${target.met ? "met" : "MISSED"}: ${target.text}` : ""}`,
  );
  if (target && !target.met) process.exitCode = 1;
}
