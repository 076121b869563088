import { type Completion, ProviderError } from "../contracts/provider.ts";
import { messageOf } from "../pure/errors.ts";

/** Fills in what a user's provider may leave out, and refuses what is no completion at all. */
export function checkedCompletion(given: Completion): Completion {
  if (!Array.isArray(given?.blocks)) throw new TypeError("a provider must give { blocks, stop, usage }");
  const { input, output, cacheRead = 0, cacheWrite = 0, reasoning = 0 } = given.usage ?? {};
  const usage = { input: Number(input), output: Number(output), cacheRead, cacheWrite, reasoning };
  const known = Object.values(usage).every((tokens) => Number.isFinite(tokens) && tokens >= 0);
  const serviceMs = Number.isFinite(given.serviceMs) ? Math.max(0, Number(given.serviceMs)) : undefined;
  return { ...given, stop: given.stop ?? "end", usage: known ? usage : null, serviceMs };
}

/** Goes by name, since a user's provider may have its own copy of the class. Anything else is not worth a retry. */
export function asProviderError(thrown: unknown): ProviderError {
  const sorted = thrown instanceof Error && thrown.name === "ProviderError";
  return sorted ? (thrown as ProviderError) : new ProviderError("rejected", messageOf(thrown));
}
