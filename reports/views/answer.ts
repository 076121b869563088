import { count } from "../../harness/pure/text.ts";
import { decimal, integer, percent, usd } from "../format.ts";
import { contestantOf, same } from "../statistics/frontier.ts";
import {
  type Answer,
  type Condition,
  type Contestant,
  NEVER,
  type Ranked,
  type Recommendation,
  type Summary,
} from "../statistics/summary-types.ts";

/** A sentence in pieces. Strategy labels are separate pieces, so that a page can colour them. */
export type Sentence = (string | { strategy: string })[];

/** A run's answer in plain words. The terminal, the page and the export all show these. */
interface AnswerText {
  /** What to use, and what that costs. */
  headline: Sentence;
  /** The choice over the whole run, with its figures and no advice. */
  choice?: Sentence;
  /** How the others did, and how sure it is. */
  reasons: Sentence[];
  /** What to do about any doubt. */
  next: Sentence[];
  /** The suites and fault profiles on which the answer differs. */
  exceptions: Sentence[];
}

const MOST_EXCEPTIONS = 3;

/** Sentences as one paragraph of plain text. */
export const plainText = (sentences: Sentence[]): string =>
  sentences
    .map((pieces) => pieces.map((piece) => (typeof piece === "string" ? piece : piece.strategy)).join(""))
    .join(" ");

/** The answer as plain paragraphs: all but the exceptions, and then each of those. */
export function answerParagraphs(summary: Summary): string[] {
  const { headline, reasons, next, exceptions } = answerText(summary);
  return [plainText([headline, ...reasons, ...next]), ...exceptions.map((sentence) => plainText([sentence]))];
}

/** `5 points`, rounded up so that a bound is never understated. */
export function inPoints(fraction: number): string {
  const size = decimal(Math.ceil(fraction * 1000 - 1e-6) / 10).replace(/\.0$/, "");
  return `${size} ${size === "1" ? "point" : "points"}`;
}

const conditionName = ({ suite, faults }: Condition): string => (faults === "none" ? suite : `${suite} with ${faults}`);

/** `9 of 10` or, if a task has several trials, `83.3%`. */
export const solved = ({
  tasks,
  scored,
  successes,
  success,
}: Pick<Ranked, "tasks" | "scored" | "successes" | "success">): string =>
  scored === tasks ? `${integer(successes)} of ${integer(tasks)}` : percent(success.mean);

export function price({ costUsd, tokens }: Pick<Ranked, "costUsd" | "tokens">, unit: Recommendation["unit"]): string {
  if (unit === "tokens") return tokens === null ? "an unknown cost" : `${integer(tokens)} tokens a task`;
  return costUsd === null ? "an unknown cost" : `${usd(costUsd * 1000)} per 1,000 tasks`;
}

type Namer = (one: Contestant) => Sentence;

