import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Cost, cli, freshRun, measure, row } from "./measure.ts";

const SIZES = [10_000, 100_000];

/** Simulated models, so that the harness is all that is measured. */
const workloads = {
  "Tree search": ["--strategy", "tot:depth=2,beam=1,n=2", "--suite", "word-problems:difficulty=1"],
  ReAct: ["--strategy", "react", "--suite", "publish:difficulty=1", "--faults", "flaky:rate=0.1"],
};

/** Ten times the trials should cost no more than about ten times as much. */
export async function growth(): Promise<void> {
  const costs = new Map<string, Cost[]>();
  const record = async (what: string, args: string[]) =>
    costs.set(what, [...(costs.get(what) ?? []), await measure([cli, ...args])]);
  const pages: string[] = [];
  for (const size of SIZES) {
    let dir = "";
    for (const [name, flags] of Object.entries(workloads)) {
      dir = freshRun();
      await record(name, [
        "run",
        "--model",
        "sim:strong",
        ...flags,
        "--limit",
        String(size),
        "--concurrency",
        "64",
        "--no-report",
        "--out",
        dir,
      ]);
    }
    // As if killed with a tenth of its trials unrecorded: those are played again from the journal.
    const lines = readFileSync(join(dir, "trials.jsonl"), "utf8").split("\n");
    writeFileSync(join(dir, "trials.jsonl"), lines.slice(0, size * 0.9).join("\n"));
    await record("Resume", ["resume", dir, "--no-report"]);
    await record("Report", ["report", dir]);
    pages.push((statSync(join(dir, "report.html")).size / 1e6).toFixed(1));
  }
  for (const [what, [small, large]] of costs) {
    if (!small || !large) continue;
    const factor = large.cpuS / small.cpuS;
    row(
      `${what}, 10,000 → 100,000 trials`,
      `CPU ${small.cpuS.toFixed(1)} → ${large.cpuS.toFixed(1)} s: ${factor.toFixed(1)} ×; ${small.peakMiB.toFixed(0)} → ${large.peakMiB.toFixed(0)} MiB`,
      { text: "at most 11 ×", met: factor <= 11 },
    );
  }
  row("Page, 10,000 → 100,000 trials", `${pages.join(" → ")} MB`, { text: "under 15 MB", met: Number(pages[1]) < 15 });
}
