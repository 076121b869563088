import { expect, test } from "vitest";
import { placeholdersIn } from "../../harness/pure/template.ts";
import { readRun, runStudy } from "../../index.ts";
import { builtInStrategy } from "../../study/registry/strategies.ts";
import { calculator } from "../../tasks/shared/calculator.ts";
import { readJsonl, tempDir } from "../support/cli.ts";
import { saySuite } from "../support/live.ts";
import { RIGHT, runScripted } from "./scripted-trial.ts";

const marked = (prompts) =>
  Object.fromEntries(Object.entries(prompts).map(([name, text]) => [name, `[[${name}]] ${text}`]));

/** Each strategy, with parameters that between them reach all of its prompts but `reply` and `goOn`. */
const variants = {
  direct: [{}],
  cot: [{}],
  thinking: [{}],
  "plan-and-solve": [{}, { detailed: true }],
  "self-consistency": [{}],
  "self-refine": [{}],
  react: [{}, { maxSteps: 1 }, { format: "text", maxSteps: 2 }],
  "plan-execute": [{}, { drafts: 1 }],
  tot: [{}, { depth: 1, rounds: 1 }],
};

test.each(Object.entries(variants))(
  "each prompt of %s can be replaced: it is sent and stored",
  async (name, params) => {
    const strategy = builtInStrategy(name);
    const prompts = marked(strategy.prompts);
    const { dir } = await runStudy(
      {
        models: ["sim:weak"],
        suites: [
          { name: "word-problems", limit: 6 },
          { name: "ledger", difficulty: 1, limit: 2 },
          ...(name === "react" ? [saySuite(1, () => ({ user: () => null, tools: [calculator] }))] : []),
          ...(name === "plan-execute" ? [{ name: "publish", limit: 6 }] : []),
        ],
        strategies: params.flatMap((given, at) => [
          { name, ...given, label: `own${at}` },
          { name, ...given, label: `new${at}`, prompts },
        ]),
      },
      { out: tempDir(), report: false },
    );
    const sent = JSON.stringify(readJsonl(dir, "events.jsonl"));
    const reached = Object.keys(prompts).filter((prompt) => prompt !== "reply" && prompt !== "goOn");
    expect(reached.filter((prompt) => !sent.includes(`[[${prompt}]]`))).toEqual([]);
    expect(sent).not.toMatch(new RegExp(`\\{(${Object.values(prompts).flatMap(placeholdersIn).join("|")})\\}`));
    const [own, replaced] = readRun(dir).manifest.strategies;
    expect([own.prompts, replaced.prompts]).toEqual([strategy.prompts, prompts]);
  },
);

test.each(["direct", "react", "plan-execute"])("%s asks for free text with its prompt `reply`", async (name) => {
  const strategy = builtInStrategy(name);
  const solve = (runtime, params) => strategy.solve({ ...runtime, prompts: marked(strategy.prompts) }, params);
  const trial = await runScripted({ ...strategy, solve }, () => RIGHT, { world: { answer: "text" } });
  expect(trial.prompts("answer")[0]).toContain("[[reply]]");
});

test("a plan's example reference is not a placeholder that a new wording must keep", () => {
  expect(placeholdersIn(builtInStrategy("plan-execute").prompts.plan)).toEqual(["goal", "tools", "rejectedDraft"]);
});
