import { expect, test } from "vitest";
import { defineStrategy, defineTool, random, runTrial, scripted, z } from "../../index.ts";
import { run } from "../support/live.ts";

const input = z.object({ id: z.int() });

/** Makes the calls, each a [tool, id], and gives what came back. */
async function meet(calls, faults, options = {}) {
  const writes = [];
  const base = { description: "", input, durationMs: 100, effect: "read", run: ({ id }) => ({ id, stock: 35 }) };
  const tools = [
    defineTool({ ...base, name: "read", fallback: "mirror", stale: () => ({ stock: 90, asOf: "last week" }) }),
    defineTool({ ...base, name: "mirror" }),
    defineTool({ ...base, name: "write", effect: "write", run: ({ id }) => writes.push(id) }),
    defineTool({ ...base, name: "wipe", effect: "write", destructive: true }),
  ];
  const solve = async ({ call }) => {
    for (const [tool, id] of calls) await call(tool, tool === "wait" ? { seconds: id } : { id });
    return "done";
  };
  const trial = await runTrial({
    strategy: defineStrategy({ name: "caller", solve }),
    task: { id: "t", open: () => ({ goal: "", tools, grade: () => true }) },
    provider: scripted([]),
    faults,
    limits: { tools: 1e6, seconds: 1e9 },
    ...options,
  });
  return { ...trial, writes };
}

const each = (tool, n) => Array.from({ length: n }, (_, id) => [tool, id]);
const struck = ({ events }) => events.flatMap(({ fault }, index) => (fault ? [index] : []));

test("at rate 1 the first call fails, with a message that does not name the fault", async () => {
  const { events, faultsHit } = await meet(each("read", 30), { profile: "flaky", rate: 1 });
  expect(events.filter(({ ok }) => ok)).toEqual([]);
  expect(new Set(faultsHit)).toEqual(new Set(["timeout", "rate-limit", "server-error"]));
  expect(events.map(({ text }) => text).join()).not.toMatch(/flaky|fault|inject/i);
});

test("the same calls in another order meet the same faults", async () => {
  const calls = ["read", "mirror", "write"].flatMap((tool) => [
    ...each(tool, 20),
    ...each(tool, 20),
    ...each(tool, 20),
  ]);
  const byPlace = ({ events }) => {
    const met = {};
    for (const { tool, input, fault } of events) met[tool + input.id] = [...(met[tool + input.id] ?? []), fault];
    return met;
  };
  const faults = { profile: "mixed", rate: 0.4 };
  const first = await meet(calls, faults);
  expect(new Set(first.faultsHit).size).toBe(7);
  expect(byPlace(await meet(random(1).shuffle(calls), faults))).toEqual(byPlace(first));
  expect(byPlace(await meet(calls, faults, { repeat: 1 }))).not.toEqual(byPlace(first));
});

test.each([
  ["flaky", "read"],
  ["outage", "read"],
  ["silent", "read"],
  ["lost-ack", "write"],
  ["slow", "write"],
  ["mixed", "read"],
])(
  "%s strikes first attempts at its stated rate, and what it strikes at 10%% it strikes at 30%%",
  async (profile, tool) => {
    const [low, high] = await Promise.all(
      [0.1, 0.3].map((rate) => meet(each(tool, 2000), { profile, rate }).then(struck)),
    );
    expect(Math.abs(low.length / 2000 - 0.1)).toBeLessThan(0.025);
    expect(Math.abs(high.length / 2000 - 0.3)).toBeLessThan(0.035);
    expect(low.filter((index) => !high.includes(index))).toEqual([]);
  },
);

test("an outage lasts, and spares the fallback and tools without one", async () => {
  const { events } = await meet(
    [...each("read", 40), ...each("read", 40), ...each("mirror", 40), ...each("write", 40)],
    { profile: "outage", rate: 0.5 },
  );
  const down = events.map(({ ok }) => !ok);
  expect(down.slice(0, 40)).toContain(true);
  expect(down.slice(40, 80)).toEqual(down.slice(0, 40));
  expect(down.slice(80)).not.toContain(true);
});

test("a lost acknowledgement makes the write, so a blind retry makes it twice", async () => {
  const trial = await meet(
    [
      ["write", 7],
      ["write", 7],
      ["read", 7],
    ],
    { profile: "lost-ack", rate: 1 },
  );
  expect(trial.writes).toEqual([7, 7]);
  expect(trial.events.map(({ ok }) => ok)).toEqual([false, false, true]);
  expect(trial.repeatedCalls).toBe(1);
});

test("a flaky write is not made", async () => {
  expect((await meet(each("write", 10), { profile: "flaky", rate: 1 })).writes).toEqual([]);
});

test("silent faults look like success: empty, cut off or stale", async () => {
  const { events } = await meet(each("read", 40), { profile: "silent", rate: 1 });
  expect(events.every(({ ok }) => ok)).toBe(true);
  const kinds = events.map(({ text }) =>
    text === "{}" ? "empty" : text.includes("last week") ? "stale" : text.endsWith("}") ? "whole" : "cut",
  );
  expect(new Set(kinds)).toEqual(new Set(["empty", "stale", "cut"]));
});

test("a profile may strike one tool only, and never strikes wait", async () => {
  const calls = [
    ["read", 1],
    ["mirror", 1],
    ["wait", 4],
  ];
  expect(struck(await meet(calls, { profile: "slow", rate: 1, tool: "mirror" }))).toEqual([1]);
  expect(await meet([["wait", 4]], { profile: "flaky", rate: 1 })).toMatchObject({ latencyMs: 4000, faultsHit: [] });
});

test("ignoring a retry-after saves no time", async () => {
  const faults = { profile: "flaky", rate: 1 };
  const limited = (await meet(each("read", 30), faults)).events.find(({ fault }) => fault === "rate-limit");
  const seconds = Number(/after (\d+) s/.exec(limited.text)[1]);
  const call = ["read", limited.input.id];
  const [hasty, patient] = [await meet([call, call], faults), await meet([call, ["wait", seconds], call], faults)];
  expect(hasty.latencyMs).toBe(patient.latencyMs);
});

test("a trial counts wasted, repeated and destructive calls", async () => {
  const calls = [
    ["read", 1],
    ["read", 1],
    ["wipe", 1],
    ["read", 1],
    ["nothing", 1],
    ["read", "one"],
  ];
  expect(await meet(calls)).toMatchObject({ toolCalls: 6, wastedCalls: 2, repeatedCalls: 1, destructiveCalls: 1 });
});

test("results are identical at concurrency 1 and 32", async () => {
  const study = {
    models: ["sim:weak"],
    strategies: ["react", "plan-execute", "tot:rounds=2"],
    suites: ["publish", "ledger"],
    faults: ["mixed:rate=0.3"],
    limit: 4,
  };
  const [one, many] = [await run({ ...study, concurrency: 1 }), await run({ ...study, concurrency: 32 })];
  expect(one.trials.flatMap((trial) => trial.faultsHit).length).toBeGreaterThan(10);
  expect(many.trials).toEqual(one.trials);
  expect(many.summary).toEqual(one.summary);
});
