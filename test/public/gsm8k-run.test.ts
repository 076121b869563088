import { expect, test } from "vitest";
import { cli, readJson, readJsonl, tempDir } from "../support/cli.ts";
import { serve } from "../support/live.ts";
import { describePublic, publicFile } from "../support/public-data.ts";

describePublic("GSM8K through the real SDK", () => {
  test("a server that gives the recorded outputs scores 742 of 1,319, with every call and cent counted", async () => {
    const recorded = readJsonl(publicFile("gsm8k/recorded/175b_verification.jsonl"));
    const server = await serve(({ prompt }) => {
      const { input, output } = recorded.find((row) => prompt.includes(row.input.trim()));
      return { text: output, usage: { input_tokens: input.length, output_tokens: output.length } };
    });
    const cwd = tempDir();
    const { code } = await cli(["run", "--strategy", "cot", "--suite", publicFile("gsm8k/test.jsonl"), "--out", "a"], {
      cwd,
      env: server.env,
    });
    const [cell] = readJson(cwd, "a/summary.json").cells;
    expect([code, cell.successes, cell.trials]).toEqual([0, 742, 1319]);
    expect(readJsonl(cwd, "a/trials.jsonl").reduce((sum, trial) => sum + trial.modelCalls, 0)).toBe(
      server.requests.length,
    );
    const microdollars = recorded.reduce((sum, { input, output }) => sum + input.length * 3 + output.length * 15, 0);
    expect(cell.costUsd.total).toBeCloseTo(microdollars / 1e6, 9);
  });
});
