import type { Bridge } from "../bridge/bridge.ts";
import type { AgentModel, AgentReply, BridgeHost, Rejected } from "../bridge/host.ts";
import type { Failed } from "../calls/call.ts";
import { type AgentPrompt, isModelFailure } from "../contracts/provider.ts";
import type { Brief, Contestant, Endpoints, Runtime } from "../contracts/runtime.ts";
import type { Ending } from "../contracts/strategy.ts";
import type { World } from "../contracts/task.ts";
import type { Model } from "../providers/model.ts";
import { toChatMessages } from "../providers/openai/wire.ts";
import { unknownChoice } from "../pure/errors.ts";
import { withoutSecrets } from "../secrets.ts";
import { copy, systemOf } from "./prompt.ts";
import type { TrialSetup } from "./setup.ts";
import type { TrialState } from "./state.ts";

/** The purpose of every call that comes through the endpoints. */
export const AGENT_PURPOSE = "agent";

/** Endpoints as the built-in `agent` gets them. */
export interface ProgramEndpoints extends Endpoints {
  /** Runs work that is the harness's, so that it is no part of the agent's time. It must not reject. */
  offTheClock<T>(work: () => Promise<T>): Promise<T>;
}

/** Who opens endpoints: the cell's strategy, or a child. */
export interface Opener {
  contestant: Contestant;
  brief: Brief;
  /** It answers the names that are not in `models`. */
  model: Model;
  /** The study's labels, by the names that the agent asks for. */
  models: Readonly<Record<string, string>>;
  span?: string;
}

/** What an agent's requests lead to. */
export interface AgentOperations extends Pick<Runtime, "call" | "note">, Pick<ProgramEndpoints, "offTheClock"> {
  send(model: Model, prompt: AgentPrompt): Promise<AgentReply | Rejected>;
}

/**
 * The failure of a call as an agent is to get it, if it is one that the agent would meet without stratbench and may
 * handle, as by shortening its prompt. The server's rejection of a translated request may be the translation's fault.
 */
export function rejectionFor({ forwarded }: AgentPrompt, { kind, message }: Failed): Rejected | undefined {
  const isAgents = isModelFailure(kind) || (forwarded && kind === "rejected" && /^4\d\d /.test(message));
  return isAgents ? { rejected: message, overflow: kind === "context_overflow" } : undefined;
}

/** A trial's endpoints. Each opener has its own, for all its turns. While any are open, stopping the run closes the trial at once. */
export class TrialEndpoints {
  readonly #state: TrialState<TrialSetup>;
  readonly #world: World;
  readonly #opened = new Map<string | undefined, { bridge: Promise<Bridge>; over: AbortController }>();
  readonly #stop = () => this.#state.close({ outcome: "stopped" });

  constructor(state: TrialState<TrialSetup>, world: World) {
    this.#state = state;
    this.#world = world;
    state.setup.signal?.addEventListener("abort", this.#stop);
  }

  async open(opener: Opener, operations: AgentOperations): Promise<ProgramEndpoints> {
    const { contestant, brief, span } = opener;
    const opened = this.#opened.get(span) ?? this.#openBridge(this.#hostOf(opener, operations));
    this.#opened.set(span, opened);
    const examples = contestant.examples?.(brief);
    const afterExamples = (text: string) => [examples, text].filter(Boolean).join("\n\n");
    const first = brief.messages.find(({ role }) => role === "user");
    const messages = brief.messages.map((turn) =>
      turn === first && turn.role === "user" ? { ...turn, text: afterExamples(turn.text) } : turn,
    );
    const tools = brief.tools.map((spec) => ({
      ...spec,
      async run(input: unknown) {
        const { ok, text } = await operations.call(spec.name, withoutSecrets(copy(input ?? {})));
        return ok ? text : `Error: ${text}`;
      },
    }));
    return {
      ...(await opened.bridge).addresses,
      tools,
      goal: afterExamples(brief.goal),
      messages: copy(messages.flatMap(toChatMessages)) as unknown as Endpoints["messages"],
      system: systemOf(contestant, this.#world),
      signal: opened.over.signal,
      offTheClock: operations.offTheClock,
    };
  }

  /** Closes them all, and aborts their signals. */
  end(): void {
    this.#state.setup.signal?.removeEventListener("abort", this.#stop);
    for (const { over } of this.#opened.values()) over.abort();
  }

  #openBridge(host: BridgeHost) {
    const over = new AbortController();
    const bridge = import("../bridge/bridge.ts").then(async ({ openBridge }) => {
      const bridge = await openBridge(host);
      if (over.signal.aborted) bridge.close();
      over.signal.addEventListener("abort", () => bridge.close());
      return bridge;
    });
    return { bridge, over };
  }

  #hostOf({ contestant, brief, model: own, models }: Opener, { call, note, send }: AgentOperations): BridgeHost {
    const known = this.#state.setup.run.models;
    const forAgent = (model: Model): AgentModel => ({
      ...model,
      ask({ forwarded, ...given }) {
        const prompt: AgentPrompt = {
          ...withStudySampling(copy(given), model, contestant.temperature),
          forwarded,
          fromAgent: true,
        };
        // This throws if the model is known to reject the prompt, so that the agent gets a 400 and the trial goes on.
        const cap = model.maxTokens(prompt);
        return send(model, prompt).then((reply) => {
          if ("rejected" in reply) note({ kind: "text", text: `The agent was given this error: ${reply.rejected}` });
          else if (reply.stop === "length" && cap < (prompt.maxTokens ?? Infinity))
            note({ kind: "text", text: "The model's token cap cut off a reply.", limit: `maxTokens=${cap}` });
          return reply;
        });
      },
    });
    const named = new Map(
      Object.entries(models).map(([name, label]) => {
        const model = known.get(label);
        if (!model) throw new Error(unknownChoice("model", label, [...known.keys()]));
        return [name, model];
      }),
    );
    return {
      brief,
      call,
      model: (name) => forAgent(named.get(name) ?? own),
      note: (text) => note({ kind: "text", text }),
      refused: (why) => {
        this.#state.refusal ??= why;
      },
    };
  }
}

/**
 * An agent's sampling counts only where the study sets none. Frameworks send defaults of their own, and a cell that is
 * labelled `temperature=0` must not run at another. `temperature` is the strategy's, which comes before the model's.
 */
function withStudySampling(given: AgentPrompt, { sampling }: Model, temperature: number | undefined): AgentPrompt {
  const own = (name: "temperature" | "topP" | "topK") => (sampling?.[name] === undefined ? given[name] : undefined);
  return { ...given, temperature: temperature ?? own("temperature"), topP: own("topP"), topK: own("topK") };
}

/** An ending is stored, and a plug-in may have put a secret in it. One of the wrong type is left as it is. */
export function endingWithoutSecrets(ending: Ending): Ending {
  if (typeof ending === "string") return withoutSecrets(ending);
  const { text, gaveUp } = Object(ending) as Record<string, unknown>;
  if (typeof gaveUp === "string") return { ...ending, gaveUp: withoutSecrets(gaveUp) };
  return typeof text === "string" && withoutSecrets(text) !== text ? { ...ending, text: withoutSecrets(text) } : ending;
}
