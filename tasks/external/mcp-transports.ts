import {
  type FetchLike,
  ReadBuffer,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { type Child, startChild } from "../../harness/process/child.ts";
import { childEnvironment } from "../../harness/process/environment.ts";
import { scratchFolder } from "../../harness/process/folder.ts";
import { within } from "../../harness/promises.ts";
import { InputError, messageOf } from "../../harness/pure/errors.ts";
import { variable, withVariables } from "../../harness/secrets.ts";
import type { McpServer } from "./mcp-server.ts";

const END_SESSION_MS = 2000;

/** The way to one server, or to one session of a shared server. */
interface Channel {
  transport: Transport;
  origin?: string;
  scratch?: string;
  /** Why it has ended, if it has. */
  ending?(): string | undefined;
  lastWords?(): string;
  close(): Promise<void>;
}

export async function openChannel(server: McpServer): Promise<Channel> {
  const { tokenVariable } = server;
  const token = tokenVariable && variable(tokenVariable);
  if ("url" in server) {
    const address = withVariables(server.url);
    if (!URL.canParse(address)) throw new InputError("mcp is not an address, once its variables are filled in");
    const url = new URL(address);
    const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...filledHeaders(server.headers) };
    // Node's own fetch gives up on a server that is silent for five minutes.
    const { Agent, fetch } = (await import("undici")).default;
    const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
    const patient = (to: string | URL, init?: object) => fetch(to, { ...init, dispatcher });
    const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch: patient as FetchLike });
    const close = async () => {
      await within(END_SESSION_MS, transport.terminateSession()).catch(() => {});
      await transport.close();
      await dispatcher.destroy();
    };
    return { transport, origin: url.origin, close };
  }

  const scratch = scratchFolder();
  const fill = (text: string) => withVariables(text.replaceAll("{scratch}", scratch.path));
  try {
    const own = Object.fromEntries(Object.entries(server.env).map(([name, value]) => [name, fill(value)]));
    const env = childEnvironment(tokenVariable ? [tokenVariable] : [], { PWD: scratch.path, ...own });
    const child = startChild(server.words.map(fill), { cwd: scratch.path, env });
    const close = () => child.stop().finally(scratch.remove);
    return { ...overStdio(child), scratch: scratch.path, lastWords: child.lastWords, close };
  } catch (error) {
    scratch.remove();
    throw error;
  }
}

function filledHeaders(headers: Record<string, string>): Record<string, string> {
  const filled = withVariables(headers);
  for (const [name, value] of Object.entries(filled))
    if (!/^[\w.-]+$/.test(name) || /[^\x20-\x7e]/.test(value))
      throw new InputError(`mcpHeaders: ${JSON.stringify(name)} or its value has a character that no header may have`);
  return filled;
}

/** The client's own stdio transport stops only the process that it started, and not that process's children. */
function overStdio(child: Child): Pick<Channel, "transport" | "ending"> {
  const buffer = new ReadBuffer();
  let ending: string | undefined;
  const end = (how: string) => {
    if (ending !== undefined) return;
    ending = how;
    transport.onclose?.();
  };
  const deliver = () => {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // A line of JSON that is no message is the server's log.
      }
    }
  };
  const transport: Transport = {
    async start() {
      child.stdout.on("data", (chunk: Buffer) => {
        try {
          buffer.append(chunk);
          deliver();
        } catch (error) {
          end(`sent too long a message (${messageOf(error)})`);
        }
      });
      void child.ended.then(({ how }) => end(how));
    },
    send: async (message) => void child.stdin.write(serializeMessage(message)),
    close: async () => void child.stdin.end(),
  };
  return { transport, ending: () => ending };
}
