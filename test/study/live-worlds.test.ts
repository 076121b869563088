import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import {
  builtIn,
  compareRuns,
  defineStrategy,
  defineSuite,
  defineTool,
  forecastStudy,
  ProviderError,
  regradeRun,
  replayRun,
  resumeRun,
  runTrial,
  scripted,
} from "../../index.ts";
import { readJsonl, tempDir } from "../support/cli.ts";
import { run, saySuite } from "../support/live.ts";

const elsewhere = (study) => ({ study, out: tempDir(), report: false });
const price = { input: 1, output: 10 };
const own = (name, script) => ({ name, provider: scripted(script), price });
const input = { type: "object", properties: { amount: { type: "number" } }, required: ["amount"] };

/** Refunds once, and replies with what the model makes of the result. */
const refunder = defineStrategy({
  name: "refunder",
  solve: async ({ ask, call }) => ask("answer", (await call("refund", { amount: 5 })).text),
});
const echo = () => own("echo", ({ messages }) => `Done: ${messages[0].text}`);

function shop(tasks, more = () => ({})) {
  const counts = { refunds: 0, states: 0, open: 0, peak: 0 };
  const open = async (context) => {
    counts.peak = Math.max(counts.peak, ++counts.open);
    const ids = [];
    const refund = async () => {
      counts.refunds++;
      await sleep(2);
      return { id: ids[ids.push(randomUUID()) - 1] };
    };
    return {
      goal: "Refund me.",
      live: true,
      answer: "text",
      tools: [defineTool({ name: "refund", description: "", input, effect: "write", run: refund })],
      state() {
        counts.states++;
        return ids;
      },
      close: async () => counts.open--,
      grade: (answer, { state, calls }) => answer.includes(state[0]) && calls[0].result.value?.id === state[0],
      ...more(context),
    };
  };
  const suite = defineSuite({
    name: "shop",
    tasks: () => Array.from({ length: tasks }, (_, n) => ({ id: `t${n}`, open })),
  });
  return { counts, study: { models: [echo()], strategies: [refunder], suites: [suite] } };
}

