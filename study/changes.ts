import type { Manifest } from "../harness/store/format.ts";

/** Names the strategies and suites of one run that another has with other code, tasks or grader. */
export function changes(before: Manifest, after: Manifest): string[] {
  const named = (kind: string, list: "strategies" | "suites", index: number, label: string) => {
    const source = (after.study?.[list] as { name?: string }[] | undefined)?.[index]?.name ?? "";
    return `the ${kind} "${label}"${source.includes(".") ? ` (${source})` : ""}`;
  };
  return [
    ...before.strategies.flatMap(({ label, hash }, index) =>
      after.strategies[index]?.hash === hash ? [] : [named("strategy", "strategies", index, label)],
    ),
    ...before.suites.flatMap(({ label, hash, graderVersion }, index) => {
      const now = after.suites[index];
      return now?.hash === hash && now.graderVersion === graderVersion ? [] : [named("suite", "suites", index, label)];
    }),
  ];
}
