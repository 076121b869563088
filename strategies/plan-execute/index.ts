import { z } from "zod";
import { defineStrategy } from "../../harness/contracts/strategy.ts";
import { budgeted } from "../shared/budget.ts";
import { interrupted, tagged } from "../shared/reply.ts";
import { execute } from "./execute.ts";
import type { Progress } from "./plan.ts";
import { makePlan } from "./planner.ts";
import { answerPrompt, prompts } from "./prompts.ts";
import { sources } from "./sources.ts";

/**
 * Plan and execute, after LLMCompiler (Kim et al. 2023): the model writes the whole job as a graph of tasks, and plain
 * code runs it, in parallel where it can. The model is called again only to review the plan, to re-plan after a
 * failure, and to answer, so a job that goes well takes few calls however many steps it has.
 */
export const planExecute = defineStrategy({
  name: "plan-execute",
  description: "Plan a graph of tasks, check it, run it in parallel, and re-plan on failure",
  family: "tools",
  worthItWhen: "the steps can be foreseen, so that they run side by side with few calls",
  sources,
  version: 3,
  prompts,
  purposes: ["plan", "replan", "critique", "step", "answer"],
  bounded: () => true,
  params: z.object({
    replans: z.int().min(0).max(20).default(3).describe("Most re-plans"),
    critic: z.boolean().default(true).describe("Have a model review each plan before it runs"),
    parallel: z.boolean().default(true).describe("Run independent steps at the same time"),
    retries: z.int().min(0).max(10).default(0).describe("Times to run a failed step again before re-planning"),
    drafts: z.int().min(1).max(10).default(3).describe("Most tries at each plan that is invalid or rejected"),
  }),

  async solve(given, params) {
    const runtime = budgeted(given);
    const { brief, ask, note, spareCalls, budget } = runtime;
    let progress: Progress = { finished: [], failures: [], pending: [] };
    let replanReason: string | undefined;

    const answer = (mayReplan: boolean) => ask("answer", answerPrompt(runtime, progress, mayReplan));
    const answerWithoutReplan = (why: string, limit?: string) => {
      note({ kind: "text", text: why, limit });
      return answer(false);
    };

    for (let revision = 0; ; revision++) {
      const planning = await makePlan(runtime, progress, { ...params, revision, replanReason });
      if ("ending" in planning) return planning.ending;
      if ("stuck" in planning) return answerWithoutReplan(planning.stuck);

      progress = await execute(runtime, planning.steps, progress, { ...params, revision });
      const failed = progress.failures.filter((failure) => failure.revision === revision);
      const canAct = brief.tools.length === 0 || budget().left.tools > 0;
      const mayReplan = revision < params.replans && canAct;
      const limit = revision < params.replans ? undefined : `replans=${params.replans}`;

      if (failed.length > 0) {
        const interruption = failed.find(({ reply }) => reply)?.reply;
        if (interruption && (interruption.stop === "refusal" || !mayReplan)) return interruption;
        replanReason = `The plan stopped because ${failed.map(({ step }) => step.id).join(" and ")} failed.`;
        if (!mayReplan) return answerWithoutReplan(`${replanReason} No re-plan is left.`, limit);
      } else {
        // Asking for a re-plan is of use only with room for this call, the re-plan and another answer.
        const offered = mayReplan && spareCalls(2) > 0;
        if (limit && revision > 0) note({ kind: "text", text: "No re-plan is left.", limit });
        const reply = await answer(offered);
        const missing = offered && !interrupted(reply) && !tagged(reply, "answer") && tagged(reply, "replan");
        if (!missing) return reply;
        replanReason = `The plan ran, but was not enough: ${missing}`;
      }
    }
  },
});