describe("a live world", () => {
  test("has its tools run by a run, and never by a dry run, a replay or a regrade", async () => {
    const { counts, study: plain } = shop(8);
    const study = { ...plain, faults: ["none", "lost-ack:rate=0.5"], concurrency: 3 };
    expect((await forecastStudy(study)).warnings.join()).toContain(
      "shop has no solver, so its call counts are a guess",
    );
    expect(counts).toMatchObject({ refunds: 0, states: 0 });
    const { dir, trials } = await run(study);
    expect(new Set(trials.map(({ success, faultsHit }) => `${success} ${faultsHit}`))).toEqual(
      new Set(["true ", "false lost-ack"]),
    );
    expect((await replayRun(dir, elsewhere(study))).trials).toEqual(trials);
    expect((await regradeRun(dir, elsewhere(study))).trials).toEqual(trials);
    expect(counts).toEqual({ refunds: 16, states: 16, open: 0, peak: 3 });
  });

  test("starts a trial that had written again only when asked, and never one that only lacks its line", async () => {
    const { counts, study } = shop(2);
    let calls = 0;
    study.models = [
      own("echo", ({ messages }) => (++calls === 2 ? new ProviderError("fatal", "down") : messages[0].text)),
    ];
    const { dir } = await run({ ...study, concurrency: 1 });
    writeFileSync(join(dir, "trials.jsonl"), "");
    for (let time = 0; time < 2; time++) {
      const { trials, manifest } = await resumeRun(dir, { study, report: false });
      expect([trials.map(({ success }) => success), counts.refunds]).toEqual([[true, null], 2]);
      expect(manifest.stopped).toContain("--redo-writes");
    }
    const { trials } = await resumeRun(dir, { study, report: false, redoWrites: true });
    expect([trials.map(({ success }) => success), counts.refunds, counts.open]).toEqual([[true, true], 3, 0]);
    expect((await replayRun(dir, elsewhere(study))).trials).toEqual(trials);
  });

  test("takes a trial that was killed in the middle of a write as one that had written", async () => {
    const { counts, study } = shop(1);
    const { dir } = await run(study);
    writeFileSync(join(dir, "trials.jsonl"), "");
    writeFileSync(join(dir, "events.jsonl"), `${JSON.stringify(readJsonl(dir, "events.jsonl")[0])}\n`);
    expect([(await resumeRun(dir, { study, report: false })).trials[0].outcome, counts.refunds]).toEqual(["error", 1]);
  });

  test("lets its open trials finish when the run is interrupted, so that a resume repeats no write", async () => {
    const { counts, study } = shop(12);
    const controller = new AbortController();
    const interrupting = async ({ messages }) => {
      controller.abort();
      return sleep(5, messages[0].text);
    };
    const twice = defineStrategy({
      name: "twice",
      solve: async (runtime) => runtime.ask("answer", (await refunder.solve(runtime)).text),
    });
    Object.assign(study, { models: [own("echo", interrupting)], strategies: [twice] });
    const { dir, trials, manifest } = await run(study, { signal: controller.signal });
    expect([trials.length, counts.refunds, manifest.stopped]).toEqual([8, 8, "interrupted"]);
    expect([(await resumeRun(dir, { study, report: false })).summary.cells[0].successes, counts.refunds]).toEqual([
      12, 12,
    ]);
  });

  test("is not written to by a simulated model, or by a child strategy on one", async () => {
    const { counts, study } = shop(2);
    const parent = { name: "parent", solve: builtIn("react") };
    const { trials } = await run({ ...study, models: ["sim:strong"], strategies: [refunder, "react", parent] });
    expect([trials[0].toolCalls, counts.refunds]).toEqual([1, 0]);
  });

  test.each([
    ["the wait tool", ({ call }) => call("wait", { seconds: 0.25 })],
    ["the runtime", ({ wait }) => wait(250)],
  ])("really waits for %s, so that a rate limit can pass", async (_, pause) => {
    let limitedUntil;
    const limited = () => {
      limitedUntil ??= performance.now() + 200;
      if (performance.now() < limitedUntil) throw new Error("429");
      return "done";
    };
    const tools = [defineTool({ name: "refund", description: "", input, effect: "write", run: limited })];
    const { study } = shop(1, () => ({ tools, grade: (answer) => answer === "done" }));
    async function solve(runtime) {
      await runtime.call("refund", { amount: 5 });
      await pause(runtime);
      return (await runtime.call("refund", { amount: 5 })).text;
    }
    expect((await run({ ...study, strategies: [{ name: "patient", solve }] })).trials[0].outcome).toBe("correct");
  });

  test.each([
    ["limit", { trialLimit: { tools: 0 } }],
    ["crashed", { strategies: [{ name: "broken", solve: () => Promise.reject(new Error("no")) }] }],
    ["error", { models: [own("down", [new Error("no")])] }],
  ])("is closed after the outcome %s", async (outcome, more) => {
    const { counts, study } = shop(1);
    expect((await run({ ...study, ...more })).trials[0].outcome).toBe(outcome);
    expect(counts.open).toBe(0);
  });

  test("has its tool's signal aborted when the run stops, and that is not the tool's result", async () => {
    const controller = new AbortController();
    const hang = (_, { signal }) => {
      setImmediate(() => controller.abort());
      return sleep(60_000, "late", { signal });
    };
    const tools = [defineTool({ name: "refund", description: "", input, effect: "read", run: hang })];
    const { counts, study } = shop(1, () => ({ tools }));
    const { dir, trials } = await run(study, { signal: controller.signal });
    expect([trials, readJsonl(dir, "events.jsonl"), counts.open]).toEqual([[], [], 0]);
  });
});

