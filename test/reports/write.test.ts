import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { readRun } from "../../harness/store/read.ts";
import { report, writeReport } from "../../reports/write.ts";
import { readJson, tempDir } from "../support/cli.ts";
import { makeRun, makeTrial, makeTrials, storeRun } from "../support/runs.ts";
import { control, hostileRun } from "./hostile.ts";

const readCsv = (dir, name) => parse(readFileSync(join(dir, name)), { columns: true });

async function written(run) {
  const dir = storeRun(run);
  await writeReport(readRun(dir));
  return dir;
}

test("without a report, only summary.json is added", async () => {
  const dir = storeRun(makeRun(makeTrials("10")));
  const summary = await writeReport(readRun(dir), { report: false });
  expect(readdirSync(dir).sort()).toEqual(["run.json", "summary.json", "trials.jsonl"]);
  expect(readJson(dir, "summary.json")).toEqual(summary);
});

test("without a report, the page and tables of an earlier state of the run do not stay", async () => {
  const dir = await written(makeRun(makeTrials("10")));
  await writeReport(readRun(dir), { report: false });
  expect(readdirSync(dir).sort()).toEqual(["run.json", "summary.json", "trials.jsonl"]);
});

test("summary.csv holds the unrounded figures of summary.json", async () => {
  const dir = await written(makeRun(makeTrials(["110", "1e1", "000"], (task) => ({ costUsd: 1e-7 * (task + 1) }))));
  const [cell] = readJson(dir, "summary.json").cells;
  const [row] = readCsv(dir, "summary.csv");
  expect([row.success, row.successLow, row.successHigh, row.costUsdMean, row.passHat2].map(Number)).toEqual([
    cell.success.mean,
    cell.success.low,
    cell.success.high,
    cell.costUsd.mean,
    cell.passHatK[2],
  ]);
  expect(row).toMatchObject({ trials: "9", errors: "1", wrong: "4", simulated: "false" });
});

test("trials.csv tells false and zero from unknown", async () => {
  const trials = [
    makeTrial({ task: "a", outcome: "wrong", costUsd: 0 }),
    makeTrial({ task: "b", outcome: "error", costUsd: null, usage: null }),
  ];
  expect(readCsv(await written(makeRun(trials)), "trials.csv")).toMatchObject([
    { success: "false", costUsd: "0", inputTokens: "100" },
    { success: "", costUsd: "", inputTokens: "" },
  ]);
});

test("a formula is disarmed, while a negative number, quotes and line breaks come back as they were", async () => {
  const plain = ["-6", "-1.5", 'a, "b"\r\nc'];
  const formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1"];
  const dir = await written(
    makeRun([...plain, ...formulas].map((answer, task) => makeTrial({ task: `${task}`, answer }))),
  );
  expect(readCsv(dir, "trials.csv").map((row) => row.answer)).toEqual([
    ...plain,
    ...formulas.map((text) => `'${text}`),
  ]);
});

test("both CSV files mark simulated rows, and hold no live formula or terminal escape", async () => {
  const dir = await written(hostileRun());
  for (const row of [...readCsv(dir, "trials.csv"), ...readCsv(dir, "summary.csv")]) {
    expect(row.simulated).toBe("true");
    expect(row.strategy).not.toMatch(/^=/);
    expect(Object.values(row).join().replaceAll("\r", "")).not.toMatch(control);
  }
});

test("trials.csv has one header, whether the run has no trials or thousands", async () => {
  for (const size of [0, 2500]) {
    const dir = await written(makeRun(makeTrials("1".repeat(size))));
    const lines = readFileSync(join(dir, "trials.csv"), "utf8").trimEnd().split("\n");
    expect([lines.length, lines[0].split(",", 2)]).toEqual([size + 1, ["strategy", "model"]]);
  }
});

test("several runs share one page, and their folders are left alone", async () => {
  const dirs = ["monday", "tuesday"].map((name) => storeRun(makeRun(makeTrials("10"), { name })));
  const { page } = await report(dirs, { out: join(tempDir(), "new", "both.html") });
  expect(readFileSync(page, "utf8")).toMatch(/<title>monday, tuesday/);
  for (const dir of dirs) expect(readdirSync(dir).sort()).toEqual(["run.json", "trials.jsonl"]);
});

test("a page is never written over a run's own files", async () => {
  const dir = storeRun(makeRun(makeTrials("10")));
  await expect(report([dir], { out: join(dir, "trials.jsonl") })).rejects.toThrow("must name an .html file");
  expect(readRun(dir).trials).toHaveLength(2);
});

test("a live model's rows count as simulated when a simulated model served one of its purposes", async () => {
  const run = makeRun(makeTrials("1"));
  run.manifest.models.push({ label: "sim:weak", name: "sim:weak", simulated: true, settings: {}, price: null });
  const dir = await written(run);
  for (const file of ["trials.csv", "summary.csv"]) expect(readCsv(dir, file)).toMatchObject([{ simulated: "true" }]);
});
