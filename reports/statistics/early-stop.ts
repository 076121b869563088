import { gambler } from "./betting.ts";
import { ALPHA } from "./intervals.ts";

/**
 * Decides, task by task, which strategies are beaten. Call the result once a task, in a random order of tasks, with
 * each remaining strategy's mean success on it; it returns those newly beaten. The chance of ever dropping a strategy
 * for one that is no better is at most 5%, over all pairs together. One strategy always remains.
 */
export function earlyStopRule(
  strategies: string[],
): (scores: ReadonlyMap<string, number>) => { strategy: string; beatenBy: string }[] {
  const duels = strategies.flatMap((winner) =>
    strategies.filter((loser) => loser !== winner).map((loser) => ({ winner, loser, bet: gambler(), wealth: 1 })),
  );
  const enough = duels.length / ALPHA;
  const beaten = new Set<string>();
  const open = (duel: (typeof duels)[number]) => !beaten.has(duel.winner) && !beaten.has(duel.loser);

  return (scores) => {
    for (const duel of duels.filter(open)) {
      const [winner, loser] = [scores.get(duel.winner), scores.get(duel.loser)];
      if (winner !== undefined && loser !== undefined) duel.wealth = duel.bet(winner - loser);
    }
    const drops = [];
    for (const duel of duels.filter(({ wealth }) => wealth >= enough).sort((a, b) => b.wealth - a.wealth)) {
      if (!open(duel)) continue;
      beaten.add(duel.loser);
      drops.push({ strategy: duel.loser, beatenBy: duel.winner });
    }
    return drops;
  };
}
