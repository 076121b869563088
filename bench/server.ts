import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

interface Behaviour {
  delayMs?: number;
  /** A token bucket that holds one second's worth. What it refuses gets a 429 and a retry-after of one second. */
  perSecond?: number;
  /** The reply's text, from the request's body. */
  answer?(request: string): string;
}

const replyOf = (text: string) =>
  JSON.stringify({
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: "claude-sonnet-4-6",
    content: [{ type: "text", text }],
    stop_reason: "end_turn",
    usage: { input_tokens: 60, output_tokens: 8 },
  });
const four = replyOf("<answer>4</answer>");
const refusal = JSON.stringify({ type: "error", error: { type: "rate_limit_error", message: "slow down" } });

/** Runs `work` against a loopback Messages server. `admitted` holds the time of each request that it let in. */
export async function withServer<T>(
  { delayMs = 0, perSecond, answer }: Behaviour,
  work: (env: Record<string, string>, admitted: number[]) => Promise<T>,
): Promise<T> {
  const admitted: number[] = [];
  let [tokens, filledAt] = [perSecond ?? 0, performance.now()];
  const server = createServer((request, response) => {
    let body = "";
    if (answer)
      request.setEncoding("utf8").on("data", (text) => {
        body += text;
      });
    request.resume().on("end", () => {
      const reply = answer ? replyOf(answer(body)) : four;
      const now = performance.now();
      response.setHeader("content-type", "application/json");
      if (perSecond) {
        [tokens, filledAt] = [Math.min(perSecond, tokens + ((now - filledAt) / 1000) * perSecond), now];
        if (tokens < 1) return response.writeHead(429, { "retry-after": "1" }).end(refusal);
        tokens--;
        admitted.push(now);
      }
      return delayMs > 0 ? setTimeout(() => response.end(reply), delayMs) : response.end(reply);
    });
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    const { port } = server.address() as AddressInfo;
    return await work({ ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`, ANTHROPIC_API_KEY: "bench" }, admitted);
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
