import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readManifest } from "../harness/store/read.ts";
import { percent, usd } from "../reports/format.ts";
import { cli, freshRun, measure, row, scratch } from "./measure.ts";

const models = ["sim:strong", "sim:weak"];

const budgets = {
  models,
  suites: ["word-problems"],
  strategies: [
    "cot",
    { name: "self-consistency", n: [3, 5, 9, 17] },
    { name: "tot", beam: [1, 2, 4] },
    { name: "self-refine", rounds: [1, 2, 3] },
  ],
};

const ablations = {
  models,
  suites: ["publish", "ledger"],
  strategies: [
    "react",
    ...["replans=0", "critic=false", "parallel=false", "retries=2"].map((change) => `plan-execute:${change}`),
  ],
  faults: [{ name: "flaky", rate: [0, 0.1, 0.2, 0.3, 0.4] }],
};

/** Sharing pays for each distinct request once, so the first three are set just above what those cost. */
const targets = [
  ...Object.entries({ "word-problems": 0.52, game24: 0.5 }).map(([suite, atMost]) => ({
    what: `Spend, a sweep of budgets on ${suite}`,
    study: { ...budgets, suites: [suite], limit: 100 },
    flags: [],
    atMost,
  })),
  { what: "Spend, ablations at five fault rates", study: { ...ablations, limit: 20 }, flags: [], atMost: 0.36 },
  {
    what: "Spend, 1,000 tasks, stopped within 5 points",
    study: { ...budgets, limit: 1000 },
    flags: ["--stop-early", "--within", "0.05"],
    atMost: 0.2,
  },
];

async function spendOf(study: object, flags: string[]): Promise<number> {
  const [file, dir] = [join(scratch, "spend.json"), freshRun()];
  writeFileSync(file, JSON.stringify(study));
  await measure([cli, "run", file, ...flags, "--concurrency", "64", "--no-report", "--out", dir]);
  const spent = readManifest(dir).spend?.usd;
  if (typeof spent !== "number") throw new Error(`${dir} does not say what it spent`);
  return spent;
}

/** What a study spends on the simulated models, against the same study run in full with `--no-share`. */
export async function spend(): Promise<void> {
  for (const { what, study, flags, atMost } of targets) {
    const [spent, full] = [await spendOf(study, flags), await spendOf(study, ["--no-share"])];
    row(what, `${usd(spent)} of ${usd(full)} (simulated): ${percent(spent / full)}`, {
      text: `at most ${percent(atMost)}`,
      met: spent / full <= atMost,
    });
  }
}
