import type Anthropic from "@anthropic-ai/sdk";
import { type Completion, type ModelRequest, ProviderError } from "../../contracts/provider.ts";
import { findAccess } from "../access.ts";
import { providerError } from "../failure.ts";
import { planThinking, sampling, streams } from "../thinking.ts";
import { wholeReplyFetch } from "../transport.ts";
import type { Vendor } from "../vendor.ts";
import { toCompletion, toParams, wireSettings } from "./wire.ts";

/** The statuses that a batch's errors would have had as plain replies. */
const statuses: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
};

export const anthropic: Vendor = {
  description: "Claude, or any server of the Messages API (ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL)",
  priceList: "anthropic",
  hasBatches: true,
  hasCache: true,
  wireSettings,

  async connect(model) {
    const access = findAccess("ANTHROPIC", model.settings);
    const { default: Sdk } = await import("@anthropic-ai/sdk");
    const client = new Sdk({
      apiKey: access.key ?? "none",
      authToken: null,
      baseURL: access.baseURL,
      // The harness has the one retry loop, and its own time-out.
      maxRetries: 0,
      timeout: 2 ** 31 - 1,
      openTelemetry: false,
      logLevel: "off",
      // Only the older version of the API takes sampling.
      defaultHeaders: { ...access.headers, ...(sampling(model.settings) && { "anthropic-version": "2023-06-01" }) },
    });
    const whole = client.withOptions({ fetch: wholeReplyFetch });
    const fail = (error: unknown): never => {
      throw providerError(error, access, client.baseURL);
    };
    const wireOf = (request: ModelRequest) => wireSettings(model, planThinking(model, request.thinking));

    function batchResult(result: Anthropic.Messages.MessageBatchResult): Completion | ProviderError {
      if (result.type === "succeeded") return toCompletion(result.message);
      if (result.type !== "errored") return new ProviderError("transient", `the batch request was ${result.type}`);
      const { type, message } = result.error?.error ?? result.error;
      return providerError(
        Object.assign(new Error(message), { type, status: statuses[type] ?? 500 }),
        access,
        client.baseURL,
      );
    }

    return {
      baseURL: access.baseURL,
      complete(request, deadline) {
        const wire = wireOf(request);
        const params = toParams(model, request, wire);
        const reply = streams(model.settings, request.maxTokens)
          ? client.messages.stream(params, { signal: deadline.signal }).finalMessage()
          : whole.messages.create(params, { timeout: deadline.timeoutMs });
        return reply.then((message) => toCompletion(message, wire)).catch(fail);
      },
      batches: {
        async submit(calls) {
          const requests = calls.map(({ id, request }) => ({
            custom_id: id,
            params: toParams(model, request, wireOf(request)),
          }));
          return (await client.messages.batches.create({ requests }).catch(fail)).id;
        },
        async collect(batch) {
          try {
            if ((await client.messages.batches.retrieve(batch)).processing_status !== "ended") return null;
            const results = new Map<string, Completion | ProviderError>();
            for await (const { custom_id, result } of await client.messages.batches.results(batch))
              results.set(custom_id, batchResult(result));
            return results;
          } catch (error) {
            return fail(error);
          }
        },
      },
    };
  },
};
