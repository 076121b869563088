import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readRun, regradeRun, replayRun, resumeRun, runStudy } from "../../index.ts";
import { readJson, readJsonl, root, tempDir } from "../support/cli.ts";
import { serve } from "../support/live.ts";
import { deskModel } from "./desk-model.ts";
import { doublingModel } from "./doubling-model.ts";

// Release 1 wrote this run. Never write it again: a test that fails here means that users' journals no longer match.
const fixture = join(root, "test/fixtures/format-1-plugin");
const storedTrials = readJsonl(fixture, "run/trials.jsonl");
const storedEvents = readJsonl(fixture, "run/events.jsonl");
const modelCalls = (events) => events.filter((event) => event.type === "model");
const callKeys = (events) =>
  modelCalls(events)
    .map(({ trial, key }) => `${trial} ${key}`)
    .sort();

/** A copy of the fixture as a kill would have left it: no trial finished, and only `events` in the journal. */
function killedAfter(events, from = fixture) {
  const dir = tempDir();
  cpSync(from, dir, { recursive: true });
  writeFileSync(join(dir, "run/trials.jsonl"), "");
  writeFileSync(join(dir, "run/events.jsonl"), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  return join(dir, "run");
}

test("a format-1 run of a plug-in replays to the same trials, under the same journal keys", async () => {
  const { dir, manifest, trials } = await replayRun(join(fixture, "run"), { out: tempDir(), report: false });
  expect(manifest.status).toBe("complete");
  expect(trials).toHaveLength(8);
  expect(trials).toMatchObject(storedTrials);
  expect(callKeys(readJsonl(dir, "events.jsonl"))).toEqual(callKeys(storedEvents));
});

test("it resumes from its journal without paying for any call again", async () => {
  const server = await serve(doublingModel);
  const { manifest, trials } = await resumeRun(killedAfter(storedEvents), { report: false });
  expect(server.requests).toEqual([]);
  expect(trials).toMatchObject(storedTrials);
  expect(manifest.spend).toEqual(readRun(join(fixture, "run")).manifest.spend);
});

test("cut off half-way, it pays for exactly the calls that its journal lacks", async () => {
  const server = await serve(doublingModel);
  const kept = storedEvents.slice(0, storedEvents.length / 2);
  const { dir, trials } = await resumeRun(killedAfter(kept), { report: false });
  expect(modelCalls(kept).length).toBeGreaterThan(0);
  expect(server.requests).toHaveLength(modelCalls(storedEvents).length - modelCalls(kept).length);
  expect(trials.map(({ id, outcome }) => [id, outcome])).toEqual(storedTrials.map(({ id, outcome }) => [id, outcome]));
  expect(callKeys(readJsonl(dir, "events.jsonl"))).toEqual(callKeys(storedEvents));
});

test("a new run reuses all of its replies", async () => {
  const server = await serve(doublingModel);
  const options = { out: tempDir(), report: false, reuse: [join(fixture, "run")] };
  const { trials } = await runStudy(join(fixture, "study.yaml"), options);
  expect(server.requests).toEqual([]);
  expect(trials.map((trial) => trial.reusedCalls)).toEqual(storedTrials.map((trial) => trial.modelCalls));
});

const example = join(root, "test/fixtures/release-1/smollm2/run");

test("a release-1 study of a real model no longer replays, since its strategies have changed, and says so", async () => {
  const { manifest } = await replayRun(example, { out: tempDir(), report: false });
  expect(manifest.status).not.toBe("complete");
  for (const name of ["react", "plan-execute", "tot"])
    expect(manifest.warnings.join("\n")).toContain(`version 1 of the strategy ${name}, which is now at version`);
  expect(manifest.warnings.join("\n")).toContain("--reuse");
});

test("it does not resume either, and the error names the version and --reuse", async () => {
  const dir = tempDir();
  cpSync(join(example, ".."), dir, { recursive: true });
  await expect(resumeRun(join(dir, "run"), { report: false })).rejects.toThrow(/version 1 of the strategy.*--reuse/);
});

test("it still regrades to the same outcomes, but for one right answer that its scorer could not read", async () => {
  const { trials } = await regradeRun(example, { out: tempDir(), report: false });
  const outcomes = (list) =>
    Object.fromEntries(list.map((it) => [`${it.strategy} ${it.faults} ${it.task}`, it.outcome]));
  expect(outcomes(trials)).toEqual({
    ...outcomes(readJsonl(example, "trials.jsonl")),
    "plan-and-solve flaky:rate=0.3 word-problems-d1-s0-10": "correct",
  });
});

test.each(["run", "repair"])("the real study's %s replays identically", async (name) => {
  const stored = join(root, "examples/smollm3", name);
  const { dir, manifest } = await replayRun(stored, { out: tempDir(), report: false });
  expect(manifest.status).toBe("complete");
  expect(readJsonl(dir, "trials.jsonl")).toEqual(readJsonl(stored, "trials.jsonl"));
  expect(callKeys(readJsonl(dir, "events.jsonl"))).toEqual(callKeys(readJsonl(stored, "events.jsonl")));
});

/** Replays a copy of the run of format 2 that has only some of its trials, and only their strategies. */
async function replayFormat2(keep) {
  const stored = join(tempDir(), "run");
  cpSync(join(root, "test/fixtures/format-2"), join(stored, ".."), { recursive: true });
  const trials = readJsonl(stored, "trials.jsonl").filter(keep);
  const plan = readJson(stored, "run.json");
  const hasTrials = ({ label, strategy = label }) => trials.some((trial) => trial.strategy === strategy);
  plan.study.strategies = plan.study.strategies.filter(hasTrials);
  Object.assign(plan, { strategies: plan.strategies.filter(hasTrials), cells: plan.cells.filter(hasTrials) });
  writeFileSync(join(stored, "run.json"), JSON.stringify(plan));
  writeFileSync(join(stored, "trials.jsonl"), trials.map((trial) => `${JSON.stringify(trial)}\n`).join(""));
  const events = readJsonl(stored, "events.jsonl").filter((event) => trials.some(({ id }) => id === event.trial));
  return { stored: { trials, events }, ...(await replayRun(stored, { out: tempDir(), report: false })) };
}

test("in a run of format 2, the strategies that have not changed since replay to the same trials", async () => {
  const { stored, dir, manifest } = await replayFormat2(({ strategy }) => strategy !== "plan-execute");
  expect(manifest.status).toBe("complete");
  // The run is older than the count of cut-off calls, than criteria, and than reasons that name a limit.
  const asStored = ({ cutOffCalls, criteria, reason, ...trial }) => ({
    ...trial,
    reason: reason?.replace(/^held back by [^;]+(; |$)/, "") || null,
  });
  expect(readJsonl(dir, "trials.jsonl").map(asStored)).toEqual(stored.trials);
  expect(callKeys(readJsonl(dir, "events.jsonl"))).toEqual(callKeys(stored.events));
});

test.each([
  ["version 2 of the strategy plan-execute", () => true],
  ["message_user", ({ task }) => task === "lamp"],
])("the rest of it does not replay, and names the cause: %s", async (cause, keep) => {
  expect((await replayFormat2(keep)).manifest.stopped).toContain(cause);
});

// Release 2 wrote this run. Never write it again either.
const paid = join(root, "test/fixtures/format-2-paid");
const paidTrials = readJsonl(paid, "run/trials.jsonl");

test("a format-2 run of paid models replays to the same trials", async () => {
  const { manifest, trials } = await replayRun(join(paid, "run"), { out: tempDir(), report: false });
  expect(manifest.status).toBe("complete");
  expect(trials).toMatchObject(paidTrials);
});

test("it resumes with the token caps that it ran with, and pays only for what its journal lacks", async () => {
  const server = await serve(deskModel);
  const events = readJsonl(paid, "run/events.jsonl");
  const lost = events.findLast((event) => event.model === "openai:openai/gpt-5" && !event.shared && !event.tools);
  const kept = events.filter((event) => event.key !== lost.key);
  const { trials } = await resumeRun(killedAfter(kept, paid), { report: false });
  expect(server.requests.map(({ body }) => body.max_completion_tokens)).toEqual([4096]);
  expect(trials.map(({ id, outcome }) => [id, outcome])).toEqual(paidTrials.map(({ id, outcome }) => [id, outcome]));
});

test("a resume grades its finished trials again from the journal, so that no cell mixes its grader with today's", async () => {
  const server = await serve(deskModel);
  const dir = tempDir();
  cpSync(paid, dir, { recursive: true });
  const misgraded = { ...paidTrials[0], outcome: "wrong", success: false };
  writeFileSync(join(dir, "run/trials.jsonl"), `${JSON.stringify(misgraded)}\n`);
  const { trials } = await resumeRun(join(dir, "run"), { report: false });
  expect([trials[0].outcome, server.requests]).toEqual(["correct", []]);
});

test("a new run reuses all of its replies, the judge's too", async () => {
  const server = await serve(deskModel);
  const options = { out: tempDir(), report: false, reuse: [join(paid, "run")] };
  const { trials } = await runStudy(join(paid, "study.yaml"), options);
  expect(server.requests).toEqual([]);
  expect(trials.map(({ outcome }) => outcome)).toEqual(paidTrials.map(({ outcome }) => outcome));
});

test("it regrades to the same outcomes with no call", async () => {
  const server = await serve(deskModel);
  const { trials } = await regradeRun(join(paid, "run"), { out: tempDir(), report: false });
  expect(server.requests).toEqual([]);
  expect(trials).toMatchObject(paidTrials);
});
