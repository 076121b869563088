import { billOf } from "../budget/cost.ts";
import type { RunBudget } from "../budget/run-budget.ts";
import { chargeOf } from "../budget/spend.ts";
import type { Cancellation } from "../cancellation.ts";
import { isModelFailure, ProviderError } from "../contracts/provider.ts";
import { asSettings, otherCapField } from "../providers/corrections.ts";
import type { Correction } from "../providers/model.ts";
import type { Event, FailureEvent } from "../store/events.ts";
import type { Answered, Call, Served } from "./call.ts";
import type { Dispatcher, Metered } from "./dispatcher.ts";
import { type Health, passedTokenCap } from "./health.ts";
import { checkReply } from "./reply-checks.ts";
import { backoffMs, isLastAttempt } from "./retry.ts";

interface Options {
  dispatcher: Dispatcher;
  budget: RunBudget;
  health: Health;
  cancellation: Cancellation;
  write(event: Event): void;
}

/** The failure of an attempt that the gateway itself gave up, as for a correction. Unless it is cancelled, it is made again at once. */
class Superseded extends ProviderError {}

/**
 * Every paid call goes through here. It holds each attempt to the spending cap, corrects a model's requests from its
 * first replies, and retries the attempts that fail.
 */
export class Gateway {
  readonly #options: Options;
  /** The attempts in flight, each with what is reserved for it, and what more it has since been found able to cost. */
  readonly #inFlight = new Map<Call, { usd: number; moreUsd: number }>();

  constructor(options: Options) {
    this.#options = options;
  }

