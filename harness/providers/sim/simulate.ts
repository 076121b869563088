import type { Completion, ModelRequest } from "../../contracts/provider.ts";
import type { Insight } from "../model.ts";

/** The simulated models. Prices are dollars a million tokens. */
export const simulatedModels = {
  strong: { price: { input: 3, output: 15 } },
  weak: { price: { input: 0.25, output: 1.25 } },
};

/** One reply of a simulated model, with its usage and `serviceMs`. */
export function simulate(name: keyof typeof simulatedModels, request: ModelRequest, insight: Insight): Completion {
  throw new Error(`sim:${name} cannot write for ${request.purpose} (${insight.seed})`);
}
