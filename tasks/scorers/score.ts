import { extractAnswer, normalizeAnswer } from "../../harness/answer/extract.ts";
import { soleNumeral } from "../../harness/answer/numbers.ts";
import type { Verdict } from "../../harness/contracts/task.ts";
import { checkChoice, isYesOrNo, lettersIn, optionsIn } from "./choice.ts";
import { checkGame24, handIn } from "./game24.ts";
import { checkMath, needsMath } from "./math/check.ts";
import { loadParser } from "./math/expression.ts";
import { checkNumber } from "./number.ts";
import { checkDrop, checkQa } from "./qa.ts";
import { statedNumber } from "./stated-number.ts";
import { checkExact, checkList, plainText } from "./text.ts";

export const scorerNames = ["auto", "number", "math", "choice", "exact", "qa", "drop", "list", "game24"] as const;

export type ScorerName = (typeof scorerNames)[number];

/** What the expected answers of one file have in common. It settles how `auto` reads a key such as "042" or "2,5". */
export type KeyKind = "numbers" | "lists" | "math" | "mixed";

/** A task as a scorer needs it. */
export interface ScoredTask {
  /** The expected answer. Several right options, which must all be picked, are written "(A), (C)". */
  expected: string;
  /** Other accepted answers. Any one of them passes. */
  aliases?: readonly string[];
  /** The question. It holds the options of `choice` and the hand of `game24`. */
  input?: string;
  /** `keyKindOf` all the expected answers in the task's file. */
  keyKind?: KeyKind;
}

/** The expected answer alone. In a worked solution, it is what follows `####` on the last line. */
export function bareKey(key: string): string {
  const text = key.trim();
  return /(?:^|\s)#### ?(\S.*)$/.exec(text.slice(text.lastIndexOf("\n") + 1))?.[1]?.trim() ?? text;
}

const NUMBER_LIST = /^-?[\d./]+(?:[,;] ?-?[\d./]+)+$/;
/** A file is one of maths if this share of its keys are formulas. */
const MATH_SHARE = 0.1;

/** Call it once for a file, and give the result to each of its tasks. */
export function keyKindOf(expected: readonly string[]): KeyKind {
  const keys = expected.map(comparedPart);
  const others = keys.filter((key) => !soleNumeral(key));
  const formulas = others.filter(needsMath).length;
  if (formulas > 0 && formulas >= MATH_SHARE * keys.length) return "math";
  if (others.some((key) => NUMBER_LIST.test(key))) return "lists";
  // Keys that all start with 0 are codes.
  return others.length < keys.length / 2 && !keys.every((key) => /^0\d/.test(key)) ? "numbers" : "mixed";
}

/** The scorer that `auto` stands for. */
export function scorerFor({ expected: key, input = "", keyKind }: ScoredTask): Exclude<ScorerName, "auto"> {
  // As a number, every false claim of "= 24" would pass.
  if (key === "24" && isHand(input)) return "game24";
  const options = optionsIn(input);
  const numeric = keyKind === "math" ? "math" : "number";
  if (options.size === 0 && /^[1-9]\d{0,14}$/.test(key)) return numeric;
  const text = plainText(key);
  if (/^\([a-z]\)$/.test(text) || /^[A-Z]$/.test(key) || options.has(text) || isYesOrNo(key)) return "choice";
  // Bare letters may as well be an order to put the options in.
  if (/^\(.\)/.test(key) && lettersIn(key)?.every((letter) => options.has(letter))) return "choice";
  if (keyKind === "lists" && NUMBER_LIST.test(key)) return "list";
  // A leading zero marks a code unless the other keys are numbers, and "3,4" may as well be a list.
  const isCode = /^0\d/.test(key) && keyKind !== "numbers" && keyKind !== "math";
  if (soleNumeral(key) && !isCode && !/,(?!(?:\\! ?)?\d{3}\b|\})/.test(key)) return numeric;
  if ([...options.values()].includes(text)) return "choice";
  if (needsMath(key) || (keyKind === "math" && NUMBER_LIST.test(key))) return "math";
  return /[,;\n]/.test(key) ? "list" : "exact";
}

function isHand(input: string): boolean {
  return /^\d+(?:,? \d+){3}$/.test(input.trim());
}

