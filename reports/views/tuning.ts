import { count } from "../../harness/pure/text.ts";
import { integer, interval, percent, points, usd } from "../format.ts";
import { costUnitOf, same } from "../statistics/frontier.ts";
import type { Contestant } from "../statistics/summary-types.ts";
import type { Figures, TunedCandidate, Tuning } from "../statistics/tuning-results.ts";
import { inPoints, price, solved } from "./answer.ts";
import { type Column, type Table, tableOf, tasksColumn } from "./table.ts";

/** A tuning search as its page carries it. */
export type TuningView = Omit<Tuning, "tuning" | "holdout">;

const candidateOf = ({ candidates }: TuningView, one?: Contestant): TunedCandidate | undefined =>
  one && candidates.find((candidate) => same(candidate, one));

/** What to use, once the search has ended: the winner if it was confirmed, and otherwise the baseline. */
export const choiceOf = ({ status, heldOut, winner, baseline }: TuningView): Contestant | undefined =>
  status !== "complete" ? undefined : heldOut?.confirmed ? winner : baseline;

/** What to use, and how it did on the held-out tasks. The terminal and the page both show these two sentences. */
export function tuningAnswer(tuning: TuningView): [string, string] {
  const { heldOut, candidates, within, status } = tuning;
  const [winner, baseline] = [candidateOf(tuning, tuning.winner), candidateOf(tuning, tuning.baseline)];
  if (!winner || !baseline) return ["There is no winner yet.", "No held-out task has been run."];
  if (!heldOut || status !== "complete")
    return [`The winner is not confirmed yet: it is ${winner.description}.`, "Its held-out run has not finished."];

  const unit = costUnitOf(candidates);
  const result = `On ${count(heldOut.winner.tasks, "held-out task")} it solved ${score(heldOut.winner)}`;
  const cost = price(heldOut.winner, unit);
  if (winner === baseline) {
    const { low, high } = heldOut.winner.success;
    const why = `nothing cheaper was likely to be confirmed as within ${inPoints(within)} of it`;
    return [
      `Use ${winner.description}: ${why}.`,
      `${result} at ${cost}, so expect ${percent(low)} to ${percent(high)}.`,
    ];
  }
  const [own, theirs] = [heldOut.winner[unit], heldOut.baseline[unit]];
  const saving = own !== null && theirs ? `${percent(own / theirs)} of the cost (${cost})` : cost;
  const against = (name: string) => `${result}, against ${score(heldOut.baseline)} for ${name}, at ${saving}`;
  return heldOut.confirmed
    ? [
        `Use ${winner.description}.`,
        `${against(baseline.name)}, and you can be 95% sure that it is at most ${inPoints(within)} worse.`,
      ]
    : [
        `Keep ${baseline.description}: the winner of the search, ${winner.name}, was not confirmed.`,
        `${against("the baseline")}, and it could be up to ${inPoints(heldOut.shortfall)} worse, where the margin is ${inPoints(within)}.`,
      ];
}

const score = (figures: Figures) => (figures.scored === figures.tasks ? integer(figures.successes) : solved(figures));

function costColumn({ candidates }: TuningView): Column<Figures> {
  return costUnitOf(candidates) === "costUsd"
    ? ["$/1,000 tasks", ({ costUsd }) => usd(costUsd && costUsd * 1000)]
    : ["Tokens/task", ({ tokens }) => integer(tokens)];
}

const successColumn: Column<Figures> = [
  "Success",
  ({ success }) => ({ text: percent(success.mean), detail: interval(success, percent) }),
];

export const roleOf = (tuning: TuningView, one: Contestant) =>
  (["winner", "baseline"] as const).find((role) => tuning[role] && same(tuning[role], one));

/** The winner and the baseline on the held-out tasks, and then on the tasks that chose them. */
function heldOutRows(tuning: TuningView) {
  const { heldOut } = tuning;
  const roles = same(tuning.winner as Contestant, tuning.baseline as Contestant)
    ? (["winner"] as const)
    : (["winner", "baseline"] as const);
  const rows = (part: string, figuresOf: (role: "winner" | "baseline") => Figures | undefined) =>
    roles.flatMap((role) => {
      const figures = figuresOf(role);
      return figures ? { ...figures, part, role } : [];
    });
  return [
    ...rows("held out", (role) => heldOut?.[role]),
    ...rows("in tuning", (role) => candidateOf(tuning, tuning[role])),
  ];
}

export function heldOutTable(tuning: TuningView): Table {
  return tableOf(heldOutRows(tuning), [
    ["Candidate", ({ part, role }) => ({ text: role, detail: part }), "left"],
    tasksColumn,
    successColumn,
    costColumn(tuning),
  ]);
}

/** The paired difference on the held-out tasks, if there were two to compare. */
export function differenceLine({ heldOut, winner, baseline }: TuningView): string[] {
  if (!heldOut || !winner || !baseline || same(winner, baseline)) return [];
  const { difference } = heldOut;
  return [`Winner minus baseline, held out: ${points(difference.mean)} points ${interval(difference, points)}.`];
}

function cheapestFirst({ candidates }: TuningView): TunedCandidate[] {
  const unit = costUnitOf(candidates);
  return candidates.toSorted((a, b) => (a[unit] ?? Number.MAX_VALUE) - (b[unit] ?? Number.MAX_VALUE));
}

/** Those on the frontier, and the winner and the baseline wherever they are. */
export const leadingCandidates = (tuning: TuningView): TunedCandidate[] =>
  cheapestFirst(tuning).filter((one) => one.onFrontier || roleOf(tuning, one));

/** The candidates' figures on the tuning tasks. The leading ones have the numbers that the chart gives them. */
export function candidatesTable(tuning: TuningView, which: "leading" | "all"): Table {
  const [leading, toUse] = [leadingCandidates(tuning), choiceOf(tuning)];
  const nameOf = (one: TunedCandidate) => {
    const role = roleOf(tuning, one);
    const text = which === "all" ? one.name : `${leading.indexOf(one) + 1}. ${one.name}`;
    return { text, hint: one.description, detail: role && `(${role})`, chosen: !!toUse && same(one, toUse) };
  };
  const columns: Column<TunedCandidate>[] = [
    ["Candidate", nameOf, "left"],
    tasksColumn,
    successColumn,
    costColumn(tuning),
  ];
  return tableOf(which === "all" ? cheapestFirst(tuning) : leading, columns);
}

/** `76 candidates · 4 rounds · $1.89 spent` */
export const tuningFacts = ({ candidates, rounds, spentUsd, simulated }: TuningView): string[] => [
  count(candidates.length, "candidate"),
  count(rounds.length, "round"),
  ...(spentUsd === null ? [] : [`${usd(spentUsd)} ${simulated ? "(simulated)" : "spent"}`]),
];

export const TUNING_METHOD =
  "The tasks were split before any was run. Candidates were raced on the tuning tasks, and the weak were dropped early. " +
  "The winner is the cheapest that had an 80% chance of being confirmed. It was fixed before any held-out task was sent, " +
  "and then compared once with the baseline, by a paired, one-sided bound. Quote only the held-out figures: the tuning tasks chose the winner, so they flatter it.";

export const tuningWarnings = ({ warnings, heldOut }: TuningView): string[] => [
  ...new Set([...warnings, ...(heldOut?.warnings ?? [])]),
];
