/**
 * Which number a sentence states. Nouns and verbs round a number leave it as it is. The words and signs that can change,
 * bound or deny it are few, and each of them is either worked into the value or fails the answer.
 */
import { stripFormatting } from "../../harness/answer/extract.ts";
import { type Numeral, numeralsIn, plainNumbers, soleNumeral } from "../../harness/answer/numbers.ts";
import { evaluate } from "../shared/arithmetic.ts";
import { NUMBER_WORD, wordsToDigits } from "./number-words.ts";
import { isRefusal } from "./text.ts";

/** A number, with its own characters and the text on each side of it. */
export interface Stated extends Numeral {
  written: string;
  before: string;
  after: string;
}

/** How many characters on each side of a number can bear on it. This keeps the time linear. */
const REACH = 120;
/** A text with more numbers than this is working or a loop, and states no answer. */
const MAX_NUMBERS = 50;

/** LaTeX commands that leave the number beside them as it is. */
const LAYOUT = String.raw`(?:text\w{0,6}|math\w\w|mbox|boxed|left|right|q?quad|approx|displaystyle|circ|degree)\b`;
const COMMAND = String.raw`\\(?!${LAYOUT})[a-zA-Z]+`;
const VARIABLE = String.raw`(?:(?<![\p{L}'’])[a-zB-Z](?!\p{L})|[α-λν-ω]|\bpi\b|${COMMAND})`;
/** Short words that touch a number and are no product of variables: ordinals, times of day and units. */
const SUFFIX = [
  "st|nd|rd|th|am|pm|[mnμ]s|secs?|mins?|hrs?|day|wks?|mos?|yrs?|[cdkmn]m|in|ft|yds?|mi|sq|[cdm]l|cc|gal|qt|pt|cup",
  "[km]gs?|gms?|lbs?|oz|ton|mph|kph|kmh|mps|mpg|[br]pm|fps|deg|rad|pcs?|pts|pct|ppm|usd|eur|[kmgt]b|cal|mol|atm|psi|hz|kwh?",
].join("|");
const OPERATOR = "[-+*/×÷·]";
/** What makes a number a part of a formula: a root, a function or an operation before it, or after it. */
const FORMULA_BEFORE = new RegExp(
  String.raw`(?:[√∛∜±∓^_π⌊⌈]|\+/?-|\}\{|${COMMAND}|\b(?:sqrt|log|ln|exp|sin|cos|tan|root of)|(?:${VARIABLE}|[\d)}|]) ?${OPERATOR}|-(?= ?\()|\b[fgh](?=\()) ?[({[]?$`,
  "u",
);
const FORMULA_AFTER = new RegExp(
  [
    String.raw`^[)}]? ?(?:[√α-λν-ω±⁰¹²³⁴-⁹⁻₀-₉]|\^(?!\{?\\circ)|_\{?\d|(?:\\[,;! ])?${COMMAND}|(?:pi|sqrt|squared|cubed|factorial|[xyz])\b(?!-))`,
    // A letter that touches the number is a variable, unless it is a common unit. So is one after a slash.
    String.raw`^(?:[a-fijknp-rt-zX-Z](?!\p{L})|!$|\([a-z][-+)])`,
    String.raw`^(?!(?:${SUFFIX})\b)[a-z]{2,3}(?!\p{L})|^ (?:ab|ac|bc|abc|xy|xz|yz|xyz)(?!\p{L})`,
    String.raw`^\)? ?(?!/ ?[ghlms]\b)${OPERATOR} ?\(?(?:${VARIABLE}|[\d√])`,
  ].join("|"),
  "u",
);

const PART = "(?:half|halves|(?:third|quarter|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)th)s?)";
const OPERATION = "(?:plus|minus|times|(?:divided|multiplied) by)";
/** Words that make another number of the one beside them: "half of 18", "18 times two", "18 (in thousands)". */
const CHANGED_BEFORE = new RegExp(
  String.raw`\b(?:negative|minus|plus|twice|thrice|double|triple|quadruple|half|(?:divided|multiplied) by|${NUMBER_WORD} (?:times|point)` +
    `|(?:${PART}|square|cube|root|power|reciprocal|inverse|opposite|negative|multiple|divisor|factorial|percent|log(?:arithm)?|(?:co)?sine) of|(?:twice|half|times) as \\w{1,9} as) [$€£]?$`,
  "i",
);
const CHANGED_AFTER = new RegExp(
  String.raw`^(?: \p{L}{1,20})? (?:and (?:an?|${NUMBER_WORD})[ -](?:${PART}|bit)|(?:${OPERATION}|point) (?:${NUMBER_WORD}|pi|[x-z]|itself)|(?:over|out of) (?:${NUMBER_WORD}|pi|[x-z])$` +
    String.raw`|(?:raised )?to the (?:power|\w{1,12} power)|doubled|tripled|halved|basis points?|per (?:mille|thousand|million)|(?:gross|score|repeating|recurring)$)\b` +
    String.raw`|^ (?:(?:${PART}|\w{0,9}illions?|\w{1,12}(?:[eo]n|ie)ths(?<!months)|tens|mill|thou|doz|G)(?:$| of\b)|(?:plus|minus) |(?:more|less|fewer) than (?:that|[x-z]|${NUMBER_WORD})\b)|^[\u0300-\u036f‱]`,
  "iu",
);

