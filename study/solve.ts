/** Answers live requests with a study's one strategy and model. */
import { randomUUID } from "node:crypto";
import { z } from "zod";
import { toMessage } from "../harness/bridge/chat.ts";
import type { Field } from "../harness/bridge/fields.ts";
import { withSystemPrompt } from "../harness/bridge/protocol.ts";
import { readRequest } from "../harness/bridge/protocols.ts";
import { LiveGateway } from "../harness/calls/live-gateway.ts";
import type { Message } from "../harness/contracts/provider.ts";
import type { Tool } from "../harness/contracts/tool.ts";
import { InputError } from "../harness/pure/errors.ts";
import { isObject, type JsonObject } from "../harness/pure/json.ts";
import { count } from "../harness/pure/text.ts";
import { withoutSecrets } from "../harness/secrets.ts";
import { answerLive, type LiveBill, type LiveFailure, type LiveReply } from "../harness/trial/live.ts";
import { copy } from "../harness/trial/prompt.ts";
import { withToolDefaults } from "../tasks/external/module.ts";
import { type CheckedStudy, DEFAULT_CONCURRENCY, type Study } from "./config/schema.ts";
import { checkAgents } from "./load/agent.ts";
import { runSetupOf } from "./load/load.ts";
import type { StudyModel } from "./load/model.ts";
import { loadModels, modelsOfCell } from "./load/models.ts";
import { checkModes, maxCostOf, notApplicable } from "./load/preflight.ts";
import { loadRequestFormat, type RequestFormat } from "./load/request-format.ts";
import { loadStrategy } from "./load/strategy.ts";
import { toolMistake } from "./load/tasks.ts";
import type { PlannedStudy, Planning } from "./plan/planned-study.ts";
import { type StudyOptions, withPlan } from "./prepare.ts";
import { at, StudyError } from "./validation.ts";

export type SolverOptions = Omit<StudyOptions, "shard">;

/** What `solve` takes. */
interface SolveRequest {
  /** The conversation so far. Each message is a `Message`, or is in Chat Completions' form: `{ role, content }`. */
  messages: readonly (Message | { role: string; content?: unknown })[];
  /** In place of the study's own. */
  tools?: readonly Tool[];
  /** Aborting it ends the request's calls, and no other's. */
  signal?: AbortSignal;
}

/** What `solve` gives. */
export interface Solution extends LiveReply, LiveBill {}

/** A request that got no reply. What it took until then is here too. */
export class SolveError extends Error implements LiveBill {
  override name = "SolveError";
  declare readonly outcome: LiveFailure["outcome"];
  declare readonly costUsd: LiveBill["costUsd"];
  declare readonly modelCalls: number;
  declare readonly usage: LiveBill["usage"];
  declare readonly events: LiveBill["events"];

  constructor({ reason, events, ...rest }: LiveFailure & LiveBill) {
    super(withoutSecrets(`${rest.outcome}: ${reason}`));
    // An error is often logged, and the trace holds the whole conversation.
    Object.defineProperty(Object.assign(this, rest), "events", { value: events });
  }
}

/** One strategy on one model, ready for any number of requests at once. */
export interface Solver {
  /** Such as "cot on anthropic:claude-sonnet-4-6". */
  readonly label: string;
  /** Whether its model is a simulated one, whose replies and costs are made up. */
  readonly simulated: boolean;
  /** The cap on what all its requests spend together, in dollars, if it has one. */
  readonly maxCost: number | undefined;
  /** Null if the cost of any reply is unknown. */
  readonly spentUsd: number | null;
  /** Rejects with an `InputError` before any call, or with a `SolveError`. */
  solve(request: SolveRequest): Promise<Solution>;
}

/** Makes a solver from a study with one model and one strategy, such as the winner.yaml that `tune` writes. */
export function createSolver(study: Study | string, options: SolverOptions = {}): Promise<Solver> {
  return openSolver(study, { ...options, takesTools: true });
}

/** `takesTools` says whether requests can bring tools of their own. */
export function openSolver(study: Study | string, options: SolverOptions & { takesTools: boolean }): Promise<Solver> {
  let whole: CheckedStudy;
  function withoutSuites(given: CheckedStudy): CheckedStudy {
    whole = { ...given, batch: false, stopEarly: false };
    return { ...whole, suites: [] };
  }
  return withPlan(study, { ...options, adapt: withoutSuites }, async (planned, planning) =>
    loadSolver(planned, planning, await loadRequestFormat(whole, planning, options.onNotice), options),
  );
}