test.each([
  ["synchronously", (write) => write],
  ["by returning a promise", (write) => () => sleep(1).then(write)],
])("a world whose tool writes %s is refused until it says whether it is live", async (_, wrap) => {
  let writes = 0;
  const tools = [defineTool({ name: "refund", description: "", input, effect: "write", run: wrap(() => ++writes) })];
  const { study } = shop(3, () => ({ live: undefined, tools }));
  await expect(forecastStudy(study)).rejects.toThrow("live: true");
  await expect(run(study)).rejects.toThrow("live: false");
  expect(writes).toBe(0);
});

test("a dry run does not run the tools of a world that only reads and does not say whether it is live", async () => {
  let reads = 0;
  const tools = [defineTool({ name: "refund", description: "", input, effect: "read", run: () => ++reads })];
  await forecastStudy(shop(3, () => ({ live: undefined, tools })).study);
  expect(reads).toBe(0);
});

test("a JSON Schema checks a tool's input, and the cut of a result leaves its value whole", async () => {
  const tools = [
    defineTool({ name: "big", description: "", input, effect: "read", run: () => ({ text: "x".repeat(500) }) }),
  ];
  const results = [];
  const solve = async ({ call }) =>
    String(results.push(await call("big", { amount: "5" }), await call("big", { amount: 5 })));
  const { trials } = await run({
    models: ["sim:weak"],
    strategies: [{ name: "s", solve }],
    suites: [saySuite(1, () => ({ tools }))],
    toolResultLimit: 200,
  });
  expect(results[0]).toMatchObject({ ok: false, text: expect.stringContaining("amount") });
  expect(trials[0].reason).toContain("toolResultLimit=200");
  expect([results[1].text.length < 250, results[1].value.text.length]).toEqual([true, 500]);
});

test("a failure names the limit that cut what a program printed", async () => {
  const solve = async ({ runCode }) => (await runCode('console.log("x".repeat(500))')).text;
  const study = { models: ["sim:weak"], strategies: [{ name: "s", solve }], suites: [saySuite(1)] };
  expect((await run({ ...study, toolResultLimit: 200 })).trials[0].reason).toContain("toolResultLimit=200");
});

test("a text answer is the whole reply without its reasoning, asks for no tag, and is graded even if empty", async () => {
  const seen = [];
  const task = { id: "t", open: () => ({ goal: "Help.", answer: "text", grade: (answer) => seen.push(answer) > 0 }) };
  const provider = scripted(["<think>Hm.</think>Done. Anything else?", ""]);
  for (let n = 0; n < 2; n++) await runTrial({ strategy: "direct", task, provider });
  expect(seen).toEqual(["Done. Anything else?", ""]);
  expect(provider.requests[0].messages[0].text).not.toContain("<answer>");
});

