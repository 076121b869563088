/**
 * Always-valid inference by betting (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
 * betting"). A gambler stakes a fixed share of their wealth on each task's score beating a supposed mean. If it
 * does not on average, the chance that their wealth ever grows by a factor of 1/α is at most α.
 */
import { bisect, histogram, mean } from "./sample.ts";

/** The wealth is split evenly between these stakes: small ones find small gaps, large ones settle wide gaps soon. */
const stakes = [0.03, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8];

const wealthOf = (logs: number[]) => mean(logs.map((log) => Math.exp(Math.min(log, 700))));

/** Bets that paired differences in [-1, 1] are positive on average. Give it each in turn; it returns its wealth. */
export function gambler(): (difference: number) => number {
  let logs = stakes.map(() => 0);
  return (difference) => {
    logs = stakes.map((stake, index) => (logs[index] ?? 0) + Math.log1p(stake * difference));
    return wealthOf(logs);
  };
}

/** The one-sided p-value for a positive mean, valid wherever the sequence was stopped. */
export function sequentialP(differences: readonly number[]): number {
  const bet = gambler();
  let peak = 1;
  for (const difference of differences) if (difference !== 0) peak = Math.max(peak, bet(difference));
  return 1 / peak;
}

/**
 * A lower bound on the mean of values that cannot fall below `floor`, valid wherever the sequence was stopped.
 * Another `size` asks what that many values like these would show.
 */
export function sequentialLowerBound(
  values: readonly number[],
  floor: number,
  tail: number,
  size = values.length,
): number {
  const bars = histogram(values).map(({ value, times }) => ({ value, times: (times * size) / values.length }));
  const centre = mean(values);
  if (centre <= floor) return floor;
  return bisect(floor, centre, (supposed) => {
    const logs = stakes.map((stake) =>
      bars.reduce((log, bar) => log + bar.times * Math.log1p((stake * (bar.value - supposed)) / (supposed - floor)), 0),
    );
    return wealthOf(logs) >= 1 / tail;
  });
}
