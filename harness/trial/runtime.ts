import { LOOP_LIMITS, MAX_FREE_OPERATIONS, MAX_IDLE_MS, withDefaults } from "../budget/limits.ts";
import { TrialBudget } from "../budget/trial-budget.ts";
import type { Failed } from "../calls/call.ts";
import { Cancellation } from "../cancellation.ts";
import type { Hints } from "../contracts/hints.ts";
import { isModelFailure, type Prompt } from "../contracts/provider.ts";
import type { Amounts, Endpoints, Note, Reply, Runtime } from "../contracts/runtime.ts";
import type { GradedCall, World } from "../contracts/task.ts";
import type { Tool } from "../contracts/tool.ts";
import { totalTokens } from "../contracts/usage.ts";
import type { Model } from "../providers/model.ts";
import { InputError, messageOf } from "../pure/errors.ts";
import type { RecordedReply } from "../store/events.ts";
import { answerModeOf, toolsOf } from "./brief.ts";
import type { Clock } from "./clock.ts";
import { Conversation } from "./conversation.ts";
import { type AgentOperations, type Opener, TrialEndpoints } from "./endpoints.ts";
import { EventClock } from "./event-clock.ts";
import { ModelCalls } from "./model-calls.ts";
import { copy } from "./prompt.ts";
import { RealClock } from "./real-clock.ts";
import type { Closure, Head, TrialSetup } from "./setup.ts";
import type { TrialState } from "./state.ts";
import type { TaskCalls } from "./task-calls.ts";
import type { TaskSession } from "./task-session.ts";
import type { Toolbox } from "./toolbox.ts";
import { WallClock } from "./wall-clock.ts";

export const neverSettles = <T>() => new Promise<T>(() => {});

/** A strategy that makes this many calls on a closed trial is looping without waiting for any of them. */
const MAX_CALLS_AFTER_CLOSE = 100_000;

/** One model call of the strategy's. */
export interface Asking {
  model: Model;
  purpose: string;
  prompt: Prompt;
  hints?: Hints;
  span?: string;
}

/** What lies beneath a strategy's `Runtime`, for all its turns: the clock, the limits and what has been used. */
export class TrialRuntime {
  readonly state: TrialState<TrialSetup>;
  readonly world: World;
  readonly taskCalls: TaskCalls;
  readonly tools: Tool[];
  readonly conversation: Conversation;
  readonly toolbox: Toolbox;
  readonly calls: ModelCalls;
  clock: Clock;
  readonly used: Amounts = { calls: 0, tools: 0, tokens: 0, cost: 0, seconds: 0 };
  /** Its tool calls, at the places of their `seq`. */
  readonly toolCalls: GradedCall[] = [];
  readonly limits: Amounts;
  /** The tool marked `ends` that has run, if one has. */
  endedBy: string | undefined;
  /** Called when the strategy may do no more. */
  onHalt = () => {};

  readonly #setup: TrialSetup;
  readonly #work = new Set<Promise<void>>();
  readonly #budget: TrialBudget;
  #free = 0;
  #open = true;
  #callsAfterClose = 0;
  #timer: NodeJS.Timeout | undefined;
  /** Set once the strategy has opened its endpoints. */
  #agent: TrialEndpoints | undefined;
  #halted: Cancellation | undefined;

