import { describe, expect, test } from "vitest";
import { publish } from "../../tasks/worlds/publish/suite.ts";
import { APPROVED, plan, playPlans, step } from "./plans.ts";
import { cutOff, declined, failing, RIGHT, tool } from "./scripted-trial.ts";

/** A tool that fails with each of these messages in turn, and then works. */
const recovering = (name, ...messages) =>
  tool(name, () => {
    if (messages.length) throw new Error(messages.shift());
    return "ok";
  });

describe("a re-plan whose task depends on one that failed", () => {
  const use = step("use", "use", ["get"]);
  const run = (error, ...again) =>
    playPlans(
      { plan: plan(step("get", "get"), use), replan: plan(...again) },
      [recovering("get", error), tool("use"), tool("pause")],
      { params: { drafts: 1 } },
    );

  test.each(["no such thing", "timed out"])("is told that it failed (%s), and nothing is run for it", async (error) => {
    const trial = await run(error, use);
    expect([trial.called, trial.notes("plan")[1].reasons]).toEqual([
      ["get"],
      [expect.stringMatching(/"get", which failed/)],
    ]);
  });

  test("never has a call repeated for it that may have taken effect", async () => {
    expect((await run("socket hang up", step("look", "pause", ["get"]))).called).toEqual(["get"]);
  });

  test("has that one run again first, if its failure was a passing one", async () => {
    expect((await run("429", use)).called).toEqual(["get", "get", "use"]);
  });

  test("also gets back the tasks between the two, which never started", async () => {
    const last = step("last", "last", ["use"]);
    const script = { plan: plan(step("get", "get"), use, last), replan: plan(last) };
    const trial = await playPlans(script, [recovering("get", "503"), tool("use"), tool("last")]);
    expect(trial.called).toEqual(["get", "get", "use", "last"]);
  });

  test("waits for the same call under its new id, and gets that result", async () => {
    const trial = await run("429", step("again", "get"), step("use", "use", ["get"], { from: "{{get}}" }));
    expect(trial.called).toEqual(["get", "get", "use"]);
    expect(trial.notes("plan")[1].steps[1]).toMatchObject({ dependsOn: ["again"], input: { from: "{{again}}" } });
  });

  test("is not made to wait for a retry that waits for it", async () => {
    const trial = await run("429", step("pause", "pause", ["get"]), step("again", "get", ["pause"]));
    expect(trial.notes("plan")[1].reasons).toEqual([expect.stringMatching(/"get", which failed/)]);
  });
});

