import Fraction from "fraction.js";
import type { Difficulty } from "../generate.ts";

type Operator = "+" | "-" | "*" | "/";
type Move = [left: number, operator: Operator, right: number, result: number];

/** Far above rounding error, and far below the gap between two values that a hand can make. */
const EPSILON = 1e-9;

/**
 * Moves that bring the first `count` values to 24, with what `level` allows: 1, sums and differences; 2, one product
 * too; 3, any products; 4, whole quotients; 5, fractions. It works in place, as dealing calls it for every hand.
 */
function search(values: number[], count: number, level: number): Move[] | null {
  if (count === 1) return Math.abs((values[0] as number) - 24) < EPSILON ? [] : null;
  for (let i = 0; i < count; i++)
    for (let j = i + 1; j < count; j++) {
      const first = values[i] as number;
      const second = values[j] as number;
      const high = Math.max(first, second);
      const low = Math.min(first, second);
      values[j] = values[count - 1] as number;
      const play = (left: number, operator: Operator, right: number, result: number, then = level): Move[] | null => {
        values[i] = result;
        const rest = search(values, count - 1, then);
        return rest && [[left, operator, right, result], ...rest];
      };
      const moves =
        play(high, "+", low, high + low) ||
        play(high, "-", low, high - low) ||
        (level >= 2 && play(high, "*", low, high * low, level === 2 ? 1 : level)) ||
        (level >= 4 && low > EPSILON && (level === 5 || high % low === 0) && play(high, "/", low, high / low)) ||
        (level === 5 && high > EPSILON && play(low, "/", high, low / high));
      values[i] = first;
      values[j] = second;
      if (moves) return moves;
    }
  return null;
}

/** Whether the hand can be solved with what this level allows, and not with less. */
export function isAtLevel(hand: readonly number[], level: Difficulty): boolean {
  return search([...hand], 4, level) !== null && (level === 1 || search([...hand], 4, level - 1) === null);
}

/** One of the simplest solutions, with a line of working for each move. It is null for a hand that has none. */
export function solveHand(hand: readonly number[]): { answer: string; working: string[] } | null {
  const moves = [1, 2, 3, 4, 5].reduce<Move[] | null>((found, level) => found ?? search([...hand], 4, level), null);
  if (!moves) return null;
  const show = (value: number) => new Fraction(value).simplify(EPSILON).toFraction();
  const terms = hand.map((value) => ({ value, text: String(value) }));
  const take = (value: number) =>
    terms.splice(
      terms.findIndex((term) => term.value === value),
      1,
    )[0]?.text;
  const working = moves.map(([left, operator, right, result]) => {
    const text = `(${take(left)} ${operator} ${take(right)})`;
    terms.push({ value: result, text });
    const remaining = terms.map((term) => show(term.value)).join(" ");
    return `${show(left)} ${operator} ${show(right)} = ${show(result)} (left: ${remaining})`;
  });
  return { answer: terms[0]?.text.slice(1, -1) ?? "", working };
}
