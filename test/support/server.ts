import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * A loopback server of both protocols: Messages (streams and batches too) and chat completions.
 *
 * `answer(request)` gives the reply's text, or `{ text, thinking, calls, stop, usage, model, delayMs }`, or a failure:
 * `{ status, error, headers }`, `{ drop: true }`, `{ cut: true }` (ends half-way), `{ stall: true }`; or `{ raw }` for a whole body.
 * `request` is `{ body, headers, prompt, index }`. In a batch, `{ expired: true }` is a result too.
 */
export async function startServer(answer = () => "<answer>0</answer>", { batchPolls = 1 } = {}) {
  const state = { requests: [], batches: [], inFlight: 0, peak: 0, hold: false, dropSubmissions: false };
  const reply = async (body, headers) => {
    const request = { body, headers, prompt: promptOf(body), index: state.requests.length, at: performance.now() };
    state.requests.push(request);
    const given = await answer(request);
    return typeof given === "string" ? { text: given } : given;
  };

  async function serveBatches(path, body, response) {
    if (body) {
      const results = [];
      for (const { custom_id, params } of body.requests)
        results.push({ custom_id, result: batchResult(await reply(params, {}), params) });
      state.batches.push({ id: `msgbatch_${state.batches.length}`, polls: 0, results });
    }
    if (body && state.dropSubmissions) return response.destroy();
    const batch = body ? state.batches.at(-1) : state.batches.find(({ id }) => path.split("/").includes(id));
    if (path.endsWith("/results"))
      return response.end(
        batch.results
          .toReversed()
          .map((line) => `${JSON.stringify(line)}\n`)
          .join(""),
      );
    const ended = !body && !state.hold && ++batch.polls >= batchPolls;
    const results_url = ended ? `${url}/v1/messages/batches/${batch.id}/results` : null;
    json(response, 200, { id: batch.id, processing_status: ended ? "ended" : "in_progress", results_url });
  }

  const server = createServer(async (request, response) => {
    const chunks = [];
    try {
      for await (const chunk of request) chunks.push(chunk);
    } catch {
      return;
    }
    const body = chunks.length > 0 ? JSON.parse(Buffer.concat(chunks).toString()) : undefined;
    if (request.url.includes("/batches")) return serveBatches(request.url, body, response);
    state.peak = Math.max(state.peak, ++state.inFlight);
    const given = await reply(body, request.headers);
    if (given.delayMs) await sleep(given.delayMs);
    state.inFlight--;
    if (given.stall) return;
    if (given.drop) return request.socket.destroy();
    if (given.status)
      return json(response, given.status, { type: "error", error: { message: "no", ...given.error } }, given.headers);
    const isChat = request.url.endsWith("/chat/completions");
    const whole = given.raw ?? (isChat ? chat : message)(given, body);
    if (body.stream) {
      const events = (isChat ? chatEvents : messageEvents)(whole);
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(events.slice(0, given.cut ? 2 : undefined).join(""));
    } else if (given.cut) {
      response.writeHead(200, { "content-type": "application/json" });
      response.write(JSON.stringify(whole).slice(0, 40), () => request.socket.destroy());
    } else json(response, 200, whole);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", 2048, resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(state, {
    url,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "test-key",
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: "test-key",
      OLLAMA_HOST: url,
    },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  });
}

function json(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}

function promptOf({ messages }) {
  const textOf = (content) =>
    Array.isArray(content) ? content.map((block) => block.text ?? block.content ?? "").join("\n") : content;
  return messages.map(({ content }) => textOf(content)).join("\n");
}

function message({ text, thinking, calls = [], stop, usage, model }, body) {
  return {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: model ?? body.model,
    content: [
      ...(thinking ? [{ type: "thinking", ...thinking }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map((call, n) => ({ type: "tool_use", id: `toolu_${n}`, ...call })),
    ],
    stop_reason: stop ?? (calls.length > 0 ? "tool_use" : "end_turn"),
    usage: usage ?? { input_tokens: 100, output_tokens: 20 },
  };
}

function chat({ text, thinking, calls, stop, usage, model }, body) {
  const tool_calls = calls?.map(({ name, input }, n) => ({
    id: `call_${n}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));
  const turn = { role: "assistant", content: text ?? null, reasoning_content: thinking?.thinking, tool_calls };
  return {
    model: model ?? body.model,
    choices: [{ index: 0, message: turn, finish_reason: stop ?? (calls ? "tool_calls" : "stop") }],
    usage: usage === undefined ? { prompt_tokens: 100, completion_tokens: 20 } : usage,
  };
}

function batchResult(given, params) {
  if (given.expired) return { type: "expired" };
  if (given.status)
    return { type: "errored", error: { type: "error", error: { type: "api_error", message: "no", ...given.error } } };
  return { type: "succeeded", message: message(given, params) };
}

const halves = (text) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

function messageEvents({ content, stop_reason, usage, ...head }) {
  const deltas = (block) => {
    if (block.type === "text") return halves(block.text).map((text) => ({ type: "text_delta", text }));
    if (block.type === "thinking")
      return halves(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking }));
    return halves(JSON.stringify(block.input)).map((partial_json) => ({ type: "input_json_delta", partial_json }));
  };
  const empty = { text: { text: "" }, thinking: { thinking: "" }, tool_use: { input: {} } };
  return [
    {
      type: "message_start",
      message: { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    ...content.flatMap((block, index) => [
      { type: "content_block_start", index, content_block: { ...block, ...empty[block.type] } },
      ...deltas(block).map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
    { type: "message_stop" },
  ].map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

function chatEvents({ model, usage, choices: [{ message: turn, finish_reason }] }) {
  const deltas = [
    ...halves(turn.reasoning_content ?? "").map((reasoning_content) => ({ reasoning_content })),
    ...halves(turn.content ?? "").map((content) => ({ content })),
    ...(turn.tool_calls ?? []).flatMap((call, index) => [
      { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] },
      ...halves(call.function.arguments).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
    ]),
  ];
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ delta }] })),
    { choices: [{ delta: {}, finish_reason }] },
    { choices: [], usage },
  ];
  return [...chunks.map((chunk) => `data: ${JSON.stringify({ model, ...chunk })}\n\n`), "data: [DONE]\n\n"];
}