describe("the blog pipeline", async () => {
  const [task] = await publish.tasks({ params: publish.params.parse({}), seed: 0 });
  const named = (tool, ...after) => step(tool, tool, after);
  const start = [named("fetch_sources"), named("write_posts", "fetch_sources"), named("run_snippets", "write_posts")];
  const end = [named("build_site", "run_snippets", "check_links"), named("deploy", "build_site")];
  const first = plan(...start, named("check_links", "write_posts"), ...end);
  const repair = [named("swap_blocked_links", "write_posts"), named("check_links", "swap_blocked_links"), ...end];
  const run = (replan, params) => playPlans({ plan: first, replan }, [], { task, params });

  test.each([
    ["the remainder", plan(...repair)],
    ["the whole plan again", plan(...start, ...repair)],
  ])("is repaired with no work redone when the re-plan gives %s", async (_, replan) => {
    const trial = await run(replan);
    expect(trial).toMatchObject({ outcome: "correct", asked: ["plan", "critique", "replan", "critique", "answer"] });
    expect(trial.called.join(" ")).toBe(
      "fetch_sources write_posts run_snippets check_links swap_blocked_links check_links build_site deploy",
    );
    expect(trial.prompts("replan")[0]).toContain("3 links returned 403");
    expect(trial.notes("step").filter(({ status }) => status === "failed")).toEqual([
      {
        kind: "step",
        revision: 0,
        id: "check_links",
        status: "failed",
        input: expect.any(Object),
        error: expect.stringMatching(/\w/),
      },
    ]);
    expect(trial.notes("plan")[1]).toMatchObject({ revision: 1, steps: repair.map(({ id }) => ({ id })) });
  });

  const swap = step("swap", "swap_blocked_links", ["check_links"], { links: "{{check_links.blocked}}" });
  const afterSwap = [named("build_site", "swap"), named("deploy", "build_site")];
  const recheck = step("recheck", "check_links");

  test.each([
    ["repeats the check under its id", plan(named("check_links", "write_posts"), swap, ...afterSwap)],
    ["repeats it under a new id", plan(swap, recheck, ...afterSwap)],
    ["does not repeat it", plan(swap, ...afterSwap)],
  ])("is repaired when the repair depends on the check that failed, and the re-plan %s", async (_, replan) => {
    const trial = await run(replan);
    expect(trial.outcome).toBe("correct");
    expect(trial.called.slice(3)).toEqual(["check_links", "swap_blocked_links", "check_links", "build_site", "deploy"]);
  });

  test("is repaired when the first plan already had the repair after the check", async () => {
    const rest = [named("swap_blocked_links", "check_links"), named("build_site", "swap_blocked_links"), end[1]];
    const script = { plan: plan(...start, named("check_links", "write_posts"), ...rest), replan: plan(...rest) };
    expect(await playPlans(script, [], { task })).toMatchObject({ outcome: "correct", toolCalls: 8 });
  });

  test.each([[[]], [[named("check_links", "write_posts")]]])(
    "does not take the build for a repair of the check that it waits for (%#)",
    async (again) => expect((await run(plan(...again, ...end))).called.slice(3)).toEqual(["check_links"]),
  );

  test("has a bare retry sent back before it runs", async () => {
    const trial = await run([first, plan(...repair)]);
    expect(trial.notes("plan")[1]).toMatchObject({
      status: "invalid",
      reasons: [expect.stringContaining("has failed")],
    });
    expect(trial).toMatchObject({ outcome: "correct", toolCalls: 8 });
  });

  test("is not saved by retries when replans=0", async () => {
    const trial = await run(undefined, { replans: 0, retries: 2 });
    expect(trial).toMatchObject({ outcome: "wrong", asked: ["plan", "critique", "answer"] });
    expect(trial.called.filter((name) => name === "check_links")).toHaveLength(3);
  });
});

const down = failing("lookup", "It is down for good");
const lookup = plan(step("s1", "lookup"));
const mirror = plan(step("s2", "mirror"));

test("a look-up that is down for good is replaced in one re-plan", async () => {
  const trial = await playPlans({ plan: lookup, replan: mirror }, [down, tool("mirror")]);
  expect(trial).toMatchObject({ outcome: "correct", called: ["lookup", "mirror"], modelCalls: 5 });
});

test("a re-plan passes through the check and the critic", async () => {
  const critique = [APPROVED, '{"approved": false}', APPROVED];
  const trial = await playPlans({ plan: lookup, replan: [plan(), mirror], critique }, [down, tool("mirror")]);
  expect(trial.notes("plan").map(({ revision, status }) => `${revision} ${status}`)).toEqual([
    "0 accepted",
    "1 invalid",
    "1 rejected",
    "1 accepted",
  ]);
});

test.each(["429 Too Many Requests. Retry after 2 s.", "Busy, try again shortly"])(
  "the same call may go again after: %s",
  async (message) => {
    const trial = await playPlans({ plan: lookup, replan: lookup }, [recovering("lookup", message)]);
    expect(trial.calls.map(({ ok }) => ok)).toEqual([false, true]);
  },
);

