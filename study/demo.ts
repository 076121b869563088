import type { Study } from "./schema.ts";

/** The five core strategies on the simulated models, with and without faults. It needs no key or network. */
export const demoStudy: Study = {
  name: "demo",
  models: ["sim:strong", "sim:weak"],
  strategies: ["direct", "cot", "react", "plan-execute", "tot"],
  suites: ["game24", "publish"],
  faults: ["none", "flaky:rate=0.3"],
  limit: 12,
  repeats: 2,
};
