import type { Stop } from "../calls/stop.ts";
import { type Cell, type Matrix, type Slot, slots } from "./matrix.ts";
import type { Results } from "./results.ts";

/** Hands out the trials still to do. Each lane (one a model, as a rule) goes at its own pace, so a slow one delays no other. */
export class Lanes {
  readonly #matrix: Matrix;
  readonly #results: Results;
  readonly #stop: Stop;
  readonly #inStep: () => boolean;
  /** The row that each unfinished lane is about to start. */
  readonly #rows = new Map<readonly Cell[], number>();
  readonly #wakers: (() => void)[] = [];

  /** While `inStep` holds, no lane starts a row before the others have reached it. */
  constructor(matrix: Matrix, results: Results, stop: Stop, inStep: () => boolean) {
    this.#matrix = matrix;
    this.#results = results;
    this.#stop = stop;
    this.#inStep = inStep;
    stop.signal.addEventListener("abort", () => this.wake());
  }

  /** Several workers may draw from one lane at once. */
  open(cells: readonly Cell[], wanted: (slot: Slot) => boolean = () => true): AsyncGenerator<Slot> {
    this.#rows.set(cells, 0);
    return this.#draw(cells, wanted);
  }

  /** Call it when a trial ends: a lane may be waiting for that. */
  wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }

  async *#draw(cells: readonly Cell[], wanted: (slot: Slot) => boolean): AsyncGenerator<Slot> {
    for (const slot of slots(this.#matrix, cells)) {
      if (this.#results.get(slot) || !wanted(slot)) continue;
      this.#rows.set(cells, slot.row);
      this.wake();
      while (!this.#stop.reason && this.#mustWait(slot)) await new Promise<void>((wake) => this.#wakers.push(wake));
      if (this.#stop.reason) break;
      if (this.#results.wants(slot)) yield slot;
    }
    this.#rows.delete(cells);
    this.wake();
  }

  #mustWait(slot: Slot): boolean {
    return this.#results.wants(slot) === "undecided" || (this.#inStep() && slot.row > Math.min(...this.#rows.values()));
  }
}