  /** Calls of earlier `row`s go first, so that all cells finish a task at about the same time. */
  send(call: Call, row: number): Promise<Served> {
    const health = this.#options.health.of(call.model.label);
    const first = health.firstReplies(call.request.thinking);
    health.started(row);
    return this.#options.dispatcher.enqueue(call, row, async () => {
      await first.turn(call.model);
      return this.#retry(call, row).finally(() => first.release());
    });
  }

  /** Ends the attempts in flight of a trial that is cancelled. Gives whether it had any, whose cost is then unknown. */
  abort(trial: string): boolean {
    const calls = [...this.#inFlight.keys()].filter((call) => call.trial === trial);
    for (const call of calls) call.abort?.(new Superseded("dropped", "aborted"));
    return calls.length > 0;
  }

  async #retry(original: Call, row: number): Promise<Served> {
    const { write, dispatcher } = this.#options;
    const { trial, key, model, cancellation = this.#options.cancellation } = original;
    const health = this.#options.health.of(model.label);
    const first = health.firstReplies(original.request.thinking);
    if (first.changedSinceResume(original))
      cancellation.cancel(
        `the thinking of ${model.label} is now switched in another way than when this run began. Start a new run with --reuse`,
      );
    for (let failures = 0, failedAttempts = 0, timeouts = 0; ; ) {
      const call = { timeouts, ...first.corrected(original) };
      const result = await dispatcher.attempt(call, this.#metered(call, original, row));
      if (!result && cancellation.reason) return { status: "stopped" };
      if (!result) continue;
      if (!(result instanceof Error)) {
        health.answered();
        result.failedAttempts = failedAttempts;
        return result;
      }

      const { kind, message } = result;
      const failure = { type: "failure", trial, key, ...billing(call, result), message } as const;
      failedAttempts++;
      timeouts = call.timeouts;
      if (result instanceof Superseded) {
        write(failure);
        continue;
      }
      const last = isLastAttempt(result, ++failures);
      const reason = health.failed(result, row, last);
      if (reason) cancellation.cancel(model.label + reason);
      write({ ...failure, attempts: last ? failedAttempts : undefined });
      const final = kind === "rejected" || isModelFailure(kind) || !cancellation.reason;
      if (last && final) return { status: "failed", kind, message, failedAttempts };
      await cancellation.sleep(backoffMs(result, failures));
    }
  }

  #metered(call: Call, original: Call, row: number): Metered {
    const { budget, write } = this.#options;
    const { trial, key, model, cancellation = this.#options.cancellation } = call;
    const health = this.#options.health.of(model.label);
    const first = health.firstReplies(call.request.thinking);
    return async (send, reserved) => {
      const usd = health.worstUsd(call);
      const settle = reserved ?? (await budget.reserve(usd, row, cancellation));
      if (!settle) return null;
      const flight = { usd, moreUsd: 0 };
      if (reserved) this.#inFlight.set(call, flight);
      const given = await send(() => {
        // While it waited, replies may have shown that it needs other settings or a larger reservation.
        if (cancellation.reason || first.isStale(call, original) || health.worstUsd(call) > usd) return false;
        this.#inFlight.set(call, flight);
        if (usd > 0 && !model.simulated) write({ type: "reserve", trial, key, usd });
        // The write itself stops the run if the disk is full.
        return !cancellation.reason;
      });
      if (!this.#inFlight.delete(call)) {
        settle(0);
        return null;
      }
      const result = given && !model.simulated ? this.#examine(call, original, given) : given;
      const charge = result ? chargeOf(result instanceof Error ? billing(call, result) : result) : "unsettled";
      if (flight.moreUsd > 0 && typeof charge === "number") budget.spend.add("unsettled", -flight.moreUsd);
      else if (flight.moreUsd > 0) write({ type: "reserve", trial, key, usd: flight.moreUsd });
      settle(charge);
      return result;
    };
  }

  /** Learns from an attempt's result, before its reservation is freed for other calls. Gives what stands of it. */
  #examine(call: Call, original: Call, result: Answered | ProviderError): Answered | ProviderError {
    const { model, request, cancellation = this.#options.cancellation } = call;
    const health = this.#options.health.of(model.label);
    const first = health.firstReplies(request.thinking);
    const failed = result instanceof Error;
    const reply = failed ? replyOf(call, result) : result.reply;
    const supersede = (why: string) => new Superseded("transient", why, { reply: result.reply });
    if (reply) this.#noteBill(call, reply);

    if (first.isStale(call, original) && (failed ? result.kind === "rejected" : first.mayDiffer(call, original)))
      return supersede("the model's settings were corrected while this was in flight");
    const overran = passedTokenCap(reply) && !health.overranEarlier;
    if (overran) this.#abortCallsOf(model.label);
    const fault = first.check(call, result);
    if (fault && "correction" in fault) {
      this.#correct(call, fault.correction);
      return supersede(`the model ${fault.problem}. It is asked again with ${asSettings(fault.correction)}`);
    }
    if (fault) {
      const unless = model.correctable?.settings.thinking === "off" ? ", without thinking=off" : "";
      cancellation.cancel(
        `${model.label} ${fault.problem}. Start afresh with the model's setting ${fault.setting}${unless}`,
      );
      return supersede(`the model ${fault.problem}`);
    }
    if (overran) {
      const other = model.correctable?.settings.capabilities?.tokenCapField ? undefined : otherCapField(model);
      cancellation.cancel(
        `${model.label} wrote ${reply?.usage?.output} tokens under a token cap of ${request.maxTokens}, so its spending cannot be bounded. ${other ? `Try the model's setting ${asSettings(other)}` : "Its server or provider must heed the cap"}. A resume goes on, and reserves for replies as long`,
      );
    }
    if (!failed) first.accept(request);
    return result;
  }

  #correct({ model, request }: Call, capabilities: Correction): void {
    const thinking = request.thinking && true;
    this.#options.write({ type: "correction", model: model.label, thinking, capabilities });
    this.#options.health.of(model.label).firstReplies(thinking).restore(capabilities);
  }

  /** A bill above a call's reservation shows that the model's other calls in flight may cost more too. */
  #noteBill(call: Call, reply: Answered["reply"]): void {
    const health = this.#options.health.of(call.model.label);
    const before = health.worstUsd(call);
    health.billed(reply, reply.billedUsd ?? billOf(reply, call.model.price) ?? 0, call);
    if (health.worstUsd(call) <= before) return;
    for (const [other, flight] of this.#inFlight) {
      if (other.model.label !== call.model.label) continue;
      const more = Math.max(0, health.worstUsd(other) - flight.usd - flight.moreUsd);
      this.#options.budget.spend.add("unsettled", more);
      flight.moreUsd += more;
    }
  }

  /** Closing a connection ends its reply, but what was written until then may be billed, so each counts at its worst. */
  #abortCallsOf(label: string): void {
    for (const call of this.#inFlight.keys())
      if (call.model.label === label)
        call.abort?.(new Superseded("dropped", "aborted, because another reply passed its token cap"));
  }
}

const replyOf = (call: Call, { reply }: ProviderError) =>
  Array.isArray(reply?.blocks) ? checkReply(call, reply) : undefined;

function billing(call: Call, error: ProviderError): Pick<FailureEvent, "kind" | "billedUsd"> {
  const reply = replyOf(call, error);
  return { kind: error.kind, billedUsd: reply && (reply.billedUsd ?? billOf(reply, call.model.price)) };
}
