import { makeRun, makeTrials } from "../support/runs.ts";

/** Text that means something to a browser, a spreadsheet, TeX, Markdown, a file system or a terminal. */
export const hostile = [
  '<script>alert("x")</script><img src=x onerror=y>',
  "=SUM(A1:A9)",
  "\\input{secret} 50% & $x_1^2$ #1 ~ [a] {b",
  "*a* | [b](c) `d` ../../e",
  "\u001b[2J\u001b]0;title\u0007 \u202eup\r\nnext \u0000",
  "Łódź café ß 日本語 Привет 🙂 \ud800 \uffff",
  "__proto__",
];

/** A character that a terminal would act on. */
export const control = /(?!\n)[\p{Cc}\u202a-\u202e]/u;

/** A simulated run with that text in every label, task, answer, purpose and warning. */
export function hostileRun(manifest = {}) {
  const all = hostile.join(" ");
  const trials = hostile.flatMap((strategy, place) =>
    makeTrials(["11", "10", place % 2 ? "00" : "11"], (task) => ({
      ...{ strategy, model: `sim:${all}`, suite: all, faults: `flaky:rate=0.3,tool=${all}`, task: `${task} ${all}` },
      ...{ answer: strategy, reason: all, reportedModel: all, faultsHit: ["timeout"], costUsd: 0.01 * (place + 1) },
      purposes: { [all]: { calls: 1, tokens: 100, costUsd: 0.01 }, plan: { calls: 1, tokens: 50, costUsd: 0.01 } },
    })),
  );
  return makeRun(trials, { name: all, command: `stratbench run --suite '${all}'`, warnings: [all], ...manifest });
}
