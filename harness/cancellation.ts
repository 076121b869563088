import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

/** What a user must deal with before a stopped run can go on. */
export type StopCause = "cap" | "batch";

/** Ends a run in good order: nothing new is sent, and the calls in flight finish. Only the first reason is kept. */
export class Cancellation {
  reason: string | undefined;
  cause: StopCause | undefined;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  cancel(reason: string, cause?: StopCause): void {
    if (this.reason === undefined) [this.reason, this.cause] = [reason, cause];
    this.#controller.abort();
  }

  /** Wakes early if the run stops. */
  async sleep(ms: number): Promise<void> {
    await sleep(ms, this.signal);
  }
}

/** False if the signal woke it early. */
export function sleep(ms: number, signal: AbortSignal | undefined): Promise<boolean> {
  return delay(Math.min(ms, 2 ** 31 - 1), true, { signal }).catch(() => false);
}
