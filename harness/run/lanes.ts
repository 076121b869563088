import type { Stop } from "../calls/stop.ts";
import type { Trial } from "../store/format.ts";
import { type Cell, type Matrix, type Slot, slots } from "./matrix.ts";
import type { Outlook } from "./outlook.ts";
import type { Results } from "./results.ts";

/** Hands out the trials still to do. Each lane (one a model, as a rule) goes at its own pace, so a slow one delays no other. */
export class Lanes {
  readonly #matrix: Matrix;
  readonly #results: Results;
  readonly #stop: Stop;
  readonly #outlook: Outlook;
  readonly #waitsInBatch: (slot: Slot) => boolean;
  /** The row that each unfinished lane is about to start. */
  readonly #rows = new Map<readonly Cell[], number>();
  readonly #wakers: (() => void)[] = [];

  /** A trial that `waitsInBatch` has its money reserved already, and is opened whatever the outlook. */
  constructor(matrix: Matrix, results: Results, stop: Stop, outlook: Outlook, waitsInBatch: (slot: Slot) => boolean) {
    this.#matrix = matrix;
    this.#results = results;
    this.#stop = stop;
    this.#outlook = outlook;
    this.#waitsInBatch = waitsInBatch;
    stop.signal.addEventListener("abort", () => this.#wake());
  }

  /** Several workers may draw from one lane at once. */
  open(cells: readonly Cell[], wanted: (slot: Slot) => boolean = () => true): AsyncGenerator<Slot> {
    this.#rows.set(cells, 0);
    return this.#draw(cells, wanted);
  }

  /** Call it when a trial ends, with null if the run stopped first: a lane may be waiting for that. */
  ended(slot: Slot, trial: Trial | null): void {
    if (trial) this.#results.add(slot, trial);
    this.#outlook.ended(slot.cell, trial);
    this.#wake();
  }

  #wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }

  async *#draw(cells: readonly Cell[], wanted: (slot: Slot) => boolean): AsyncGenerator<Slot> {
    let started = -1;
    for (const slot of slots(this.#matrix, cells)) {
      if (this.#results.get(slot) || !wanted(slot)) continue;
      this.#rows.set(cells, slot.row);
      this.#wake();
      const mustWait = () =>
        this.#results.wants(slot) === "undecided" || (slot.row > started && !this.#mayStartRow(cells, slot));
      while (!this.#stop.reason && mustWait()) await new Promise<void>((wake) => this.#wakers.push(wake));
      if (this.#stop.reason) break;
      if (!this.#results.wants(slot)) continue;
      started = slot.row;
      this.#outlook.opened(slot.cell);
      yield slot;
    }
    this.#rows.delete(cells);
    this.#wake();
  }

  #mayStartRow(cells: readonly Cell[], slot: Slot): boolean {
    if (this.#waitsInBatch(slot)) return true;
    const ahead = this.#outlook.inStep && slot.row > Math.min(...this.#rows.values());
    return !ahead && this.#outlook.covers(cells.filter((cell) => cell.tasks === slot.cell.tasks));
  }
}
