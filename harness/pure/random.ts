import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";
import { hash } from "./hash.ts";

/** A seeded stream of draws. */
export interface Random {
  /** In [0, 1). */
  float(): number;
  /** From `low` to `high`, both included. */
  int(low: number, high: number): number;
  pick<T>(items: readonly T[]): T;
  /** A shuffled copy. */
  shuffle<T>(items: readonly T[]): T[];
}

/** A stream that depends on its arguments alone. They are hashed into the whole state, so neighbouring seeds are unrelated. */
export function random(...seed: unknown[]): Random {
  const words = (hash(0, seed) + hash(1, seed)).match(/.{8}/g) ?? [];
  const generator = xoroshiro128plusFromState(words.map((word) => Number.parseInt(word, 16) | 0));
  const int = (low: number, high: number) => uniformInt(generator, low, high);
  return {
    float: () => uniformFloat64(generator),
    int,
    pick<T>(items: readonly T[]) {
      if (items.length === 0) throw new RangeError("cannot pick from an empty list");
      return items[int(0, items.length - 1)] as T;
    },
    shuffle<T>(items: readonly T[]) {
      const copy = [...items];
      for (let last = copy.length - 1; last > 0; last--) {
        const other = int(0, last);
        [copy[last], copy[other]] = [copy[other] as T, copy[last] as T];
      }
      return copy;
    },
  };
}
