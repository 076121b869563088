import { count } from "../../harness/pure/text.ts";
import { integer, percent, usd } from "../format.ts";
import type { Standing, Summary } from "../statistics/summary-types.ts";

/** Words, with the strategies' labels kept apart so that a page can colour them. */
export type Sentence = (string | { strategy: string })[];

const plain = (sentence: Sentence): string =>
  sentence.map((piece) => (typeof piece === "string" ? piece : piece.strategy)).join("");

/** What a standing rests on: `game24, 40 tasks, faults flaky:rate=0.3`. */
export function groundsOf({ suites, tasks, faults }: Standing): string {
  return [suites.join(" + "), count(tasks, "task"), ...(faults === "none" ? [] : [`faults ${faults}`])].join(", ");
}

function list(strategies: string[]): Sentence {
  const joint = (index: number) => (index === 0 ? [] : [index === strategies.length - 1 ? " and " : ", "]);
  return strategies.flatMap((strategy, index) => [...joint(index), { strategy }]);
}

/** Who did best, who cannot be told apart from them, and which of those is cheapest. The first is the headline. */
export function findingsOf(standing: Standing): Sentence[] {
  const { best, indistinguishable, cheapest } = standing;
  const ranking = standing.ranking.filter(({ success }) => success.mean !== null);
  const [leader] = ranking;
  if (!leader) return [["No trial was scored, so there is nothing to compare."]];
  const { mean, low, high } = leader.success;
  const rate = `${percent(mean)} success`;
  if (ranking.length === 1) {
    const range: Sentence[] = low === null ? [] : [[`The 95% interval is ${percent(low)} to ${percent(high)}.`]];
    return [
      [{ strategy: leader.strategy }, ` had ${rate}.`],
      ...range,
      ["There is no other strategy to compare it with."],
    ];
  }
  if (best.length === 0) return [["No strategy solved any task, so none can be called best."]];

  const contenders = best.length + indistinguishable.length;
  const sentences: Sentence[] = [[...list(best), ` ${best.length > 1 ? "tied for best" : "did best"}, with ${rate}.`]];
  const them = best.length > 1 ? "them" : "it";
  if (indistinguishable.length > 0)
    sentences.push([...list(indistinguishable), ` cannot be told apart from ${them} on these tasks.`]);
  else if (contenders < ranking.length) sentences.push(["Every other strategy did significantly worse."]);

  const spending = (strategy: string | undefined) => {
    const entry = ranking.find((candidate) => candidate.strategy === strategy);
    const rivals = ranking.filter(
      (rival) => best.includes(rival.strategy) || indistinguishable.includes(rival.strategy),
    );
    if (rivals.every((rival) => rival.costUsd !== null)) return { priced: true, amount: usd(entry?.costUsd ?? null) };
    return typeof entry?.tokens === "number" ? { priced: false, amount: `${integer(entry.tokens)} tokens` } : undefined;
  };
  const spent = spending(cheapest[0]);
  if (cheapest.length === 0 || !spent) return sentences;
  if (contenders === 1) return [...sentences, [`It ${spent.priced ? "costs" : "uses"} ${spent.amount} a trial.`]];
  const [one, several] = spent.priced
    ? ["is the cheapest", "tie for cheapest"]
    : ["uses the fewest tokens", "tie for the fewest tokens"];
  const verdict = ` ${cheapest.length > 1 ? several : one}, at ${spent.amount} a trial.`;
  return [...sentences, ["Of these, ", ...list(cheapest), verdict]];
}

/** One standing for each model and fault profile: the total across suites, where there is one. */
export function headlines({ standings }: Summary): Standing[] {
  const key = ({ model, faults }: Standing) => JSON.stringify([model, faults]);
  const totalled = new Set(standings.filter(({ suite }) => suite === null).map(key));
  return standings.filter((standing) => standing.suite === null || !totalled.has(key(standing)));
}

/** A run's answer as plain text, a paragraph for each headline. */
export function findings(summary: Summary): string[] {
  return headlines(summary).map(
    (standing) => `${standing.model} (${groundsOf(standing)}): ${findingsOf(standing).map(plain).join(" ")}`,
  );
}