  constructor(session: TaskSession<TrialSetup>, world: World) {
    const { state } = session;
    const { setup } = state;
    this.state = state;
    this.#setup = setup;
    this.clock = new (setup.realTime ? RealClock : EventClock)(() => this.#watch());
    const { strategy, params } = setup.cell;
    this.limits = withDefaults(setup.run.limits, strategy.bounded?.(params) ? undefined : LOOP_LIMITS);
    this.world = world;
    this.taskCalls = session.calls;
    this.#budget = new TrialBudget(this.limits);
    this.calls = new ModelCalls(state);
    this.tools = strategy.takesTools ? toolsOf(world) : [];
    this.toolbox = session.toolbox(world, this.tools, setup.cell.model);
    this.conversation = new Conversation(world);
    state.now = () => this.clock.now;
    state.onClose = () => this.halt();
  }

  budget(): ReturnType<Runtime["budget"]> {
    const left = withDefaults(this.#setup.run.limits);
    for (const name of Object.keys(left) as (keyof Amounts)[]) left[name] -= this.used[name];
    return { used: { ...this.used }, left };
  }

  /** Whether the strategy may still act. */
  get open(): boolean {
    return this.#open;
  }

  /** Aborted when the trial halts. It is made on first use, since most trials never need one. */
  get halted(): AbortSignal {
    this.#halted ??= new Cancellation();
    return this.#halted.signal;
  }

  get timedByWallClock(): boolean {
    return this.#agent !== undefined;
  }

  /** Whether a later turn may follow, which must be shown this one's tool calls. */
  get keepsTurns(): boolean {
    return this.world.user !== undefined || this.#setup.realTime === true;
  }

  /** Makes every later call wait for ever. */
  halt(): void {
    this.#open = false;
    this.clock.stop();
    this.#agent?.end();
    this.#halted?.cancel("halted");
    clearTimeout(this.#timer);
    this.onHalt();
  }

  /** Halts, and resolves once the calls in flight have finished and been charged. */
  async end(): Promise<void> {
    this.halt();
    while (this.#work.size > 0) await Promise.all(this.#work);
  }

  trip(name: keyof Amounts): void {
    const reason = `${name}=${this.#setup.run.limits[name] ?? LOOP_LIMITS[name]}`;
    this.state.close(this.state.rejection ?? { outcome: "limit", reason });
  }

  /** Closes the trial on misuse instead of throwing, since a strategy could catch the exception and loop for ever. */
  guard<T>(operation: () => Promise<T>): Promise<T> {
    if (!this.#open) {
      // Such a loop never yields, so only an exception can end it and let the process hear a signal.
      if (++this.#callsAfterClose > MAX_CALLS_AFTER_CLOSE) throw new Error("the trial is over: await each call");
      return neverSettles();
    }
    clearTimeout(this.#timer);
    try {
      return operation();
    } catch (error) {
      // An InputError here is a request that the study's model cannot take, which is no failure of the strategy.
      this.state.close({ outcome: error instanceof InputError ? "error" : "crashed", reason: messageOf(error) });
      return neverSettles();
    } finally {
      if (this.#open && this.clock.idle && !this.#agent) this.#watch();
    }
  }

  #watch(): void {
    clearTimeout(this.#timer);
    const reason = `the strategy neither finished nor used its runtime for ${MAX_IDLE_MS / 1000} s`;
    this.#timer = setTimeout(() => this.state.close({ outcome: "crashed", reason }), MAX_IDLE_MS);
  }

  /** Counts a call against its limit, or trips it. */
  admit(name: "calls" | "tools"): boolean {
    if (this.used[name] >= this.limits[name]) this.trip(name);
    else this.used[name]++;
    return this.#open;
  }

  admitFree(): boolean {
    if (++this.#free > MAX_FREE_OPERATIONS)
      this.state.close({ outcome: "limit", reason: `over ${MAX_FREE_OPERATIONS} waits and notes` });
    return this.#open;
  }

  /** Puts an operation on the clock. `work` gives its duration and what it delivers, or nothing if it closed the trial. */
  operate<T>(span: string | undefined, work: (head: Head) => Promise<[number, () => T] | undefined>) {
    const finish = this.clock.start();
    return new Promise<T>((resolve) => {
      const deliver = (value: () => T) => {
        const delivered = value();
        this.used.seconds = this.clock.now / 1000;
        const over = (["tokens", "cost", "seconds"] as const).find((name) => this.used[name] > this.limits[name]);
        if (over) this.trip(over);
        else if (this.#open) resolve(delivered);
      };
      const running = work(this.state.head(span))
        .then((done) => done && finish(done[0], () => deliver(done[1])))
        .catch((error) => this.state.close({ outcome: "error", reason: `the task failed: ${messageOf(error)}` }))
        .then(() => void this.#work.delete(running));
      this.#work.add(running);
    });
  }

  /** Runs something of the task's own between two turns. It takes no time on the clock. */
  offTheClock<T>(work: () => Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    const finish = this.clock.start();
    return work().then((result) => new Promise((resolve) => finish(0, () => resolve(result))));
  }

  openEndpoints(opener: Opener, operations: AgentOperations): Promise<Endpoints> {
    const { noAgents } = this.#setup.run;
    if (noAgents) throw new InputError(noAgents);
    if (!this.#agent) {
      if (!this.clock.idle) throw new Error("open the endpoints with no call in flight");
      this.clock.stop();
      this.clock = new WallClock(
        this.clock.now,
        () => this.clock.now > this.limits.seconds * 1000 && this.trip("seconds"),
      );
      this.#agent = new TrialEndpoints(this.state, this.world);
    }
    // Loading and opening the endpoints is the harness's work, so it is an operation that takes no time.
    const opened = this.clock.start();
    const endpoints = this.#agent.open(opener, operations);
    if (this.#setup.signal?.aborted) this.state.close({ outcome: "stopped" });
    return endpoints.finally(() => opened(0, () => {}));
  }

  /** A failed call closes the trial, unless `passOn` gives something for the caller to handle. */
  send<T>(
    { model, purpose, prompt, hints, span }: Asking,
    give: (reply: Reply, recorded: RecordedReply) => T,
    passOn?: (failed: Failed) => T | undefined,
  ): Promise<T> {
    if (!this.admit("calls")) return neverSettles();
    const world = this.world;
    const maxTokens = model.maxTokens(prompt);
    const { rejection } = this.state;
    const freeText = answerModeOf(world) === "text";
    const oracle = { solver: world.solver?.bind(world), steps: world.steps ?? 3, hints, freeText };
    return this.operate(span, async (head) => {
      const { worst, send } = this.calls.prepare(head, { model, purpose, prompt, maxTokens, oracle });
      const settle = await this.#budget.take({ tokens: worst.tokens, cost: worst.usd });
      if (typeof settle === "string") return void this.trip(settle);
      const answer = await send();
      if (answer.status !== "answered") {
        const closure: Closure =
          answer.status === "failed"
            ? { outcome: isModelFailure(answer.kind) ? answer.kind : "error", reason: answer.message }
            : { outcome: "stopped" };
        const passed = answer.status === "failed" && this.#open ? passOn?.(answer) : undefined;
        if (passed) this.state.rejection = closure;
        else this.state.close(closure);
        settle({ tokens: 0, cost: 0 });
        return passed ? [0, () => passed] : undefined;
      }
      const { reply, costUsd, durationMs } = answer.event;
      const spent = { tokens: reply.usage ? totalTokens(reply.usage) : 0, cost: costUsd ?? 0 };
      settle(spent);
      return [
        durationMs,
        () => {
          if (this.state.rejection === rejection) this.state.rejection = undefined;
          this.used.tokens += spent.tokens;
          this.used.cost += spent.cost;
          if (this.keepsTurns) this.conversation.modelReplied(reply.blocks);
          return give(answer.deliver(), reply);
        },
      ];
    });
  }

  note(note: Note, span?: string): void {
    if (this.admitFree()) this.state.record({ type: "note", ...this.state.head(span), note: copy(note) });
  }
}
