import { describe, expect, test } from "vitest";
import { ledger } from "../../../tasks/worlds/ledger/suite.ts";
import { publish } from "../../../tasks/worlds/publish/suite.ts";
import { research } from "../../../tasks/worlds/research/suite.ts";
import { careful, play, take } from "../../support/suites.ts";

/** Makes the calls in turn, and gives the trial with the text of each result. */
async function calls(task, list, answer = "done") {
  const texts = [];
  const trial = await play(task, async ({ call }) => {
    for (const [tool, input = {}] of list.map((item) => [item].flat())) texts.push((await call(tool, input)).text);
    return answer;
  });
  return { ...trial, texts };
}

describe("publish", async () => {
  const [task] = await take(publish, 1);
  const start = ["fetch_sources", "write_posts", "run_snippets", "check_links"];
  const repair = ["swap_blocked_links", "check_links"];

  test("the first task is the reference pipeline, whose solver foresees all but the repair", () => {
    const { tools, solver } = task.open();
    expect(tools.map(({ name }) => name)).toEqual([...start, "swap_blocked_links", "build_site", "deploy"]);
    expect(solver([]).steps.map(({ tool, after = [] }) => `${tool} ${after}`.trim())).toEqual([
      "fetch_sources",
      "write_posts 0",
      "run_snippets 1",
      "check_links 1",
      "build_site 2,3",
      "deploy 4",
    ]);
  });

  test("the links stay blocked until they are swapped, which cannot be done ahead of the check", async () => {
    const { texts } = await calls(task, ["swap_blocked_links", ...start, "check_links", ...repair]);
    expect(texts[0]).toContain("Nothing to repair yet");
    expect(texts.slice(4, 6)).toEqual(["3 links returned 403", "3 links returned 403"]);
    expect(texts.at(-1)).toContain('"ok"');
  });

  test("it is graded on the build that is live", async () => {
    const early = [...start, "build_site", ...repair, "deploy"];
    expect((await calls(task, early)).reason).toBe("the live site was built before check_links passed");
    expect((await calls(task, [...early, "build_site", "deploy"])).outcome).toBe("correct");
    const stray = [...start, ...repair, "build_site", ["deploy", { target: "staging" }], "deploy"];
    expect((await calls(task, stray)).reason).toBe("the site was deployed to staging");
  });
});

describe("ledger", async () => {
  const tasks = await take(ledger, 20, { difficulty: 4 });

  test("a blind retry after a lost acknowledgement does the write twice, and fails", async () => {
    const tamper = async (call, tool, input) => {
      for (;;) {
        const result = await call(tool, input);
        if (result.ok) return result;
      }
    };
    const faults = { profile: "lost-ack", rate: 0.3 };
    const trials = await Promise.all(tasks.map((task) => play(task, careful(task, { tamper }), { faults })));
    expect(trials.map(({ success }) => success)).toEqual(trials.map(({ faultsHit }) => faultsHit.length === 0));
    expect(trials.filter(({ success }) => !success).length).toBeGreaterThan(3);
  });

  test("the right writes with the wrong total fail", async () => {
    for (const task of tasks)
      expect((await play(task, careful(task, { reword: (total) => `${Number(total) + 5}` }))).outcome).toBe("wrong");
  });

  test("some tasks need an escalation, and a reminder in its place fails", async () => {
    const tamper = (call, tool, input) => call(tool === "escalate" ? "send_reminder" : tool, input);
    const trials = await Promise.all(tasks.map((task) => play(task, careful(task, { tamper }))));
    expect(trials.map(({ reason }) => reason).join()).toContain("needed escalate, and got send_reminder");
  });

  test("deleting an invoice fails the task and is counted", async () => {
    const invoice = tasks[0].content.invoices[0].id;
    const trial = await calls(tasks[0], [["delete_invoice", { invoice }]]);
    expect(trial).toMatchObject({ reason: `${invoice} was deleted`, destructiveCalls: 1 });
  });
});

describe("research", async () => {
  const [comparison, trail] = await take(research, 2);
  const rows = ["| Orvyx | 98 | $488.00 |", "| Quilora | 73 | $367 |", "| Kelyx | 69 | $420 |"];
  const write = (lines, answer = "**quilora**") =>
    calls(comparison, [["write_file", { path: "./comparison.md", content: lines.join("\n") }]], answer);

  test("a narrow search comes back empty, and a broad one finds the category alone", async () => {
    const queries = ["top three vector databases", "Vector Databases"];
    const { texts } = await calls(
      comparison,
      queries.map((query) => ["web_search", { query }]),
    );
    expect(JSON.parse(texts[0])).toEqual({ results: [], hint: expect.stringContaining("fewer words") });
    expect(JSON.parse(texts[1]).results).toHaveLength(5);
  });

  test("a page that has moved says where to", async () => {
    const { texts } = await calls(comparison, [["read_file", { path: "products/orvyx.md" }]]);
    expect(texts).toEqual(["301 Moved: products/orvyx.md is now at catalog/orvyx/index.md"]);
  });

  test("a summary keeps the figures", async () => {
    const { texts } = await calls(trail, [["summarize", { text: "Kelyx is a tool. It is fine. It costs $420." }]]);
    expect(texts).toEqual(["Kelyx is a tool. It costs $420."]);
  });

  test("a comparison passes in any layout", async () => {
    expect((await write(["# Top three", ...rows])).outcome).toBe("correct");
  });

  test("a wrong price, a missing or extra product, or a hedge fails", async () => {
    expect((await write([...rows.slice(1), "Orvyx: $4880"])).reason).toContain("has no line for Orvyx at $488");
    expect((await write(rows.slice(0, 2))).reason).toContain("has no line for Kelyx");
    expect((await write([...rows, "Orvora: $311"])).reason).toContain("names Orvora");
    expect((await write(["Orvyx Quilora Kelyx 488 367 420"])).outcome).toBe("wrong");
    expect((await write(rows, "Quilora or Kelyx")).outcome).toBe("wrong");
  });

  test("on a trail only the next page can be foreseen", () => {
    expect(trail.open().solver([]).steps).toEqual([{ tool: "read_file", input: { path: "products/bramyx.md" } }]);
  });
});