/** Loads the maths library if one of the tasks needs it. Await it before `score`, `unscorable` or `sameAnswer`. */
export async function loadScorers(scorer: ScorerName, tasks: readonly ScoredTask[]): Promise<void> {
  const needsIt = (task: ScoredTask) =>
    task.keyKind === "math" || acceptedBy(task).some((expected) => scorerFor({ ...task, expected }) === "math");
  if (scorer === "math" || (scorer === "auto" && tasks.some(needsIt))) await loadParser();
}

function acceptedBy({ expected, aliases = [] }: ScoredTask): string[] {
  return [expected, ...aliases].map(comparedPart);
}

/** What an answer is compared with: the bare key, or what it holds in a box. */
function comparedPart(key: string): string {
  return (key.includes("\\boxed") && extractAnswer(key)) || bareKey(key);
}

/** Why no answer could ever pass this scorer on this task, or null. */
export function unscorable(scorer: ScorerName, task: ScoredTask): string | null {
  const { expected, input = "" } = task;
  const name = scorer === "auto" ? scorerFor({ ...task, expected: comparedPart(expected) }) : scorer;
  if (name === "game24") return handIn(input) ? null : "the input holds no hand of four numbers";
  if (name === "number" && typeof statedNumber(comparedPart(expected)) === "string")
    return `the key "${expected}" is not a number`;
  const passes = score(name, { answer: comparedPart(expected), ...task }).correct;
  return passes ? null : `the key "${expected}" fails the scorer ${name} when it is given as the answer`;
}

/** Grades an extracted answer. A reply that offers several answers is wrong, and nothing matches by substring. */
export function score(scorer: ScorerName, item: ScoredTask & { answer: string }): Verdict {
  const { answer, input = "" } = item;
  const verdicts = acceptedBy(item).map((expected) => {
    const name = scorer === "auto" ? scorerFor({ ...item, expected }) : scorer;
    // Outside a file of maths, a key such as "3d" or "[1, 2]" may as well be text, and matches as text too.
    const mayBeText = scorer === "auto" && name === "math" && item.keyKind !== "math" && !expected.includes("\\");
    const checkText = expected.includes(",") ? checkList : checkExact;
    return mayBeText && checkText(answer, expected).correct ? { correct: true } : check(name, answer, expected, input);
  });
  return verdicts.reduce((best, next) =>
    !best.correct && (next.correct || (next.score ?? 0) > (best.score ?? 0)) ? next : best,
  );
}

/** Whether two answers to a task are the same, for voting. It is not given the expected answer. */
export function sameAnswer(
  scorer: ScorerName,
  { input = "", keyKind }: Pick<ScoredTask, "input" | "keyKind">,
): (a: string, b: string) => boolean {
  const byKind = { math: "math", numbers: "number", lists: "list", mixed: "auto" } as const;
  const implied = isHand(input) && keyKind !== "lists" ? "game24" : byKind[keyKind ?? "mixed"];
  const name = scorer === "auto" ? implied : scorer;
  const hasOptions = optionsIn(input).size > 1;
  const passes = (answer: string, expected: string) => {
    // To group the expressions that make 24 would give a strategy the grader's verdict.
    if (name === "game24") return normalizeAnswer(answer) === normalizeAnswer(expected);
    if (scorer === "auto" && hasOptions && checkChoice(answer, expected, input).correct) return true;
    if (name !== "auto") return check(name, answer, expected, input).correct;
    // In a file of mixed keys, each answer is read as if it were the key, without the maths library.
    const own = scorerFor({ expected, input });
    if (own === "math") return normalizeAnswer(answer) === normalizeAnswer(expected);
    return check(own, answer, expected, input).correct;
  };
  return (a, b) => checkExact(a, b).correct || passes(a, b) || passes(b, a);
}

function check(scorer: Exclude<ScorerName, "auto">, answer: string, expected: string, input: string): Verdict {
  switch (scorer) {
    case "number":
      return checkNumber(answer, expected, input);
    case "choice":
      return checkChoice(answer, expected, input);
    case "math":
      return checkMath(answer, expected, input);
    case "qa":
      return checkQa(answer, expected);
    case "drop":
      return checkDrop(answer, expected);
    case "exact":
      return checkExact(answer, expected);
    case "list":
      return checkList(answer, expected);
    case "game24": {
      const hand = handIn(input);
      return hand ? checkGame24(answer, hand) : { correct: false, reason: "the input holds no hand of four numbers" };
    }
  }
}
