import { sum } from "../../reports/statistics/sample.ts";

/** From low to high. */
export type Range = [number, number];

/** What one trial of a cell takes, on average. `seconds` is the time that it keeps a call in flight. */
export interface PerTrial {
  calls: Range;
  costUsd: Range | null;
  seconds: Range;
}

export const times = ([low, high]: Range, factor: number): Range => [low * factor, high * factor];

export const total = (ranges: Range[]): Range => [sum(ranges.map(([low]) => low)), sum(ranges.map(([, high]) => high))];