function isChanged({ before, written, after }: Stated): boolean {
  const lead = before.slice(-30).replace(/(?<!\w)_+$/, "");
  const isSubtracted = written.startsWith("-") && FORMULA_BEFORE.test(`${lead}-`);
  const isInFormula = isSubtracted || FORMULA_BEFORE.test(lead) || FORMULA_AFTER.test(after);
  return isInFormula || CHANGED_BEFORE.test(lead) || CHANGED_AFTER.test(after);
}

/** What may stand between a number and the word that governs it. */
const FILLER = "(?: (?:about|around|exactly|quite|even|just|be|(?:or )?equal(?: to)?|the number))* ?[$€£¥₹(]{0,2}$";
/** Words and signs that set the answer apart from the number after them. */
const BOUND_BEFORE = new RegExp(
  String.raw`(?:\b(?:than|below|beneath|under|above|(?<!left )over|beyond|between|within|exceed(?:s|ing)?|(?:upwards|excess|short|shy|north|south|instead) of` +
    "|almost|nearly|(?:close|next|up|near|unequal) to|near|(?:anything|everything|all|any \\w{1,12}) but|except(?: for)?|excluding|without|number (?:after|before)|besides|unlike" +
    "|(?:apart|aside|different|far) from|(?:can)?not|never|no|neither|nor|either" +
    "|nicht|(?:mehr|weniger) als|mindestens|höchstens|unter|pas|(?:plus|moins|más|menos) de|no es)" +
    `|n['’]t|不是|不到|超过|至少|(?<!\\p{L})не|(?<![-=])>|[<≤≥≠≉≦≧⩽⩾]|[<>!/]=)${FILLER}`,
  "iu",
);
/** "At least 18" is a bound, unless the question asks for the least. */
const EXTREME = /\b(?:least|most|minimum|maximum|fewest|smallest|largest|greatest|bound)\b/i;
const AT_EXTREME_BEFORE = new RegExp(
  String.raw`(?:\bat (?:the |a )?(?:very )?(?:least|most|minimum|maximum)|\bbound is)${FILLER}`,
  "i",
);
const AT_EXTREME_AFTER =
  /^(?: \p{L}{1,20})?,? \(?(?:at (?:the )?(?:very )?(?:least|most|minimum|maximum)|minimum|maximum|max|tops)\)?$/iu;
