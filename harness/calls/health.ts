import { costOf, worstCase } from "../budget/cost.ts";
import { isModelFailure, type ProviderError } from "../contracts/provider.ts";
import type { Event, RecordedReply } from "../store/events.ts";
import type { Price } from "../store/format.ts";
import type { Call } from "./call.ts";
import { FirstReplies } from "./first-replies.ts";
import { MAX_RETRY_AFTER_MS } from "./retry.ts";

/** When this many calls in a row run out of attempts, with no answer between them, the server is taken to be down. */
const OUTAGE = 25;
/** When every call for this many tasks is rejected before any is answered, the fault lies in the model's settings. */
const FIRST_ROWS = 5;

/** Stands in for an unknown price. Only the ratio of its rates matters, and no known model's is steeper. */
const RELATIVE_PRICE: Price = { input: 1, output: 10, cacheRead: 0.1, cacheWrite: 1.25, source: "", date: "" };

/** How many times its price a reply was billed, by the server's own account. */
const markup = (reply: RecordedReply | undefined, price: Price) =>
  reply?.costUsd ? reply.costUsd / (costOf(reply.usage, price) || Infinity) : 0;

/** Follows how one model's calls end, and says when the run should stop instead of failing trial after trial. */
class ModelHealth {
  /** Whether a reply passed its token cap before this process began. */
  overranEarlier = false;
  /** For its calls that ask for thinking, and for the others. */
  readonly #firstReplies = [new FirstReplies(), new FirstReplies()] as const;
  /** The dearest reply whose cost its request did not bound. */
  #unboundedUsd = 0;
  /** The reply for whose tokens the server stated the highest cost. */
  #dearest: RecordedReply | undefined;
  #answered = false;
  #answeredEarlier = false;
  #givenUp = 0;
  readonly #firstRows = new Set<number>();
  /** Calls of the first rows that have not been rejected. */
  #notRejected = 0;

  /** Takes in one of the model's replies from the journal of a run that resumes. */
  read(event: Extract<Event, { type: "model" }>): void {
    this.#answeredEarlier = true;
    this.overranEarlier ||= passedTokenCap(event.reply);
    this.billed(event.reply, event.costUsd ?? 0);
    this.firstReplies(event.thinking).read(event);
  }

  firstReplies(asksForThinking: unknown): FirstReplies {
    return this.#firstReplies[asksForThinking ? 1 : 0];
  }

  /** Learns from a bill what later calls may cost. */
  billed(reply: RecordedReply, usd: number, call?: Call): void {
    if (markup(reply, RELATIVE_PRICE) > markup(this.#dearest, RELATIVE_PRICE)) this.#dearest = reply;
    if (passedTokenCap(reply) || !reply.usage || (call && usd > this.worstUsd(call)))
      this.#unboundedUsd = Math.max(this.#unboundedUsd, usd);
  }

  /** The most that an attempt may cost, given what the server has billed so far. */
  worstUsd({ model, request, worstUsd }: Call): number {
    const times = markup(this.#dearest, model.price ?? RELATIVE_PRICE);
    if (model.price) return worstUsd * Math.max(1, times) + this.#unboundedUsd;
    return (times && times * worstCase(request, RELATIVE_PRICE).usd) + this.#unboundedUsd;
  }

  started(row: number): void {
    if (this.#firstRows.size < FIRST_ROWS) this.#firstRows.add(row);
    if (this.#firstRows.has(row)) this.#notRejected++;
  }

  answered(): void {
    this.#answered = true;
    this.#givenUp = 0;
  }

  /** Gives the reason to stop the run, if there is one, as the words that follow the model's label. */
  failed({ kind, message, retryAfterMs = 0 }: ProviderError, row: number, lastAttempt: boolean): string | undefined {
    if (kind === "fatal" || (kind === "unreachable" && (lastAttempt || !this.#answered))) return `: ${message}`;
    if (retryAfterMs > MAX_RETRY_AFTER_MS)
      return ` asks for a wait of ${Math.round(retryAfterMs / 60_000)} minutes: ${message}`;
    if (!lastAttempt || isModelFailure(kind)) return undefined;
    if (kind !== "rejected")
      return ++this.#givenUp >= OUTAGE
        ? ` seems to be down, after ${OUTAGE} calls given up in a row: ${message}`
        : undefined;
    if (this.#firstRows.has(row)) this.#notRejected--;
    const hopeless = this.#firstRows.size === FIRST_ROWS && this.#notRejected === 0;
    return hopeless && !this.#answered && !this.#answeredEarlier
      ? ` rejected all of its first calls: ${message}. "stratbench doctor" checks a model's settings`
      : undefined;
  }
}

export const passedTokenCap = (reply: RecordedReply | undefined): boolean =>
  reply?.anomalies?.includes("over_token_cap") ?? false;

/** The health of each model, by label. */
export class Health {
  readonly #models = new Map<string, ModelHealth>();

  of(label: string): ModelHealth {
    const health = this.#models.get(label) ?? new ModelHealth();
    this.#models.set(label, health);
    return health;
  }

  read(event: Event): void {
    if (event.type === "model" && !event.reused) this.of(event.model).read(event);
    if (event.type === "correction") this.of(event.model).firstReplies(event.thinking).restore(event.capabilities);
  }
}
