import { expect, test } from "vitest";
import { z } from "zod";
import { react } from "../../strategies/react.ts";
import { runTrial } from "../../study/authoring/run-trial.ts";
import { ledger } from "../../tasks/worlds/ledger/suite.ts";
import { cutOff, failing, RIGHT, runScripted, tool } from "./scripted-trial.ts";

const tools = [
  tool("stock", () => "35 units", { input: z.object({ item: z.string() }) }),
  tool("move", () => "moved", { input: z.object({ item: z.string(), count: z.number() }) }),
  tool("list"),
  failing("broken", "no such depot"),
];
const run = (script, params = {}) =>
  runScripted(react, script, { world: { tools }, params: { format: "text", ...params } });
const STOCK = 'Thought: I need the stock.\nAction: stock {"item": "lamp"}';

test("the tools are described in the prompt, and none is sent natively, even for the last turn", async () => {
  const { requests, outcome } = await run([STOCK, RIGHT], { maxSteps: 2 });
  expect(outcome).toBe("correct");
  expect(requests[0].messages[0].text).toContain("- stock: stock Input fields: item");
  expect(requests[0].messages[0].text).toContain('Action: move {"item": ..., "count": ...}');
  expect(requests[0].stop).toEqual(["\nObservation:"]);
  expect(requests.map(({ tools }) => tools)).toEqual([undefined, undefined]);
  expect(requests[1].messages.at(-1).text).toMatch(/^Observation: 35 units\n\nNo more tools.*<answer>/s);
});

test("a reply is cut at its first action, so an invented result, action and answer are dropped", async () => {
  const trial = await run([`${STOCK} It gives 90.\nAction: list {}\n<answer>90</answer>`, RIGHT]);
  expect(trial).toMatchObject({ called: ["stock"], answer: "42" });
  expect(trial.requests[1].messages.slice(1)).toEqual([
    { role: "assistant", blocks: [{ type: "text", text: STOCK }] },
    { role: "user", text: "Observation: 35 units" },
  ]);
});

test.each([
  'Action: stock\nAction Input: {"item": "lamp"}',
  "**Action 1:** `stock` {item: 'lamp'}",
  'Thought: look it up. Action: stock({"item": "lamp"})',
  'Action: Call the stock tool with input {"item": "lamp"}',
  'Action: stock\n```json\n{\n  "item": "lamp"\n}\n```',
  'Action: stock {"item": "lamp"',
  "Action: Stock[lamp]",
  'Action: stock(item="lamp")',
  'Action: stock "lamp"',
  'Action: stock item "lamp"',
  'Action:\n```json\n{"tool": "stock", "input": {"item": "lamp"}}\n```',
  '<tool_call>\n{"name": "stock", "arguments": {"item": "lamp"}}\n</tool_call>',
  '<function_call> {\n  "name": "stock",\n  "parameters": {"item": "lamp"}\n}\n\nNext, I will',
  '[{"arguments": {"item": "lamp"}, "name": "stock"}]',
  '<think>Action: list {}</think>Action: stock {"item": "lamp"}',
  { calls: [{ name: "stock", input: { item: "lamp" } }] },
])("%j is a call", async (reply) => {
  const { calls } = await run([reply, RIGHT]);
  expect(calls).toMatchObject([{ tool: "stock", input: { item: "lamp" }, ok: true }]);
});

test.each([
  ["Action: list", "list", {}],
  ["Action: wait 10", "wait", { seconds: 10 }],
  ["Action: stock 10", "stock", { item: "10" }],
  ["Action: list()", "list", {}],
  ['Action: list {}\nAction: stock {"item": "lamp"}', "list", {}],
  ["<function_call>list</function_call>\n\nNext, I will", "list", {}],
  ['Action: move(item="a=b", count=2)', "move", { item: "a=b", count: 2 }],
])("%j calls %s", async (reply, name, input) => {
  const { calls } = await run([reply, RIGHT]);
  expect(calls.map((call) => [call.tool, call.input])).toEqual([[name, input]]);
});

test.each([
  `Action: None\n${RIGHT}`,
  `Thought: Its monthly price is $206.\n\nAction: no Action\n\n${RIGHT}`,
  `Action: Give the total.\n${RIGHT}`,
  `Action: ${RIGHT}`,
  `Transaction: list\n${RIGHT}`,
])("%j is an answer", async (reply) => {
  expect(await run([reply])).toMatchObject({ outcome: "correct", toolCalls: 0 });
});

test.each([
  ["Action: broken {}", "no such depot"],
  ["Action: nope {}", 'unknown tool "nope"'],
  ["Action: move two lamps", "not a JSON object"],
  ['Action: stock {"field": "lamp"}', 'Write it as: Action: stock {"item": '],
])("%j is observed as an error", async (reply, error) => {
  const { requests } = await run([reply, RIGHT]);
  expect(requests[1].messages.at(-1).text).toMatch(new RegExp(`^Observation: Error: .*${error}`));
});

test.each([
  "Thought: It is refunded.\nAction: no_action",
  "Thought: It is written.\n\nAction: None",
  "No Action",
  "Thought: Done.\nAnswer: No Action.",
])("%j is followed by a request for the answer", async (reply) => {
  const trial = await run([STOCK, reply, RIGHT]);
  expect(trial).toMatchObject({ outcome: "correct", called: ["stock"] });
  expect(trial.requests[2].messages.at(-1).text).toMatch(/^No more tools/);
});

test("an action in a reply that was cut off is never run", async () => {
  expect(await run([cutOff(STOCK)])).toMatchObject({ outcome: "truncated", toolCalls: 0 });
});

test("a simulated model solves a world's tasks in text", async () => {
  const [task] = await ledger.tasks({ params: ledger.params.parse({}), seed: 7 });
  const trial = (repeat) =>
    runTrial({ strategy: react, params: { format: "text" }, task, provider: "sim:strong", repeat });
  const trials = await Promise.all([0, 1, 2, 3, 4].map(trial));
  expect(trials.filter(({ outcome }) => outcome === "correct").length).toBeGreaterThan(2);
});

test.each([
  ["Thought 2: It holds.\nAction 2: Finish[SUPPORTS]", "SUPPORTS"],
  ["Finish[NOT ENOUGH INFO]", "NOT ENOUGH INFO"],
  ["**Action:** `Finish[[1, 2]]`\nObservation: Episode finished [ok]", "[1, 2]"],
  ['Action: finish("f(x) = 2")', "f(x) = 2"],
  ["Action: Finish[done]\n<answer>42</answer>", "42"],
])("%j ends the trial with the answer %j", async (last, answer) => {
  expect(await run([STOCK, last])).toMatchObject({ answer, modelCalls: 2 });
});

test("a task's own tool named finish is called", async () => {
  const world = { tools: [tool("finish", () => "closed", { input: z.object({ ticket: z.string() }) })] };
  const trial = await runScripted(react, ["Action: Finish[T1]", RIGHT], { world, params: { format: "text" } });
  expect(trial).toMatchObject({ called: ["finish"], answer: "42" });
});