/** What follows a number and leaves it open, offers another, or takes it back. */
const OPEN_END = new RegExp(
  [
    String.raw`^ ?[+<>≤≥≠]|^,? \(?or\b|^-?ish\b|^[ -](?:plus|odd|something)$|^ ?(?:以上|以下)|^ (?:to|through|and) ${NUMBER_WORD}\b`,
    String.raw`^(?: \p{L}{1,20}){0,2},? \(?(?:oder|give or take|plus or minus|and (?:up|above|over|more|below|under|change)$)(?!\p{L})`,
    String.raw`(?<!${NUMBER_WORD} )\b(?:or|maybe|perhaps|possibly|actually|rather|no,) (?:more|less|fewer|not|so|higher|lower|above|below|${NUMBER_WORD})\b`,
    String.raw`^(?: \p{L}{1,20})?(?:, which)? (?:is|are|was|would be|seems) (?:wrong|incorrect|false|impossible|too|an? (?:mistake|error|\w{5} bound))\b`,
    String.raw`^, which is(?: not|n['’]t) (?:it|possible|the)\b|^ (?:(?:is|would|can|could|does) ?(?:not|n['’]t)|can['’]t)\b(?! \w{1,20}ed\b)`,
    String.raw`\b(?:is (?:not|n['’]t) (?:the answer|correct|right)|(?:that|this)(?: is|['’]s) (?:wrong|incorrect)|no,? wait|wait,? no)\b|[(,] ?(?:wrong|incorrect|not|negative)\)?$`,
  ].join("|"),
  "iu",
);
const NEGATION = /\b(?:not|cannot|never|neither)\b|n['’]t\b/i;
/** A negation does not reach past these: "those who do not play are 18". */
const CLAUSE_START = /\b(?:is|are|was|were|so|but|and|has|have|had|needs?|leaves|makes|costs)\b(?! not\b)|[,:;=.]/i;

function isUncommitted({ before, after }: Stated, question: string): boolean {
  if (BOUND_BEFORE.test(before.slice(-50)) || OPEN_END.test(after)) return true;
  if ((AT_EXTREME_BEFORE.test(before) || AT_EXTREME_AFTER.test(after)) && !EXTREME.test(question)) return true;
  if (/^(?:what|which|how|is|are|does|do|did|can|could|would)\b/i.test(before) && after.endsWith("?")) return true;
  if (/^(?:none|nobody|nothing|no one)\b[^,;]*$/i.test(before)) return true;
  if (/\b(?:not|n['’]t) (?:have|need) \S?$/i.test(before)) return true;
  // "She did not eat 18" answers only a question about what she did not do.
  if (NEGATION.test(before.split(CLAUSE_START).at(-1) ?? "") && !NEGATION.test(question)) return true;
  const label = /\b(problem|question|exercise|task|step|error|code|section|figure|example) (?:number |no\. |#)?$/i.exec(
    before,
  )?.[1];
  return (
    label !== undefined && !new RegExp(String.raw`\b(?:which|what|how many) (?:\w+ ){0,3}${label}`, "i").test(question)
  );
}

const SECOND_THOUGHT =
  /\b(?:but|wait|or|maybe|perhaps|possibly|actually|unless|otherwise|alternatively|if|wrong|incorrect)\b/i;
/** A number that is given first, and then explained: "18 eggs, because she sells 9". */
const EXPLAINED =
  /^(\D{0,60}\d[\d.,/]{0,30}%?(?: \p{L}{1,20}){0,4}?)(?:,? (?:because|since|(?:by|from|after) \p{L}{1,20}ing|i\.e)\b|\. (?=s?he |they |we ))(.*)$/isu;
/** A number, and after it a remark with other numbers: "18 (9 × 2)", "18 = 9 × 2", "18, not 19". */
const REMARK =
  /^(\D{0,200}\d[\d.,/]{0,30}[^\d([=]{0,40}?)(?: [([](?:= ?)?(.{1,300})[)\]](?: (?:per|an?|each|in) \p{L}{1,20})?| ?= ?([^=]{1,100})|,? (not [$€£]?[\d.,]{1,30}))$/su;

/** A clause that sets the scene: "If she sells all 9, she makes $18". */
const OPENING =
  /^(?:(?:so|thus|therefore),? )?(?:if|after|since|because|when|with|given|by) (?:[^,]|,(?=\d)){1,150}, (?=\p{L}\D*\d)/iu;

/** A text without the working or the remark that follows its answer, provided that it does not contradict the answer. */
function withoutWorking(text: string): string {
  const [, answer, reason = ""] = EXPLAINED.exec(text) ?? [];
  if (answer && !SECOND_THOUGHT.test(text) && !/\bso\b/i.test(reason)) return answer;
  const [, head = "", bracketed, equal, denied] = REMARK.exec(text) ?? [];
  const [numeral] = numeralsIn(head);
  const remark = bracketed ?? equal ?? denied ?? "";
  if (!numeral || !/\d/.test(remark) || SECOND_THOUGHT.test(remark)) return text;
  const worked = valueOfSum(remark);
  if (worked) return worked.equals(numeral.value) ? head : text;
  if (equal) return text;
  const result = numeralsIn(remark.split("=").at(-1) ?? "").at(-1);
  if (!result) return text;
  if (/^not /.test(remark)) return result.value.equals(numeral.value) ? text : head;
  if (/^(?:because|since) /.test(remark)) return head;
  if (remark.includes("=")) return result.value.equals(numeral.value) ? head : text;
  // The same amount as a percentage or as a rounded decimal: "3/4 (75%)", "1/3 (about 0.33)".
  const restated = soleNumeral(remark.replace(/^(?:about|approx\w{0,7}\.?|i\.e\.,?|[≈~]) ?/i, ""));
  if (!restated) return /\d%? ?(?:\p{L}|[+×*÷])|\b(?:from|of) /u.test(remark) && !isRival(head, remark) ? head : text;
  const [a = 0, b = 0] = [numeral, restated].map(({ value, percent }) => value.valueOf() / (percent ? 100 : 1));
  return Math.abs(a - b) <= 0.02 * Math.abs(a) && (a === b || !Number.isInteger(b)) ? head : text;
}

/** "18 eggs (19 eggs)" gives two answers, where "2 hours (120 minutes)" gives one. */
function isRival(head: string, remark: string): boolean {
  const noun = /^\W?[\d.,]+ (\p{L}+)$/u.exec(remark)?.[1];
  return noun !== undefined && (head.endsWith(noun) || /\d$/.test(head));
}

/** The value of a text that is arithmetic and nothing else. */
function valueOfSum(text: string): Numeral["value"] | null {
  if (!/^[-\d.,$€£ +×x*/÷()]+$/.test(text) || soleNumeral(text)) return null;
  try {
    return evaluate(text.replace(/[$€£,]/g, "").replaceAll("x", "*")).value;
  } catch {
    return null;
  }
}

/** What leads from the working to its result: "7 from 70 leaves us with 63". */
const RESULT =
  /\b(?:equals|(?:leaves|leaving|gives|giving)(?: \p{L}{2,9})?(?: with)?|yields|we (?:get|have)|total of|results in|comes to|so(?: \p{L}{1,20}){1,6})[ .:…]{1,5}[$€£]?$/iu;

const SUM_GOES_ON = new RegExp(
  String.raw`^(?: \p{L}{1,20})? ?(?:${OPERATOR}|(?:${OPERATION}|of|from|at|x|less)\b)`,
  "u",
);

/** Of several numbers, those that may be the answer: not the working, and not what repeats the question. */
function candidates(all: Stated[], text: string, question: string): Stated[] {
  if (all.length < 2 || SECOND_THOUGHT.test(text)) return all;
  const hasOneVerb = text.split(/\b(?:is|are)\b/).length === 2;
  const at = all.findLastIndex(
    ({ before }) => RESULT.test(before) || (hasOneVerb && /\b(?:is|are) [$€£]?$/.test(before)),
  );
  // A text that opens with a number has given its answer, unless that number begins a sum.
  const [{ before = "", after = "" } = {}] = all;
  const opensWithAnswer = !/\p{L}/u.test(before) && !SUM_GOES_ON.test(after);
  const results = all.slice(opensWithAnswer ? 0 : Math.max(0, at));
  const givens = new Set(numeralsIn(plainNumbers(question)).map(({ value }) => value.toFraction()));
  const isEcho = ({ before, after, value }: Stated) =>
    givens.has(value.toFraction()) &&
    /\b(?:in|for|after|over|of|from|on|with|at|the|all|every|each|buy(?:ing)?) [$€£]?$/i.test(before) &&
    !/^ ?(?:-|to |and )\W?\d/.test(after);
  const news = results.filter((stated) => !isEcho(stated));
  return news.length > 0 ? news : results;
}

/** The one number that a text states, or why there is none. In "3 + 4 = 7" it is what follows the last "=". */
export function statedNumber(given: string, question = ""): Stated | string {
  // Most keys and answers are bare digits, for which none of the patterns here need be compiled.
  const bareDigits = /^\d+$/.test(given) && soleNumeral(given);
  if (bareDigits) return { written: given, before: "", after: "", ...bareDigits };
  const whole = wordsToDigits(plainNumbers(stripFormatting(given).replace(/(?<![\d)])\*\*|\*\*(?![\d(])/g, "")))
    .replace(/\$(-?[\d.,/]{1,30}%?)\$(?!\d)/g, "$1")
    .replace(/(?<=^|\bis )(?:negative|minus) (?=\$?\d)/i, "-")
    .replace(/(?<![\d.,-])(\d{1,9}(?:\.\d{1,9})?)(?: degrees|°[CF]?)? below zero\b/i, "-$1")
    .replace(/(?<=\d) and a half\b/i, " 1/2");
  if (isRefusal(whole)) return "it declines to answer";
  const bare = withoutWorking(whole.replace(OPENING, ""));
  const result = bare.split(/(?<![<>!/])=/).at(-1) ?? bare;
  // An equation in brackets is a remark, and not what the text ends on.
  const text = /\bor\b/i.test(bare) || (/^[^(]*(?<!\\)\)/.test(result) && /^[^(=]*\d/.test(bare)) ? bare : result;
  const all = numeralsIn(text).map(({ start, end, ...numeral }) => ({
    ...{ ...numeral, start, end, written: text.slice(start, end) },
    before: text.slice(Math.max(0, start - REACH), start),
    after: text.slice(end, end + REACH),
  }));
  if (all.length > MAX_NUMBERS) return "it holds more than one number";
  const stated = candidates(all, text, question);
  const [first] = stated;
  if (!first) return "it holds no number";
  const isListed = stated.length > 1 && /^[,;] ?-?\d/.test(first.after);
  if (isListed || stated.some(({ value }) => !value.equals(first.value))) return "it holds more than one number";
  if (stated.some(isChanged)) return "its number is part of a formula";
  const ends = [first, stated.at(-1) ?? first];
  return ends.some((one) => isUncommitted(one, question)) ? "it does not commit to its number" : first;
}
