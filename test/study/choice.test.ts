import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compareRuns, formatComparison, regradeRun, replayRun, resumeRun, runStudy, scripted } from "../../index.ts";
import { tempDir } from "../support/cli.ts";

const CSV = "id,question,answer,topic,level,critical\na,A?,1,x,1,\nb,B?,2,x,2,true\nc,C?,1,y,2,\nd,D?,2,z,1,\n";
/** The model always answers 1, so it fails b and d, and every puzzle. */
function setUp() {
  const dir = tempDir({ "quiz.csv": CSV });
  const models = [{ name: "m", provider: scripted(() => "<answer>1</answer>") }];
  const study = {
    models,
    strategies: ["direct"],
    suites: [{ name: join(dir, "quiz.csv"), label: "quiz", tags: "topic,level" }],
  };
  const run = (more, options) => runStudy({ ...study, ...more }, { out: tempDir(), report: false, ...options });
  return { study, run };
}
const idsOf = ({ trials }) => trials.map(({ task }) => task).join("");

test.each([
  [{ tasks: ["d", "b"] }, "bd"],
  [{ tasks: ["d"], limit: 1 }, "d"],
  [{ tasks: { quiz: ["c"] } }, "c"],
  [{ where: { topic: ["x", "z"] } }, "abd"],
  [{ where: { topic: "x", level: 2 } }, "b"],
  [{ where: { level: 2 }, limit: 1 }, "b"],
  [{ where: { critical: true } }, "b"],
  [{ where: { topic: "x" }, tasks: ["a", "c"] }, "a"],
])("%j chooses %s", async (choice, ids) => {
  const result = await setUp().run(choice);
  expect([idsOf(result), result.manifest.status]).toEqual([ids, "complete"]);
});

test.each([
  [{ tasks: ["a", "bb"] }, 'unknown task "bb"'],
  [{ tasks: "quiz.csv" }, "under suites"],
  [{ tasks: { quz: ["a"] } }, 'Did you mean "quiz"'],
  [{ where: { topc: "x" } }, 'Did you mean "topic"'],
  [{ where: { topic: ["x", "w"] } }, '"w"'],
  [{ where: { topic: "y", level: 1 } }, "no task"],
])("%j is refused", async (choice, words) => {
  await expect(setUp().run(choice)).rejects.toThrow(words);
});

test("a suite with no chosen task has no cells", async () => {
  const { study, run } = setUp();
  const result = await run({ suites: [...study.suites, "word-problems"], tasks: ["a"] });
  expect(result.manifest.cells.map(({ suite }) => suite)).toEqual(["quiz"]);
});

test("the tasks that failed in a run are fixed in the plan, so resume, replay and regrade take the same", async () => {
  const { study, run } = setUp();
  const first = await run({});
  const again = await run({}, { failedIn: first.dir });
  expect([idsOf(again), again.manifest.study.tasks]).toEqual(["bd", { quiz: ["b", "d"] }]);
  writeFileSync(join(first.dir, "trials.jsonl"), "");
  const trials = join(again.dir, "trials.jsonl");
  writeFileSync(trials, `${readFileSync(trials, "utf8").split("\n")[0]}\n`);
  for (const command of [resumeRun, replayRun, regradeRun])
    expect(idsOf(await command(again.dir, { study, out: tempDir(), report: false }))).toBe("bd");
  await expect(run({}, { failedIn: (await run({ tasks: ["a"] })).dir })).rejects.toThrow("no task failed");
});

test("compare says that a run is partial, and lets it pass only when told to judge those tasks alone", async () => {
  const { run } = setUp();
  const whole = await run({});
  const [part, junit] = [await run({ where: { topic: "y" } }), join(tempDir(), "junit.xml")];
  const result = compareRuns(whole, part, { allowInconclusive: true, junit });
  expect(result).toMatchObject({ ok: false, partial: { new: "topic=y" } });
  expect(formatComparison(result)).toContain("partial");
  expect(readFileSync(junit, "utf8")).toContain('failures="1" errors="0" skipped="3"');
  expect(compareRuns(whole, part, { allowInconclusive: true, allowMissing: true }).ok).toBe(true);
  const isBiased = ({ warnings }) => warnings.some(({ text }) => text.includes("by chance"));
  expect([result, compareRuns(whole, await run({}, { failedIn: whole.dir }))].map(isBiased)).toEqual([false, true]);
});

test("chosen tasks that need no judge can be compared with a baseline that had one", async () => {
  const { run } = setUp();
  const dir = tempDir({ "t.csv": "id,question,answer,rubric\na,A?,1,\nb,B?,,Is kind\n" });
  const provider = scripted(() => '{"verdicts": [{"criterion": 1, "met": true}]}');
  const study = { suites: [join(dir, "t.csv")], purposes: { judge: { name: "j", provider } } };
  const runs = [await run(study), await run({ ...study, tasks: ["a"] })];
  const result = compareRuns(...runs, { allowInconclusive: true, allowMissing: true });
  expect(result.ok, formatComparison(result)).toBe(true);
});

test("a strategy with a suite runs on that one alone, also in a replay, and keeps its label", async () => {
  const { study, run } = setUp();
  const suites = [...study.suites, { name: "game24", limit: 1 }];
  const { dir, trials, manifest } = await run({ suites, strategies: ["direct", "cot:suite=game24"] });
  const suitesOfCot = (list) => list.filter(({ strategy }) => strategy === "cot").map(({ suite }) => suite);
  expect(suitesOfCot(trials)).toEqual(["game24"]);
  expect(manifest.cells.flatMap(({ notApplicable }) => notApplicable ?? [])).toEqual([
    expect.stringContaining("game24"),
  ]);
  expect(suitesOfCot((await replayRun(dir, { out: tempDir(), report: false })).trials)).toEqual(["game24"]);
  await expect(run({ strategies: ["cot:suite=quz"] })).rejects.toThrow('Did you mean "quiz"');
});