test("the same call may go again behind work that it had not waited for", async () => {
  const script = { plan: plan(step("s1", "write"), step("s2", "build")), replan: plan(step("s3", "build", ["s1"])) };
  const trial = await playPlans(script, [tool("write"), recovering("build", "Nothing to build")]);
  expect(trial.called).toEqual(["write", "build", "build"]);
});

test("retries mend a passing failure with no re-plan", async () => {
  const trial = await playPlans({ plan: lookup }, [recovering("lookup", "503", "503")], { params: { retries: 2 } });
  expect(trial).toMatchObject({ asked: ["plan", "critique", "answer"], toolCalls: 3 });
});

describe("a re-plan that reuses a finished id", () => {
  const tools = [tool("get", ({ n }) => n), tool("put"), down];
  const first = plan(step("s1", "get", [], { n: 1 }), step("s2", "lookup", ["s1"]));
  const inputs = async (...steps) =>
    (await playPlans({ plan: first, replan: plan(...steps) }, tools)).calls.slice(2).map(({ input }) => input);

  test("runs the new work, and later steps use the new result", async () => {
    const steps = [step("s3", "put", [], { x: "{{s1}}" }), step("s1", "get", [], { n: 2 })];
    expect(await inputs(...steps)).toEqual([{ n: 2 }, { x: 2 }]);
  });

  test("may use the old result under that same id", async () => {
    expect(await inputs(step("s1", "put", [], { x: "{{s1}}" }))).toEqual([{ x: 1 }]);
  });

  test("runs the same call again when it now follows new work", async () => {
    expect(await inputs(step("s3", "put"), step("s1", "get", ["s3"], { n: 1 }))).toEqual([{}, { n: 1 }]);
  });

  test("can repair the same step twice, with no cycle", async () => {
    const script = {
      plan: plan(step("check", "check")),
      replan: plan(step("fix", "fix"), step("check", "check", ["fix"])),
    };
    const trial = await playPlans(script, [tool("fix"), recovering("check", "2 left", "1 left")]);
    expect(trial.called).toEqual(["check", "fix", "check", "fix", "check"]);
  });
});

test("the planner and the answer see long results whole, and the planner every failure with its input", async () => {
  const tools = [tool("read", () => "x".repeat(5000)), down];
  const query = (q) => step(q, "lookup", ["s1"], { q });
  const replan = ["b", "c", "d"].map((q) => plan(query(q)));
  const trial = await playPlans({ plan: plan(step("s1", "read"), query("a")), replan }, tools);
  expect(trial.prompts("replan")).toHaveLength(3);
  expect(trial.prompts("replan")[2]).toMatch(/x{5000}[\s\S]*"q":"a"[\s\S]*"q":"b"[\s\S]*"q":"c"/);
  expect(trial.prompts("answer")[0]).toContain("x".repeat(5000));
});

test.each([
  ['{"tasks": [], "give_up": "no other source"}', { outcome: "gave_up", reason: "no other source" }],
  [cutOff(mirror), { outcome: "truncated" }],
  [declined, { outcome: "refused" }],
])("a re-plan of %o ends the trial as that", async (replan, ending) => {
  expect(await playPlans({ plan: lookup, replan }, [down, tool("mirror")])).toMatchObject({ ...ending, toolCalls: 1 });
});

describe("the closing call", () => {
  const tools = [tool("lookup", () => []), tool("mirror")];
  const notEnough = "<replan>the search was empty</replan>";

  test("may say that the evidence is not enough", async () => {
    const trial = await playPlans({ plan: lookup, replan: mirror, answer: [notEnough, RIGHT] }, tools);
    expect(trial).toMatchObject({ outcome: "correct", called: ["lookup", "mirror"] });
    expect(trial.prompts("replan")[0]).toContain("the search was empty");
  });

  test("is offered no re-plan when none is left", async () => {
    const trial = await playPlans({ plan: lookup }, tools, { params: { replans: 0 } });
    expect(trial.prompts("answer")[0]).not.toContain("<replan>");
  });
});
