import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { readRun } from "../../harness/store/read.ts";
import { defineStrategy } from "../../index.ts";
import { show } from "../../reports/terminal/show.ts";
import { pageOf, useChromium } from "../support/browser.ts";
import { cli, readJsonl, root, tempDir } from "../support/cli.ts";
import { run, saySuite, serve } from "../support/live.ts";

const open = useChromium();
const texts = (locator) => locator.allInnerTexts().then((all) => all.map((text) => text.replace(/\s+/g, " ").trim()));
const terminal = (dir, filter = {}) => [...show(dir, { ...filter, full: true })].join("\n");

/** Opens the trace of a run's first task, and gives its left pane. */
async function traceOf(stored, route = {}, options = {}) {
  const hash = `#${new URLSearchParams({ task: stored.trials[0].task, ...route })}`;
  const page = await open(pageOf(stored), { hash, ...options });
  await page.locator(".tabs").first().waitFor();
  return { page, pane: page.locator(".pane").first() };
}

const simulated = (strategies, suite, more = {}) =>
  run({ models: ["sim:strong"], strategies, suites: [{ name: suite, limit: 1 }], ...more });

test("a long question is one click away, and leaves in view the expected answer, the score and the metrics", async () => {
  await serve(() => "<answer>7</answer>");
  const goal = Array.from({ length: 30 }, (_, line) => `Line ${line} of the question.`).join("\n");
  const grade = () => ({ correct: false, score: 0.25, metrics: { recall: 0.5 }, reason: "too small" });
  const stored = await run({ suites: [saySuite(1, () => ({ goal, grade }))] });
  stored.tasks[0].expected = "42";
  const { page, pane } = await traceOf(stored);
  const question = page.locator(".asked blockquote");
  expect((await pane.locator(".figures").boundingBox()).y).toBeLessThan(400);
  await page.getByText("Whole question").click();
  expect(await question.textContent()).toBe(goal);
  expect(await question.evaluate((element) => element.scrollHeight - element.clientHeight)).toBe(0);
  const verdict = ["Answer 7", "Expected 42", "Grader too small", "Metrics recall 0.500"];
  expect(await texts(pane.locator(".verdict div"))).toEqual(verdict);
  expect(await texts(pane.locator(".figures div"))).toContain("Score 0.250");
  expect(terminal(stored.dir)).toMatch(/question │ Line 0 .*metrics +│ recall 0.500/s);
});

test("a judged conversation shows each call of a turn, each reason, and the task's costs apart", async () => {
  const [agent, judge, user] = ["claude-haiku-4-5", "claude-sonnet-4-6", "claude-sonnet-4-5"];
  const turns = ["Which?", { calls: ["A100", "A101"].map((order) => ({ name: "get_order", input: { order } })) }];
  const server = await serve(({ body, prompt }) => {
    if (body.model === user) return prompt.includes("Done") ? "###STOP###" : "It is A101.";
    if (body.model === agent) return turns[(body.messages.length - 1) / 2] ?? "Done.";
    const verdicts = prompt.match(/^\d+\. /gm).map((_, at) => ({ criterion: at + 1, reason: `why ${at}`, met: !at }));
    return JSON.stringify({ verdicts });
  });
  const row = { id: "lamp", input: "Refund me.", user: "You are Ann.", rubric: ["Asks", "Refunds"] };
  const cwd = tempDir({ "t.json": JSON.stringify([row]) });
  cpSync(join(root, "examples/support"), cwd, { recursive: true });
  const flags = `--model anthropic:${agent} --judge anthropic:${judge} --user anthropic:${user} --suite t.json:tools=./tools.mjs`;
  await cli(
    `run --strategy react:system=prompts/brief.md --strategy react:system=prompts/careful.md ${flags} --out out --no-report`.split(
      " ",
    ),
    { cwd, env: server.env },
  );
  const stored = readRun(join(cwd, "out"));
  const shared = readJsonl(stored.dir, "events.jsonl").filter((event) => event.role && event.shared);
  const sharer = shared.find(({ role }) => role === "judge").trial;
  const { page, pane } = await traceOf(stored, { a: stored.trials.find(({ id }) => id === sharer).strategy });

  expect(await pane.locator(".checklist li").allTextContents()).toEqual([
    expect.stringMatching(/^✗.* why 1$/),
    expect.stringMatching(/^✓.* why 0$/),
    "Model-graded",
  ]);
  await pane.getByRole("button", { name: "Timeline" }).click();
  const calls = pane.locator(".call.model");
  expect(await texts(calls.nth(2).locator(".lines > *"))).toEqual([
    'get_order {"order":"A100"}',
    'get_order {"order":"A101"}',
  ]);
  const [cheap, dear] = ["$0.000200", "$0.000600"];
  expect(await texts(calls.locator(".cost"))).toEqual([cheap, dear, cheap, cheap, dear, dear]);
  // The two system prompts lead to the same conversation, so one of them shares the other's judge and user.
  expect(await texts(page.locator(".call:has(.gist .tag.unknown) .name"))).toEqual(
    shared.filter(({ trial }) => trial === sharer).map(({ role }) => (role === "user" ? "simulated user" : role)),
  );

  await pane.getByRole("button", { name: "Cost", exact: true }).click();
  await pane.locator(".costs").waitFor();
  expect(await texts(pane.locator(".costs tbody"))).toEqual([
    `The strategy's calls Calls Tokens Cost act 3 360 ${dear}`,
    expect.stringMatching(/^The task's own calls .* judge (1 shared )?1 120 \$0.000600 simulated user .*\$0.00120$/),
  ]);
  expect(terminal(stored.dir)).toContain(
    `judge: 1 call (1 shared) · 120 tokens · ${dear} · not in the strategy's cost`,
  );
});

test("a call with no price has an unknown cost, never $0", async () => {
  await serve();
  const { page, pane } = await traceOf(await run({ models: ["anthropic:unheard-of"] }));
  expect(await texts(pane.locator(".call .cost"))).toEqual(["unknown"]);
  expect(await texts(pane.locator(".figures div"))).toContain("Cost unknown");
  await pane.getByRole("button", { name: "Cost", exact: true }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), pane.getByText("CSV").click()]);
  expect(parse(readFileSync(await download.path()), { columns: true })).toMatchObject([{ calls: "1", costUsd: "" }]);
  expect(await pane.innerText()).not.toContain("$");
});

