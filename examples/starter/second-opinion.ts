import { defineStrategy, readAnswer, z } from "stratbench";

/** Asks twice at once. If the answers differ, a third call sees both and decides. */
export default defineStrategy({
  name: "second-opinion",
  takesTools: false,
  params: z.object({ rounds: z.int().min(1).default(1) }),

  async solve(runtime, { rounds }) {
    const { goal, answerFormat } = runtime.brief;
    const question = `${goal}\n\nWork step by step. ${answerFormat}`;
    const doubts: string[] = [];

    // A round takes two calls, and one is kept for the decision.
    for (let round = 0; round < rounds && runtime.budget().left.calls >= 3; round++) {
      const [first, second] = await Promise.all([runtime.ask("answer", question), runtime.ask("answer", question)]);
      const [a, b] = [readAnswer(first).answer, readAnswer(second).answer];
      if (a !== null && a === b) return first;
      doubts.push(`Two attempts gave ${a ?? "nothing"} and ${b ?? "nothing"}.`);
    }
    return runtime.ask("decide", [question, ...doubts].join("\n"));
  },
});
