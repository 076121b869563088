import { expect, test } from "vitest";
import { decimal, duration, integer, interval, percent, points, pValue, usd } from "../../reports/format.ts";

test("an unknown figure reads as a dash, never as zero", () => {
  for (const format of [decimal, duration, integer, percent, points, pValue, usd]) expect(format(null)).toBe("–");
  expect(interval({ low: null, high: null }, percent)).toBe("–");
});

test("rounding never turns nearly all into all, or a few into none", () => {
  expect([0, 0.0001, 742 / 1319, 0.9999, 1].map(percent)).toEqual(["0.0%", "<0.1%", "56.3%", ">99.9%", "100.0%"]);
  expect([0, 0.00000042, 0.012, 0.9999, 1234.5].map(usd)).toEqual([
    "$0",
    "$0.000000420",
    "$0.0120",
    "$1.00",
    "$1,234.50",
  ]);
  expect([1e-9, 0.00635].map(pValue)).toEqual(["<0.001", "0.006"]);
});

test("a duration takes the unit that suits it", () => {
  expect([0, 840, 999.6, 10_300, 252_000].map(duration)).toEqual(["0 ms", "840 ms", "1.0 s", "10.3 s", "4.2 min"]);
});

test("a difference has a sign unless it rounds to nothing", () => {
  expect([0.04, -0.125, -0.0001].map(points)).toEqual(["+4.0", "−12.5", "0.0"]);
});