export function answerText({ answer, cells }: Summary): AnswerText {
  const only = (text: string, ...next: Sentence[]) => ({ headline: [text], reasons: [], next, exceptions: [] });
  if (!answer) return only("No task has a result for every strategy, so there is nothing to compare.");
  const ran = cells.filter((cell) => cell.scored > 0);
  const withModel = ran.some((cell) => cell.model !== ran[0]?.model);
  const name: Namer = ({ strategy, model }) => [{ strategy }, ...(withModel ? [` on ${model}`] : [])];
  const { use, standing, conditions } = answer;
  const { recommendation, ranking } = standing;
  const exceptions = exceptionsOf(answer, name);
  const covers = (cell: Condition) => conditions.some((each) => conditionName(each) === conditionName(cell));
  const scope = ran.every(covers) ? "" : ` on ${new Intl.ListFormat("en-GB").format(conditions.map(conditionName))}`;
  if (!use || !recommendation)
    return {
      ...only(`Nothing solved any task${scope}.`, ["Read why the trials failed before you run more."]),
      exceptions,
    };

  const tasks = use.scored === use.tasks ? (use.tasks === 1 ? "task" : "tasks") : `of ${count(use.tasks, "task")}`;
  const result = `solved ${solved(use)} ${tasks}${scope}, at ${price(use, recommendation.unit)}.`;
  const omitted = standing.omitsTasks ? [["Tasks count only if every strategy has a result on them."]] : [];
  if (ran.every((cell) => same(cell, use))) {
    const range = `On more tasks like these, expect ${percent(use.success.low)} to ${percent(use.success.high)}.`;
    return { headline: [...name(use), ` ${result}`], reasons: [[range]], next: [], exceptions };
  }
  const choice = [...name(use), `: it ${result}`];
  // A suite on which all failed has no exception, since it has nothing else to use.
  const unsolved = ran.filter((cell) => same(cell, use) && cell.successes === 0);
  const ruledOut = answer.exceptions.filter((there) => isFirm(there, answer));
  const hopeless = unsolved.filter((cell) => !ruledOut.some((there) => conditionName(there) === conditionName(cell)));
  if (hopeless.length > 0)
    exceptions.push([`On ${listed(hopeless)}, `, ...name(use), " solved nothing. Read why its trials failed."]);
  const [lone] = ruledOut.length === 1 && hopeless.length === 0 ? ruledOut : [];
  const but = lone
    ? [`, but for ${conditionName(lone)} use `, ...name(lone.use), "."]
    : [`, but not for ${listed([...ruledOut, ...hopeless])}.`];
  const isQualified = ruledOut.length + hopeless.length > 0;
  const headline = isQualified ? ["Use ", ...name(use), ...but] : ["Use ", ...choice];
  const overall = isQualified ? [["Overall, ", ...name(use), ` ${result}`]] : [];
  const partial =
    new Set(ran.filter((cell) => cell.simulated === standing.simulated).map(contestantOf)).size - ranking.length;
  const leftOut =
    partial > 0 ? [[`That leaves out ${count(partial, "other")} that ran on only some of the tasks.`]] : [];
  if (ranking.length === 1)
    return {
      headline,
      choice,
      reasons: [...overall, [partial > 0 ? "No other ran on all of those tasks." : "The others are simulated."]],
      next: [],
      exceptions,
    };
  return {
    headline,
    choice,
    reasons: [...overall, ...rivalsOf(answer, use, recommendation, name), ...leftOut, ...omitted],
    next: nextOf(recommendation, name),
    exceptions,
  };
}

/** `a and b`, or `a, b and 3 more`. */
function listed(conditions: Condition[]): string {
  const names = conditions.map(conditionName);
  return new Intl.ListFormat("en-GB").format(
    names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names,
  );
}

/**
 * Whether to use a condition's own choice there: it is shown to be right, the run's choice solved nothing there, or the
 * run's choice was made without it. Any other lead may be luck, which the run's other tasks outweigh.
 */
function isFirm({ use, sure, against }: Answer["exceptions"][number], { standing }: Answer): boolean {
  if (against && same(against, use)) return false;
  return sure || !against?.successes || !standing.ranking.some((row) => same(row, use));
}

/** How the others did beside the choice, and how sure it is. */
function rivalsOf({ standing, sure }: Answer, use: Ranked, recommendation: Recommendation, name: Namer) {
  const { best, unit, within } = recommendation;
  const rows = standing.ranking.filter((row) => !same(row, use));
  const leaders = rows.filter((row) => best.some((one) => same(one, row)));
  const leader = rows.find((row) => best[0] && same(row, best[0])) ?? leaders[0];
  const isBest = best.some((one) => same(one, use));
  const some = (those: Ranked[]) => (those.length === 1 ? name(those[0] as Ranked) : [`${those.length} others`]);
  const dearer = leaders.every((row) => (row[unit] ?? -Infinity) > (use[unit] ?? Infinity));
  const sentences: Sentence[] = [];
  if (leader && !isBest) sentences.push([...name(leader), ` solved ${solved(leader)}, at ${price(leader, unit)}.`]);
  else if (leader) sentences.push([...some(leaders), ` did as well${dearer ? ", at a higher cost" : ""}.`]);
  const nearest = nearestOf(recommendation);
  const cheaper = nearest && rows.find((row) => same(row, nearest));
  if (cheaper) sentences.push([...name(cheaper), ` solved ${solved(cheaper)}, at only ${price(cheaper, unit)}.`]);

  const clearWin = sure && isBest && !leader && standing.indistinguishable.length === 0;
  if (clearWin)
    sentences.push(["It clearly beat ", ...(rows.length === 1 ? some(rows) : [`all ${rows.length} others`]), "."]);
  else if (sure)
    sentences.push([`You can be 95% sure that `, ...name(use), ` is within ${inPoints(within)} of the best.`]);
  else {
    const tasks = count(use.tasks, "task is", "tasks are");
    const gap = inPoints(best.find((one) => same(one, use))?.shortfall ?? 1);
    sentences.push([`${tasks} too few to be sure: another could be up to ${gap} better.`]);
  }
  const unpriced = rows.filter((row) => row[unit] === null && row !== leader);
  if (use[unit] !== null && unpriced.length > 0) sentences.push(["The cost of ", ...some(unpriced), " is unknown."]);
  return sentences;
}

