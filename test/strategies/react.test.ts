import { expect, test } from "vitest";
import { z } from "zod";
import { react } from "../../strategies/react.ts";
import { calculator } from "../../tasks/shared/calculator.ts";
import { declined, failing, promptOf, RIGHT, runScripted, tool } from "./scripted-trial.ts";

const world = { tools: [tool("stock", () => "35 units"), failing("broken", "no such depot")] };
const calling = (...names) => ({ calls: names.map((name) => ({ name })) });
const restless = (request) => (request.toolChoice === "none" ? RIGHT : calling("stock"));
const resultsOf = (trial) => trial.requests[1].messages.at(-1).results;

test("failed, unknown and ill-formed calls each come back as an error under their own id", async () => {
  const tools = [...world.tools, tool("rate", () => 1, { input: z.object({ from: z.string() }) })];
  const calls = [{ name: "broken" }, { name: "nope" }, { name: "rate" }, { name: "rate", input: '{"from":' }];
  const trial = await runScripted(react, [{ calls }, RIGHT], { world: { tools } });
  expect(resultsOf(trial)).toEqual([
    { id: "call_0_0", ok: false, text: "no such depot" },
    { id: "call_0_1", ok: false, text: expect.stringContaining('unknown tool "nope"') },
    { id: "call_0_2", ok: false, text: expect.stringContaining("rate was not run: from") },
    { id: "call_0_3", ok: false, text: expect.stringContaining("not a JSON object") },
  ]);
  expect(trial.outcome).toBe("correct");
});

test("one turn's calls run side by side and come back in the order asked", async () => {
  const tools = [tool("slow", () => "slow", { durationMs: 5000 }), tool("fast", () => "fast")];
  const trial = await runScripted(react, [calling("slow", "fast"), RIGHT], { world: { tools } });
  expect(resultsOf(trial).map(({ text }) => text)).toEqual(["slow", "fast"]);
  expect(trial.latencyMs).toBe(7000);
});

test("the assistant's turn goes back whole, with its signature", async () => {
  const blocks = [
    { type: "thinking", text: "hm", raw: { signature: "sig-7" } },
    { type: "text", text: "Let me look." },
    { type: "tool_call", id: "c", name: "stock", input: {} },
  ];
  const trial = await runScripted(react, [{ blocks, stop: "tool_use" }, RIGHT], { world });
  expect(trial.requests[1].messages[1]).toEqual({ role: "assistant", blocks });
});

test("a call in a turn that was cut off or declined is never run", async () => {
  const cut = await runScripted(react, [{ ...calling("stock"), text: RIGHT, stop: "length" }], { world });
  expect(cut).toMatchObject({ outcome: "truncated", toolCalls: 0 });
  const refused = await runScripted(react, [{ ...calling("stock"), ...declined }], { world });
  expect(refused).toMatchObject({ outcome: "refused", toolCalls: 0 });
});

test("an observation that the model invents gives way to the real one", async () => {
  const invented = { ...calling("stock"), text: "90 units, so the answer is <answer>90</answer>" };
  const trial = await runScripted(react, [invented, "<answer>35</answer>"], { world });
  expect(resultsOf(trial)[0].text).toBe("35 units");
  expect(trial.answer).toBe("35");
});

test("the last turn asks for the answer, and keeps the tools but forbids them", async () => {
  const trial = await runScripted(react, restless, { world, params: { maxSteps: 3 } });
  expect(trial).toMatchObject({ outcome: "correct", asked: ["act", "act", "answer"] });
  expect(trial.requests[2].tools).toEqual(trial.requests[0].tools);
  expect(promptOf({ messages: trial.requests[2].messages.slice(-1) })).toContain("<answer>");
});

test("by default it takes as many turns as the work needs", async () => {
  const paging = (_, page) => (page < 60 ? { calls: [{ name: "stock", input: { page } }] } : RIGHT);
  expect(await runScripted(react, paging, { world })).toMatchObject({ outcome: "correct", modelCalls: 61 });
});

test("a loop ends as a limit, whether it repeats itself or not", async () => {
  const reason = expect.stringContaining("loop");
  expect(await runScripted(react, restless, { world })).toMatchObject({ outcome: "limit", reason, modelCalls: 21 });
  const endless = (_, page) => ({ calls: [{ name: "stock", input: { page } }] });
  expect(await runScripted(react, endless, { world })).toMatchObject({ outcome: "limit", reason: "calls=300" });
});

test.each([
  [3, 6, 3],
  ["scaled", 2, 8],
  ["scaled", 6, 12],
])("maxSteps=%s on a task of %i steps gives %i turns, and a failure names it", async (maxSteps, steps, turns) => {
  const script = (request) => (request.toolChoice === "none" ? "<answer>0</answer>" : calling("stock"));
  expect(await runScripted(react, script, { world: { ...world, steps }, params: { maxSteps } })).toMatchObject({
    modelCalls: turns,
    reason: expect.stringContaining(`maxSteps=${turns}`),
  });
});

test("calls past the tool limit fail, and the answer is still given", async () => {
  const trial = await runScripted(react, [calling("stock", "stock"), RIGHT], { world, limits: { tools: 1 } });
  expect(resultsOf(trial).map(({ ok }) => ok)).toEqual([true, false]);
  expect(trial).toMatchObject({ outcome: "correct", asked: ["act", "answer"] });
});

test("a wait that would outlast the trial is not made", async () => {
  const script = [{ calls: [{ name: "wait", input: { seconds: 60 } }] }, RIGHT];
  expect(await runScripted(react, script, { world, limits: { seconds: 30 } })).toMatchObject({
    outcome: "correct",
    called: [],
  });
});

test("a task with no tools takes one call", async () => {
  expect(await runScripted(react, [RIGHT])).toMatchObject({ outcome: "correct", modelCalls: 1 });
});

test.each(["native", "text"])(
  "in the %s format, how to answer is only what to do once the work is done",
  async (format) => {
    const [first] = (await runScripted(react, [RIGHT], { world, params: { format } })).prompts("act");
    expect(first.split("\n\n").find((paragraph) => paragraph.includes("<answer>"))).toMatch(
      /^Only when every part of the task is done/,
    );
    expect(first.split("\n\n").at(-1)).toMatch(/do not answer yet/);
  },
);

test("a call is not demanded where the tools are optional", async () => {
  const trial = await runScripted(react, [RIGHT], { world: { tools: [calculator] } });
  expect(trial.prompts("act")[0]).not.toContain("do not answer yet");
});

test("a turn that only says what comes next is told to make the call, but not twice in a row", async () => {
  const next = "That is done. Next, I will check the stock.";
  const run = (...replies) => runScripted(react, replies, { world: { ...world, needsTools: true } });
  const trial = await run(next, calling("stock"), next, calling("stock"), RIGHT);
  expect(trial).toMatchObject({ outcome: "correct", called: ["stock", "stock"] });
  expect(trial.requests[1].messages.at(-1).text).toContain("tool call now");
  expect(await run(next, next)).toMatchObject({ outcome: "no_answer", modelCalls: 2 });
});