async function loadSolver(
  study: PlannedStudy,
  planning: Planning,
  format: RequestFormat,
  { onNotice, takesTools }: SolverOptions & { takesTools: boolean },
): Promise<Solver> {
  const loading = { ...planning, study };
  const [entry, second] = study.strategies;
  if (!entry || second) throw notOne("strategies", count(study.strategies.length, "strategy", "strategies"));
  const strategy = await loadStrategy(entry, loading);
  const { contestant, children, limits } = strategy;
  const loaded = await loadModels({ models: study.models }, [strategy], loading);
  const model = loaded.models[0] as StudyModel;
  const { purposes, models } = modelsOfCell(strategy, model, loaded);
  // Further models are there only for the strategy to name.
  if (loaded.models.some((other) => !models.includes(other)))
    throw notOne("models", count(study.models.length, "model"));
  const parts = [strategy, ...children.map((child) => child.loaded)];
  for (const { examples, path } of parts) await at(path, () => examples?.check(""));
  checkAgents(study, parts, models);
  checkModes(study, models, false);
  const maxCost = maxCostOf(study, models);
  const cap = typeof maxCost === "number" ? maxCost : undefined;

  // A cascade from `tune` has its models in its label already.
  const on = ` on ${model.label}`;
  const label = contestant.label.endsWith(on) ? contestant.label : contestant.label + on;
  function checkFit(suite: Parameters<typeof notApplicable>[3]): void {
    const reason = notApplicable(strategy, model, loaded.all, suite);
    if (reason) throw new InputError(`${label} cannot answer: ${reason.replace("the suite", "the request")}`);
  }
  checkFit(format.suite ?? { needsTools: false, tools: new Map(), incomparable: false });
  const lacking =
    format.missing.length > 0 &&
    contestant.strategy.takesTools &&
    `${label} was measured with tools that belong to the tasks of ${format.suite?.label}: ${format.missing.map(({ name }) => name).join(", ")}`;
  const needsTools = lacking && format.missing.some(({ optional }) => !optional);
  if (needsTools && !takesTools)
    throw new InputError(`${lacking}. To serve it, use a task file whose "tools" or "mcp" names your real ones`);
  if (lacking && !needsTools) onNotice?.(`${lacking}. Requests do not get them.`);

  for (const each of models) await each.connect();
  const gateway = new LiveGateway(models, study.concurrency ?? DEFAULT_CONCURRENCY, cap ?? Infinity);
  const shared = runSetupOf(study, loaded);
  const run = { ...shared, limits: { ...shared.limits, ...limits } };
  const cell = { ...contestant, model, purposes };

  return {
    label,
    simulated: model.simulated,
    maxCost: cap,
    get spentUsd() {
      return gateway.spend.totals.usd;
    },
    async solve(request) {
      const { system, messages } = readMessages(request?.messages);
      const tools = request.tools && readTools(request.tools);
      if (needsTools && !tools) throw new InputError(`${lacking}. Give solve the real ones, as tools`);
      if (tools) {
        const byName = new Map(tools.map((tool) => [tool.name, tool]));
        checkFit({ needsTools: tools.some(({ optional }) => !optional), tools: byName, incomparable: false });
      }
      const id = randomUUID();
      const result = await answerLive({
        ...{ id, run, cell, warn: onNotice, signal: request.signal },
        task: { id, open: (context) => format.open({ id, system, messages, tools }, context) },
        calls: gateway.open(id),
        keepsProse: !format.suite,
      });
      if ("outcome" in result) throw new SolveError(result);
      if (system !== undefined) result.messages.unshift({ role: "user", text: system, system: true });
      return result;
    },
  };
}

const notOne = (key: string, found: string) =>
  new StudyError(
    [key],
    `live requests need one strategy on one model, and this study has ${found}. Keep one, or use the winner.yaml of "stratbench tune"`,
  );

const block = z.union([
  z.looseObject({ type: z.enum(["text", "thinking"]), text: z.string() }),
  z.looseObject({ type: z.literal("tool_call"), id: z.string(), name: z.string() }),
  z.looseObject({ type: z.literal("opaque") }),
]);
const toolResult = z.object({ id: z.string(), ok: z.boolean(), text: z.string() });
const neutralMessage = z.discriminatedUnion("role", [
  z.strictObject({ role: z.literal("user"), text: z.string(), system: z.literal(true).optional() }),
  z.strictObject({ role: z.literal("assistant"), blocks: z.array(block) }),
  z.strictObject({ role: z.literal("tool"), results: z.array(toolResult), text: z.string().optional() }),
]);

function readMessages(given: unknown): { system?: string; messages: Message[] } {
  if (!Array.isArray(given) || !given.every(isObject))
    throw new InputError('solve takes a list of messages, as in solve({ messages: [{ role: "user", content: "…" }] })');
  function toNeutral(turn: Field): Message {
    const fields = turn.object() ?? {};
    if ("content" in fields || "tool_calls" in fields) return toMessage(turn);
    if (neutralMessage.safeParse(fields).success) return fields as Message;
    return turn.refuse("expected { role, content }, or a message that solve gave") ?? { role: "user", text: "" };
  }
  const read = (body: Field) => withSystemPrompt(undefined, body.get("messages").items().map(toNeutral));
  const { prompt, problem } = readRequest({ read }, copy({ messages: given }) as JsonObject);
  if (problem) throw new InputError(problem);
  if (!prompt.messages.some((message) => message.role === "user" && !message.system && message.text.trim()))
    throw new InputError("there must be a message from the user, with some text");
  return prompt;
}

function readTools(given: readonly unknown[]): Tool[] {
  if (!Array.isArray(given) || !given.every(isObject)) throw new InputError("tools must be a list of tools");
  const tools = given.map(withToolDefaults);
  for (const tool of tools) {
    const mistake = toolMistake(tool, tools);
    if (mistake) throw new InputError(`tool "${tool.name}" ${mistake}`);
  }
  return tools;
}
