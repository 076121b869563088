import { type Completion, ProviderError } from "../contracts/provider.ts";
import { messageOf } from "../pure/errors.ts";

/** A reply as it is journalled. It fills in what a user's provider may leave out, and refuses what is no completion. */
export function recordable(given: Completion): Omit<Completion, "serviceMs"> {
  if (!Array.isArray(given?.blocks)) throw new TypeError("a provider must give { blocks, stop, usage }");
  const { blocks, stop = "end", refusal, model, settings } = given;
  const { input, output, cacheRead = 0, cacheWrite = 0, reasoning = 0 } = given.usage ?? {};
  const usage = { input: Number(input), output: Number(output), cacheRead, cacheWrite, reasoning };
  const known = Object.values(usage).every((tokens) => Number.isFinite(tokens) && tokens >= 0);
  return { blocks, stop, refusal, usage: known ? usage : null, model, settings };
}

export function serviceMsOf({ serviceMs }: Completion): number | undefined {
  return Number.isFinite(serviceMs) ? Math.max(0, Number(serviceMs)) : undefined;
}

/** Goes by name, since a user's provider may have its own copy of the class. Anything else is not worth a retry. */
export function asProviderError(thrown: unknown): ProviderError {
  const sorted = thrown instanceof Error && thrown.name === "ProviderError";
  return sorted ? (thrown as ProviderError) : new ProviderError("rejected", messageOf(thrown));
}
