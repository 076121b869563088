import type { Block, Completion, ModelRequest, Provider } from "../contracts/provider.ts";
import type { Json } from "../pure/json.ts";

/** A scripted reply: its text, its parts, or an error to throw. */
type ScriptedReply =
  string | Error | (Partial<Completion> & { text?: string; calls?: { name: string; input?: Json }[] });

/**
 * A provider for tests. It gives the replies of a list in turn, or asks a function for each, and keeps the requests.
 * Unless a reply says otherwise, it takes a second and uses 100 tokens in and 20 out.
 */
export function scripted(
  script: ScriptedReply[] | ((request: ModelRequest, index: number) => ScriptedReply | Promise<ScriptedReply>),
): Provider & { requests: ModelRequest[] } {
  const requests: ModelRequest[] = [];
  return {
    requests,
    async complete(request) {
      const index = requests.push(request) - 1;
      const reply = Array.isArray(script) ? script[index] : await script(request, index);
      if (reply === undefined) throw new Error(`the script has no reply for call ${index + 1} (${request.purpose})`);
      if (reply instanceof Error) throw reply;
      const { text, calls = [], ...rest } = typeof reply === "string" ? { text: reply } : reply;
      const blocks: Block[] = text ? [{ type: "text", text }] : [];
      for (const [n, { name, input = {} }] of calls.entries())
        blocks.push({ type: "tool_call", id: `call_${index}_${n}`, name, input });
      const usage = { input: 100, output: 20, cacheRead: 0, cacheWrite: 0, reasoning: 0 };
      return { blocks, stop: calls.length ? "tool_use" : "end", usage, serviceMs: 1000, ...rest };
    },
  };
}
