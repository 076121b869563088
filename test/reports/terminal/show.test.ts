import { expect, test } from "vitest";
import { z } from "zod";
import { defineStrategy } from "../../../harness/contracts/strategy.ts";
import { defineTool } from "../../../harness/contracts/tool.ts";
import { show } from "../../../reports/terminal/show.ts";
import { makeRun, makeTrials, storeRun } from "../../support/runs.ts";
import { control, hostile } from "../hostile.ts";
import { playRun } from "../played-run.ts";

const textOf = (dir, options = {}) => [...show(dir, options)].join("\n");

const pause = (name, durationMs) =>
  defineTool({ name, description: name, input: z.object({}), effect: "read", durationMs, run: () => `${name} done` });

/** One stored trial of `solve`, against a model that always thinks and says the same. */
function played(solve, { says = "<answer>5</answer>", thinks = "two and two", id = "sum", ...options } = {}) {
  const blocks = [
    { type: "thinking", text: thinks },
    { type: "text", text: says },
  ];
  const provider = { complete: async () => ({ blocks, stop: "end", usage: null, serviceMs: 1000 }) };
  const grade = () => ({ correct: false, reason: "expected 4" });
  const task = { id, open: () => ({ goal: "2 + 2?", tools: [pause("slow", 4000), pause("quick", 2000)], grade }) };
  return playRun([{ strategy: defineStrategy({ name: "mine", solve }), task, provider, ...options }]);
}

test("a trace has the prompt, the reasoning, the reply, the answer and the grader's reason", async () => {
  const text = textOf(await played((runtime) => runtime.ask("answer", runtime.brief.goal)));
  expect(text).toContain("mine on task sum, repeat 0: wrong");
  for (const line of [
    /user +│ 2 \+ 2\?/,
    /thinking │ two and two/,
    /reply +│ <answer>5/,
    /answer +│ 5/,
    /reason +│ expected 4/,
  ])
    expect(text).toMatch(line);
});

test("parallel calls overlap in the timeline, and a later call starts where they end", async () => {
  const dir = await played(async (runtime) => {
    await Promise.all([runtime.call("slow", {}), runtime.call("quick", {})]);
    await runtime.wait(2000);
    return "5";
  });
  const [, timeline] = textOf(dir).split("Timeline, 0 to 6.0 s\n");
  expect(timeline.split("\n", 3).map((line) => line.split("│")[1].trimEnd())).toEqual([
    "▒".repeat(24),
    "▒".repeat(12),
    " ".repeat(24) + "─".repeat(12),
  ]);
});

