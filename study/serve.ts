/** A solver behind the protocols of the models' own servers, so that any client can use a strategy as a model. */
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { hasKey, RequestError, readBody, refuse, respond } from "../harness/bridge/http.ts";
import type { Protocol } from "../harness/bridge/protocol.ts";
import { errorShapeFor, NOT_SERVED, protocolAt, readRequest } from "../harness/bridge/protocols.ts";
import type { AgentPrompt, Message } from "../harness/contracts/provider.ts";
import { within } from "../harness/promises.ts";
import { toChatMessages } from "../harness/providers/openai/wire.ts";
import { InputError, messageOf } from "../harness/pure/errors.ts";
import type { JsonObject } from "../harness/pure/json.ts";
import { jsonWithoutSecrets } from "../harness/secrets.ts";
import type { Study } from "./config/schema.ts";
import { openSolver, SolveError, type Solver, type SolverOptions } from "./solve.ts";

export const MAX_REQUESTS = 256;
/** How long a response that is not streamed may stay silent. Until then, a failure still gets its own status. */
const SILENT_MS = 240_000;

interface ServeOptions extends SolverOptions {
  host?: string;
  /** 0 takes any free one. */
  port: number;
  key: string;
  /** A JSONL file that gains a task for each answered request. */
  log?: string;
}

export interface Server {
  url: string;
  solver: Solver;
  /** Takes no more requests, and resolves once those in flight have been answered. */
  close(): Promise<void>;
}

/** The key in STRATBENCH_API_KEY, or else a new one. */
export function serverKey(): { key: string; isNew: boolean } {
  const given = process.env.STRATBENCH_API_KEY?.trim();
  if (given && /[^\x21-\x7e]/.test(given))
    throw new InputError("STRATBENCH_API_KEY holds a space or a character that no header can carry. Set it again");
  return { key: given || `sk-stratbench-${randomBytes(24).toString("hex")}`, isNew: !given };
}

export async function serveStudy(study: Study | string, options: ServeOptions): Promise<Server> {
  const { host = "127.0.0.1", port, key, log, onNotice } = options;
  if (log !== undefined && !/\.jsonl$/i.test(log)) throw new InputError(`--log ${log}: the name must end in .jsonl`);
  if (!host.trim()) throw new InputError("--host is empty. Leave it out, or give an address such as 0.0.0.0");
  const solver = await openSolver(study, { ...options, takesTools: false });
  // Whoever corrected its keys may have left the last line open. A blank line is no row.
  if (log) appendFileSync(log, statSync(log, { throwIfNoEntry: false })?.size ? "\n" : "", { mode: 0o600 });
  const inFlight = new Set<Promise<unknown>>();
  let closing = false;

  async function answer(protocol: Protocol, body: JsonObject, signal: AbortSignal): Promise<string> {
    const prompt = promptOf(protocol, body);
    const system: Message[] = prompt.system ? [{ role: "user", text: prompt.system, system: true }] : [];
    const asked = [...system, ...prompt.messages];
    const { reply, usage } = await solver.solve({ messages: asked, signal }).catch((error: unknown) => {
      if (!(error instanceof SolveError)) throw error;
      if (error.outcome !== "aborted") onNotice?.(`A request failed. ${error.message}`);
      throw new RequestError(statuses[error.outcome] ?? 422, error.message);
    });
    const id = randomUUID();
    if (log && reply) addTask(log, { id, messages: asked.flatMap(toChatMessages), answer: reply }, onNotice);
    const text = (prompt.stop ?? []).reduce((kept, stop) => kept.split(stop, 1)[0] ?? "", reply);
    const given = protocol.toBody({ id, model: solver.label, blocks: [{ type: "text", text }], stop: "end", usage });
    // An agent's replies have a fixed time, so that a resume repeats them.
    for (const time of ["created", "created_at"]) if (time in given) given[time] = Math.floor(Date.now() / 1000);
    return protocol.write(given, body);
  }

  async function serve(protocol: Protocol, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const hangUp = new AbortController();
    const over = closed(response).then(() => response.writableEnded || hangUp.abort());
    try {
      const body = await readBody(request);
      const text = answer(protocol, body, hangUp.signal);
      if (body.stream !== true) await within(SILENT_MS, text);
      await respond(response, body.stream === true, text);
    } catch (error) {
      refuse(response, error, protocol.error);
    }
    await over;
  }

  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    const path = request.url?.split("?")[0] ?? "";
    const fail = (error: unknown) => refuse(response, error, errorShapeFor(path, request.headers));
    const protocol = protocolAt(path);
    if (!hasKey(request, key)) return fail(new RequestError(401, "this is not the server's key"));
    if (!protocol) return fail(new RequestError(404, NOT_SERVED));
    if (closing) return fail(new RequestError(503, "the server is stopping"));
    if (inFlight.size >= MAX_REQUESTS) return fail(new RequestError(429, `${MAX_REQUESTS} requests are in flight`));
    const work: Promise<unknown> = serve(protocol, request, response).then(() => inFlight.delete(work));
    inFlight.add(work);
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new InputError(`cannot listen on ${host}, port ${port}: ${messageOf(error)}. Give another --port or --host`);
  });
  const { address, family, port: bound } = server.address() as AddressInfo;
  return {
    url: `http://${family === "IPv6" ? `[${address}]` : address}:${bound}`,
    solver,
    async close() {
      closing = true;
      server.close();
      await Promise.all(inFlight);
      server.closeAllConnections();
    },
  };
}

/** Resolves once a response has been sent, or its client has gone. One that waits behind another has no event of its own. */
function closed(response: ServerResponse): Promise<void> {
  const { socket } = response.req;
  return new Promise((resolve) => {
    function done(): void {
      socket.off("close", done);
      resolve();
    }
    for (const source of [response, socket]) source.once("close", done);
  });
}

/** Any other failure is the strategy's, and a 422. */
const statuses: Partial<Record<SolveError["outcome"], RequestError["status"]>> = {
  context_overflow: 400,
  cap: 402,
  crashed: 500,
  error: 502,
};

/** Sampling, thinking and token caps are passed over: clients send their own defaults, and the study's were measured. */
function promptOf(protocol: Protocol, body: JsonObject): AgentPrompt {
  const { prompt, problem } = readRequest(protocol, body);
  if (prompt.tools)
    throw new RequestError(
      400,
      'tools: a strategy cannot call a client\'s tools. Name them in the study, as "tools" or "mcp"',
    );
  if (prompt.schema)
    throw new RequestError(
      400,
      "a strategy's reply cannot be held to a JSON format. Leave it out, and ask in the message",
    );
  if (problem) throw new RequestError(400, problem);
  return prompt;
}

/** A reply that is paid for goes to its client even if the disk is full. */
function addTask(file: string, row: object, onNotice: ServeOptions["onNotice"]): void {
  try {
    appendFileSync(file, `${jsonWithoutSecrets(row)}\n`, { mode: 0o600 });
  } catch (error) {
    onNotice?.(`A request was not logged: ${messageOf(error)}`);
  }
}
