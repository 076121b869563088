import type { Command } from "commander";
import { withOutput } from "./study-flags.ts";

export function register(program: Command): void {
  withOutput(
    program.command("demo").description("Compare five strategies on simulated models, with no key or network"),
  ).action(async ({ out, report }: { out?: string; report: boolean }) => {
    const [{ runStudy }, { demoStudy }, { attend }] = await Promise.all([
      import("../study/run.ts"),
      import("../study/demo.ts"),
      import("./attend.ts"),
    ]);
    await attend(report, (controls) => runStudy(demoStudy, { ...controls, out, command: "stratbench demo" }));
  });
}
