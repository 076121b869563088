/** Prints the simulated figures of docs/statistics.md, as its tables. Run it with `npx jiti bench/statistics.ts`. */
import { integer, percent } from "../reports/format.ts";
import { markdownTable } from "../reports/tables/markdown.ts";
import { amountCoverage, differenceCoverage, earlyStopping, gateVerdicts, successCoverage } from "./simulations.ts";

const RUNS = 4000;

function print(head: string[], rows: string[][]): void {
  console.log(`${markdownTable({ head, rows, align: head.map((_, column) => (column ? "right" : "left")) })}\n`);
}

const sizes = [
  { tasks: 20, repeats: 1 },
  { tasks: 20, repeats: 3 },
  { tasks: 20, repeats: 10 },
  { tasks: 50, repeats: 3 },
  { tasks: 100, repeats: 1 },
  { tasks: 300, repeats: 3 },
];
const nameOf = ({ tasks, repeats }: (typeof sizes)[number]) => `${tasks} × ${repeats}`;

print(
  ["Coverage, by tasks × repeats", ...sizes.map(nameOf)],
  [
    ...[0.5, 0.7, 0.9, 0.97].map((rate) => [
      `Success of ${Math.round(rate * 100)}%`,
      ...sizes.map((size) => percent(successCoverage(RUNS, { ...size, rate }))),
    ]),
    ["Paired difference of 10 points", ...sizes.map((size) => percent(differenceCoverage(RUNS, size)))],
    ...[0.5, 1].map((spread) => [
      `Mean cost, log-normal with s.d. ${spread}`,
      ...sizes.map(({ tasks }) => percent(amountCoverage(RUNS, { tasks, spread }))),
    ]),
  ],
);

print(
  ["Tasks × repeats", "Cells", "True drop", "pass", "inconclusive", "regression"],
  [
    { tasks: 20, repeats: 1, cells: 1, drop: 0 },
    { tasks: 100, repeats: 3, cells: 1, drop: 0 },
    { tasks: 100, repeats: 3, cells: 12, drop: 0 },
    { tasks: 300, repeats: 3, cells: 1, drop: 0 },
    { tasks: 300, repeats: 3, cells: 1, drop: 0.05 },
    { tasks: 100, repeats: 1, cells: 1, drop: 0.1 },
    { tasks: 100, repeats: 3, cells: 1, drop: 0.1 },
  ].map((setting) => {
    const { pass, inconclusive, regression } = gateVerdicts(RUNS, setting);
    const drop = setting.drop ? `${setting.drop * 100} points` : "none";
    return [nameOf(setting), integer(setting.cells), drop, ...[pass, inconclusive, regression].map(percent)];
  }),
);

print(
  ["True rates", "Repeats", "False stops", "Median tasks", "Mean tasks", "Success covered", "Gap covered"],
  [
    { rates: [0.7, 0.7], repeats: 1 },
    { rates: [0.7, 0.7, 0.7, 0.7, 0.7], repeats: 1 },
    { rates: [0.7, 0.6], repeats: 1 },
    { rates: [0.7, 0.6], repeats: 3 },
    { rates: [0.7, 0.6, 0.5, 0.4], repeats: 1 },
  ].map((setting) => {
    const race = earlyStopping(RUNS, setting);
    return [
      setting.rates.map((rate) => `${Math.round(rate * 100)}%`).join(", "),
      integer(setting.repeats),
      percent(race.falseStops),
      ...[race.medianTasks, race.meanTasks].map(integer),
      ...[race.successCoverage, race.gapCoverage].map(percent),
    ];
  }),
);
