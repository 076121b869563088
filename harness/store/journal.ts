import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { hash } from "../pure/hash.ts";
import type { Event } from "./events.ts";
import { type CellKey, files } from "./format.ts";
import { readLines } from "./lines.ts";

export type TrialEvent = Extract<Event, { trial: string }>;

/**
 * The first part of a trial's id is the scope in which replies may be shared between runs. It leaves out the model's
 * label and the suite's, since a request's key covers the model, and a mended scorer may rename a suite.
 */
export function trialId(cell: CellKey, task: string, taskHash: string, repeat: number): string {
  return `${hash(cell.strategy, cell.faults, task, taskHash, repeat)}-${hash(cell.model, cell.suite).slice(0, 6)}`;
}

const scopeOf = (trial: string) => trial.slice(0, trial.indexOf("-"));

/** Names a call in a reservation or a batch. */
export const callId = (call: { trial: string; key: string }): string => `${call.trial}_${call.key}`;

export const trialOfCall = (id: string): string => id.slice(0, id.indexOf("_"));

export interface Spend {
  /** What the calls with a known cost came to. */
  usd: number;
  unpricedCalls: number;
  /** The worst case of attempts that may have been billed, but whose cost never came. */
  unsettledUsd: number;
}

/** A stored journal: what it has spent, and an index from which a trial's events are read when they are needed. */
export class Journal {
  /** Where its last whole line ends. */
  whole = 0;
  readonly spend: Spend = { usd: 0, unpricedCalls: 0, unsettledUsd: 0 };
  /** Calls that went into a batch and have no result here. */
  readonly batched = new Map<string, { batch: string; model: string; usd: number }>();
  readonly #places = new Map<string, number[]>();
  readonly #file: number | undefined;

  /** Trials for which `skip` holds are not indexed. */
  constructor(dir: string, skip: (trial: string) => boolean = () => false) {
    const path = join(dir, files.events);
    const open = new Map<string, number>();
    for (const { value, start, end } of readLines(path)) {
      const event = value as Event;
      this.whole = end;
      this.#account(event, open);
      if (!("trial" in event) || event.type === "reserve" || skip(event.trial)) continue;
      const places = this.#places.get(scopeOf(event.trial));
      if (places) places.push(start, end);
      else this.#places.set(scopeOf(event.trial), [start, end]);
    }
    for (const usd of open.values()) this.spend.unsettledUsd += usd;
    this.#file = existsSync(path) ? openSync(path, "r") : undefined;
  }

  /** The events of this trial, and of those that share its scope. */
  near(trial: string): TrialEvent[] {
    const places = this.#places.get(scopeOf(trial)) ?? [];
    const events: TrialEvent[] = [];
    for (let index = 0; index < places.length && this.#file !== undefined; index += 2) {
      const [start = 0, end = 0] = places.slice(index, index + 2);
      const bytes = Buffer.allocUnsafe(end - start);
      readSync(this.#file, bytes, 0, bytes.length, start);
      events.push(JSON.parse(bytes.toString()) as TrialEvent);
    }
    return events;
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }

  #account(event: Event, open: Map<string, number>): void {
    if (event.type === "batch")
      for (const id of event.calls)
        this.batched.set(id, { batch: event.id, model: event.model, usd: open.get(id) ?? 0 });
    if (event.type !== "reserve" && event.type !== "failure" && (event.type !== "model" || event.reused)) return;
    const id = callId(event);
    const reserved = open.get(id) ?? 0;
    open.delete(id);
    this.batched.delete(id);
    if (event.type === "reserve") open.set(id, event.usd);
    if (event.type === "model") {
      this.spend.usd += event.costUsd ?? 0;
      if (event.costUsd === null) this.spend.unpricedCalls++;
    }
    const settled =
      event.type === "model" ? event.costUsd !== null : event.type === "failure" && event.kind !== "dropped";
    if (!settled) this.spend.unsettledUsd += reserved;
  }
}