describe("a task's own model calls", () => {
  const conversation = ({ ask }) => ({
    live: false,
    state: undefined,
    tools: [
      defineTool({
        name: "refund",
        description: "",
        input,
        effect: "read",
        run: async () => (await ask("user", "Hi")).text,
      }),
    ],
    async grade(answer, { ask }) {
      const { text } = await ask("judge", answer);
      if (text === "?") throw new Error("unreadable");
      return text === "yes";
    },
  });
  const judged = (judge, tasks = 2) => {
    const user = own("user", () => sleep(150, "Hello"));
    return { ...shop(tasks, conversation).study, purposes: { judge: own("judge", judge), user } };
  };

  test("are in the run's spend, and in none of the strategy's cost, calls, limits or latency", async () => {
    const study = { ...judged(() => "yes"), trialLimit: { calls: 1, seconds: 1.1 } };
    const { dir, trials, manifest } = await run(study);
    expect(trials[0]).toMatchObject({
      success: true,
      modelCalls: 1,
      costUsd: 0.0003,
      judgeUsd: 0.0003,
      userUsd: 0.0003,
    });
    expect(Object.keys(trials[0].purposes)).toEqual(["answer"]);
    expect([manifest.spend.usd, manifest.judge]).toEqual([0.0018, "judge"]);
    expect((await replayRun(dir, elsewhere(study))).trials).toEqual(trials);
    expect(study.purposes.judge.provider.requests).toHaveLength(2);
  });

  test("are under the cap, and a resume pays for none twice", async () => {
    const study = judged(() => "yes", 3);
    study.purposes.judge.price = { input: 1, output: 100 };
    const { dir, manifest } = await run({ ...study, maxCost: 0.1 });
    expect([manifest.status, study.purposes.judge.provider.requests]).toEqual(["incomplete", []]);
    expect((await resumeRun(dir, { study, maxCost: 5, report: false })).summary.cells[0].successes).toBe(3);
    expect([study.models[0], study.purposes.user].map(({ provider }) => provider.requests.length)).toEqual([3, 3]);
  });

  test("are made afresh on resume after a verdict that could not be read", async () => {
    const study = judged(["?", "yes"], 1);
    const { dir, trials } = await run(study);
    expect(trials[0].outcome).toBe("error");
    const resumed = await resumeRun(dir, { study, report: false });
    expect([resumed.trials[0].outcome, study.models[0].provider.requests.length]).toEqual(["correct", 1]);
    expect((await replayRun(dir, elsewhere(study))).trials).toEqual(resumed.trials);
  });

  test("are all that a regrade pays for, and only with another judge, with which it is compared", async () => {
    const study = judged(() => "yes", 4);
    const { dir } = await run(study);
    expect((await regradeRun(dir, elsewhere(study))).manifest.spend.usd).toBe(0);
    const judge = own("stricter", ["no", "yes", "yes", "yes"]);
    const { agreement, changes, manifest } = await regradeRun(dir, { ...elsewhere(study), judge });
    expect(agreement).toMatchObject({ judges: ["judge", "stricter"], trials: 4, agreed: 3 });
    expect([changes.length, manifest.spend.usd, manifest.judge]).toEqual([1, 0.0012, "stricter"]);
  });

  test("need a model that the study names", async () => {
    const { purposes, ...study } = judged([]);
    const { manifest } = await run({ ...study, purposes: { user: purposes.user } });
    expect(manifest.stopped).toContain("Give --judge MODEL");
    const declared = defineSuite({
      name: "d",
      tasks: () => [...saySuite(1).tasks()].map((task) => ({ ...task, uses: ["judge"] })),
    });
    await expect(run({ ...study, suites: [declared] })).rejects.toThrow("Give --judge MODEL");
    await expect(run({ ...study, purposes: { judge: "sim:strong" } })).rejects.toThrow("a simulated judge");
  });
});

describe("a system prompt", () => {
  test("reaches a plug-in's calls as text or from a file, and a list sweeps it over the same tasks", async () => {
    const file = join(tempDir({ "terse.md": "\ufeffBe terse.\r\n" }), "terse.md");
    const model = own("m", () => "0");
    const solve = ({ ask }) => ask("answer", { system: "Mine.", messages: [{ role: "user", text: "?" }] });
    const strategies = [{ name: defineStrategy({ name: "mine", solve }), system: [file, "Be kind."] }];
    const { trials, summary } = await run({ models: [model], strategies, concurrency: 1 });
    expect(model.provider.requests.map(({ system }) => system)).toEqual(["Be terse.\n\nMine.", "Be kind.\n\nMine."]);
    expect(trials.map(({ strategy }) => strategy)).toEqual(["mine:system=terse.md", "mine:system=Be kind."]);
    expect(summary.differences[0].tasks).toBe(1);
  });

  test("that is edited leaves the runs comparable, and is listed as changed", async () => {
    const under = (system) =>
      run({ models: [own("m", () => "0")], strategies: [{ name: "cot", system }], suites: [saySuite(3)] });
    const { comparisons, changes } = compareRuns(await under("Be terse."), await under("Be kind."));
    expect(comparisons).toHaveLength(1);
    expect(changes.join()).toMatch(/system.*Be terse.*Be kind/);
  });

  test("in a file that is missing is refused", async () => {
    await expect(run({ strategies: ["cot:system=prompts/tpyo.md"] })).rejects.toThrow("prompts/tpyo.md: no such file");
  });
});