test("an injected fault is named, and an ordinary failure is not called one", async () => {
  const solve = (tool) => async (runtime) => (await runtime.call(tool, {})).text;
  const struck = textOf(await played(solve("slow"), { faults: { profile: "flaky", rate: 1 } }));
  expect(struck).toMatch(/#1 slow\(\).*✗ failed, injected fault: (timeout|rate-limit|server-error)/);
  expect(textOf(await played(solve("missing")))).toMatch(/#1 missing\(\).*✗ failed$/m);
});

test("a revised plan marks what it added, and a search its scores and winning path", async () => {
  const step = (id, dependsOn = []) => ({ id, description: "", tool: id, input: {}, dependsOn });
  const node = (id, parent, score, status) => ({ kind: "node", round: 0, id, parent, text: id, score, status });
  const notes = [
    { kind: "plan", revision: 0, status: "accepted", reasons: [], steps: [step("fetch"), step("check", ["fetch"])] },
    { kind: "step", revision: 0, id: "fetch", status: "done" },
    { kind: "step", revision: 0, id: "check", status: "failed" },
    { kind: "plan", revision: 1, status: "accepted", reasons: [], steps: [step("mend"), step("check", ["mend"])] },
    ...[node("a", null, 9, "kept"), node("b", null, 2, "pruned"), node("c", "a", null, "finished")],
    { kind: "path", round: 0, ids: ["a", "c"] },
  ];
  const dir = await played(async (runtime) => {
    for (const note of notes) runtime.note(note);
    return "5";
  });
  expect(textOf(dir)).toContain(`
Plan: accepted
    ✓ fetch: fetch {}
    ✗ check: check {} ← fetch

Plan, revision 1: accepted
  already done: fetch
  + · mend: mend {}
    · check: check {} ← mend

Search (* the winning path)
  ├─ * [9] a
  │  └─ * [–, finished] c
  └─ [2, pruned] b
`);
});

test("repeated instructions and the middle of a long reply are folded, unless asked for in full", async () => {
  const rules = "Follow the rules. ".repeat(10);
  const says = Array.from({ length: 100 }, (_, line) => `line ${line}.`).join("\n");
  const dir = await played(
    async (runtime) => {
      await runtime.ask("draft", `${rules}\nfirst`);
      return runtime.ask("answer", `${rules}\nsecond`);
    },
    { says },
  );
  expect(textOf(dir)).toMatch(/\[1 line as in an earlier prompt\]\n +│ second/);
  expect(textOf(dir)).toContain("60 more lines");
  expect(textOf(dir)).not.toContain("line 50.");
  expect(textOf(dir, { full: true })).toContain("line 50.");
  expect(textOf(dir, { full: true })).not.toContain("earlier prompt");
});

test("escapes stay text wherever a task, a strategy or a model puts them", async () => {
  const all = hostile.join(" ");
  const dir = await played(
    async (runtime) => {
      const steps = [{ id: all, description: all, tool: all, input: all, dependsOn: [all] }];
      runtime.note({ kind: "text", text: all });
      runtime.note({ kind: "plan", revision: 0, status: "rejected", reasons: [all], steps });
      runtime.note({ kind: "node", round: 0, id: all, parent: null, text: all, score: 1, status: "kept" });
      await runtime.call(all, { [all]: all });
      await runtime.ask(all, { system: all, messages: [{ role: "user", text: all }] });
      return all;
    },
    { says: all, thinks: all, id: all, labels: { strategy: all, suite: all, model: `sim:${all}` } },
  );
  for (const full of [false, true]) expect(textOf(dir, { full })).not.toMatch(control);
  expect(textOf(dir)).toContain("\\u001b[2J");
  expect(textOf(dir)).toContain("(simulated)");
});

const stored = () =>
  storeRun(
    makeRun([
      ...makeTrials("10"),
      ...makeTrials("11", { strategy: "tot:beam=3" }),
      ...makeTrials("1", { strategy: "cot:n=2" }),
    ]),
  );
const headings = (text) => text.match(/^\S+ on task .*$/gm);

test("filters combine, and a bare name stands for a label with parameters unless it is a label itself", () => {
  expect(headings(textOf(stored(), { outcome: "wrong" }))).toEqual(["cot on task t1, repeat 0: wrong"]);
  expect(headings(textOf(stored(), { strategy: "tot", task: "t1", repeat: 0 }))).toEqual([
    "tot:beam=3 on task t1, repeat 0: correct",
  ]);
  expect(headings(textOf(stored(), { strategy: "cot" }))).toHaveLength(2);
});

test("a filter that matches nothing names the values that would", () => {
  expect(() => textOf(stored(), { task: "t9" })).toThrow(/unknown task "t9".*Valid: t0, t1$/);
  expect(() => textOf(stored(), { strategy: "tot", outcome: "wrong" })).toThrow(
    "no trial has --strategy tot and --outcome wrong. Valid here: correct",
  );
});

test("a large run gives a few traces and a short list, and every trace only when asked", () => {
  const dir = storeRun(makeRun(makeTrials("10".repeat(500))));
  expect(headings(textOf(dir))).toHaveLength(3);
  expect(textOf(dir)).toContain("1,000 trials match");
  expect(textOf(dir).split("\n").length).toBeLessThan(60);
  expect(headings(textOf(dir, { all: true }))).toHaveLength(1000);
  expect(() => textOf(dir, { task: "none" })).toThrow("and 970 others");
});

test("a trial with no journal says that it has no trace", () => {
  expect(textOf(stored(), { outcome: "wrong" })).toContain("no trace of this trial");
});
