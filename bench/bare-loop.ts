import Anthropic from "@anthropic-ai/sdk";
import PQueue from "p-queue";

// The yardstick: the SDK and a queue, with no grading, journal or statistics. It prints its latencies.
const client = new Anthropic({ maxRetries: 0, openTelemetry: false });
const queue = new PQueue({ concurrency: 64 });
const latencies = await queue.addAll(
  Array.from({ length: Number(process.argv[2]) }, (_, n) => async () => {
    const started = performance.now();
    await client.messages.create({
      model: "claude-sonnet-4-6",
      max_tokens: 4096,
      messages: [{ role: "user", content: `Question ${n}: what is 2 + 2?` }],
    });
    return Math.round(performance.now() - started);
  }),
);
console.log(JSON.stringify(latencies));