/** Of the cheaper ones that may yet be good enough, the nearest to being shown so. */
const nearestOf = ({ undecided }: Recommendation) => undecided.toSorted((a, b) => a.shortfall - b.shortfall)[0];

/** How many tasks would settle the choice or, if that is sure, whether a cheaper one would do. */
function nextOf(recommendation: Recommendation, name: Namer): Sentence[] {
  const run = (tasks: number) =>
    tasks < NEVER ? `run about ${count(tasks, "task")} in all.` : "widen the margin (--within).";
  if (recommendation.tasksNeeded) return [[`To be sure, ${run(recommendation.tasksNeeded)}`]];
  const nearest = nearestOf(recommendation);
  return nearest ? [["To tell whether ", ...name(nearest), ` would do, ${run(nearest.tasksNeeded)}`]] : [];
}

function exceptionsOf(answer: Answer, name: Namer): Sentence[] {
  const { exceptions, standing } = answer;
  const unit = standing.recommendation?.unit ?? "costUsd";
  const sorted = exceptions.toSorted((a, b) => Number(isFirm(b, answer)) - Number(isFirm(a, answer)));
  const shown = sorted.length > MOST_EXCEPTIONS + 1 ? sorted.slice(0, MOST_EXCEPTIONS) : sorted;
  const sentences = shown.map(({ use, against, sure, ...condition }): Sentence => {
    const versus = against && !same(against, use) ? [" ", ...name(against), ` solved ${solved(against)} there.`] : [];
    const figures = [`: it solved ${solved(use)}, at ${price(use, unit)}.`, ...versus];
    return sure
      ? [`On ${conditionName(condition)}, use `, ...name(use), ...figures]
      : [`On ${conditionName(condition)}, `, ...name(use), " did best", ...figures, " More tasks would tell."];
  });
  const rest = sorted.slice(shown.length).map(conditionName);
  return rest.length > 0 ? [...sentences, [`Another also did better on ${rest.join("; ")}.`]] : sentences;
}

/** What the answer rests on: `3 models · game24 + publish · 2 fault profiles · 40 tasks`. */
export function scopeOf({ standing, conditions }: Answer): string {
  const { model, models, suites, ranking, simulated } = standing;
  const profiles = [...new Set(conditions.map(({ faults }) => faults))];
  const sizes = new Set(ranking.map((row) => row.tasks));
  return [
    `${model ?? count(models.length, "model")}${simulated ? " (simulated)" : ""}`,
    suites.length > 1 && suites.join().length > 40 ? count(suites.length, "suite") : suites.join(" + "),
    ...(profiles.length > 1 ? [count(profiles.length, "fault profile")] : profiles.filter((label) => label !== "none")),
    `${sizes.size > 1 ? "up to " : ""}${count(Math.max(...sizes), "task")}`,
  ].join(" · ");
}

/** How the choice is made, for a reader who asks. */
export function ruleOf({ standing, conditions }: Answer): string {
  const margin = inPoints(standing.recommendation?.within ?? 0);
  return [
    `The choice is the cheapest that a paired, one-sided bound shows to be within ${margin} of every other in success,`,
    "with 95% confidence over all of them. If none is, it is the cheapest of those with the highest success.",
    ...(conditions.length > 1
      ? ["Every task has the same weight, and its trials under each fault profile are averaged."]
      : []),
  ].join(" ");
}