test("a trace names the limit that refused a call, and a failed step has its input and error", async () => {
  const stored = await simulated(["plan-execute", "react"], "publish", { trialLimit: { tools: 6 } });
  const { page, pane } = await traceOf(stored);
  expect(await texts(page.locator(".remark:has(.tag)"))).toEqual([
    "limit tools=6 The call of build_site was not run: no tool calls are left.",
    "limit tools=6 No tool calls are left.",
  ]);
  await pane.getByRole("button", { name: "Plan", exact: true }).click();
  await page.locator(".graph").first().waitFor();
  expect(await texts(pane.locator(".failure"))).toEqual([
    "s4 (check_links) failed Input {} Error 3 links returned 403",
    expect.stringMatching(/^s\d+ \(build_site\) failed Input {} Error Not run: no tool calls are left\.$/),
  ]);
  expect(terminal(stored.dir)).toMatch(/limit +│ tools=6: The call of build_site.*error: 3 links returned 403/s);
});

test("a trial that a limit ended says so at the end of its timeline", async () => {
  const solve = async ({ ask }) => {
    for (;;) await ask("answer", "Again.");
  };
  const stored = await simulated([defineStrategy({ name: "loop", solve })], "word-problems", {
    trialLimit: { calls: 3 },
  });
  const { pane } = await traceOf(stored);
  expect(await texts(pane.locator(".timeline li").last())).toEqual([
    "limit calls=3: the trial reached its limit of 3 model calls, so its next one was refused.",
  ]);
});

test("a format-1 trace has its question, and its failed steps' errors", async () => {
  const route = { suite: "publish:difficulty=1", faults: "flaky:rate=0.5,suite=publish", task: "publish-d1-s0-1" };
  const stored = readRun(join(root, "test/fixtures/format-1/run"));
  const { page, pane } = await traceOf(stored, { ...route, a: "plan-execute", tabA: "Plan" });
  expect(await page.locator(".asked blockquote").textContent()).toMatch(/^Publish a blog/);
  const failures = await texts(pane.locator(".failure"));
  expect(failures[0]).toMatch(/^s2 .*injected rate-limit.*429 Too Many/);
  expect(failures.filter((text) => !text.includes(" Error "))).toEqual([]);
});

test("two timelines share one scale, and their headings stay in view", async () => {
  const stored = await simulated(["debate", "direct"], "word-problems");
  const { page } = await traceOf(stored, {}, { viewport: { width: 1280, height: 420 } });
  const pixelsPerMs = await Promise.all(
    stored.trials.map(async ({ strategy, latencyMs }) => {
      const track = page.getByRole("region", { name: strategy }).locator(".track i");
      const boxes = await track.evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().toJSON()));
      return (Math.max(...boxes.map(({ right }) => right)) - boxes[0].left) / latencyMs;
    }),
  );
  expect(pixelsPerMs[0] / pixelsPerMs[1]).toBeCloseTo(1, 1);
  const scrolled = await page.locator(".traces").evaluate((traces) => {
    traces.scrollTop = traces.querySelector(".timeline").offsetTop;
    return traces.scrollTop;
  });
  expect(scrolled).toBeGreaterThan(200);
  const onTop = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  for (const heading of [...(await page.locator(".pane > header").all()), page.locator(".ruler").first()])
    expect(await heading.evaluate(onTop)).toBe(true);
});

test("a merged thought names its sources, and a program keeps its lines", async () => {
  const stored = await simulated(["graph-of-thoughts", "program-of-thought"], "word-problems");
  const { page } = await traceOf(stored, { tabA: "Search tree" });
  expect((await texts(page.locator(".node i"))).join()).toMatch(/#\d.*\(merges #\d, #\d/);
  expect(await page.locator("li:has(.call.tool) pre").first().innerText()).toMatch(/^code:\n.*\nconsole\.log\("/s);
});

test("right-to-left text starts at the right, and ends with its punctuation at the left", async () => {
  const [question, answer] = ["מה בירת צרפת?", "پاريس است!"];
  await serve(() => answer);
  const file = join(tempDir(), "tasks.jsonl");
  writeFileSync(file, JSON.stringify({ question, answer: "פריז!" }));
  const { page } = await traceOf(await run({ suites: [file] }));
  const runsLeftward = (element) => {
    const text = element.firstChild;
    const [first, last] = [0, text.data.search(/[?!]/)].map((at) => {
      const range = new Range();
      range.setStart(text, at);
      range.setEnd(text, at + 1);
      return range.getBoundingClientRect().x;
    });
    return last < first;
  };
  await page.getByText("Whole question").click();
  for (const place of [".asked blockquote", ".verdict div:has(dt:text('Expected')) dd", ".received pre"])
    expect(await page.locator(place).evaluate(runsLeftward), place).toBe(true);
  await page.getByRole("button", { name: "Close all" }).click();
  expect(await page.locator(".lines > *").evaluate(runsLeftward)).toBe(true);
});
