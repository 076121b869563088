import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanEnv, root, tempDir } from "../support/cli.ts";

const env = Object.fromEntries(Object.entries(cleanEnv).filter(([name]) => !/^(npm_|NODE_ENV$)/.test(name)));
const sh = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe" });

const program = `
import { compareRuns, defineStrategy, runStudy, z } from "stratbench";

const mine = defineStrategy({
  name: "mine",
  params: z.object({ tone: z.string().default("Be brief.") }),
  solve: ({ ask, brief }, { tone }) => ask("answer", [brief.goal, tone.trim(), brief.answerFormat].join("\\n")),
});
const { dir, summary } = await runStudy({ models: ["sim:strong"], strategies: [mine], suites: ["game24"], limit: 3 });
const trials: number | undefined = summary.cells[0]?.trials;
// @ts-expect-error: the types are real, so a wrong one is refused.
const wrong: string = summary.cells.length;
console.log(trials, typeof compareRuns(dir, dir).verdict, wrong);
`;

const sources = {
  "a packed tarball"() {
    const dir = tempDir();
    sh(dir, "git", "clone", "--quiet", root, ".");
    sh(dir, "npm", "ci");
    sh(dir, "npm", "pack");
    return join(
      dir,
      readdirSync(dir).find((name) => name.endsWith(".tgz")),
    );
  },
  "a git URL": () => `git+file://${root}`,
};

test.each(Object.keys(sources))(
  "from %s, the demo, init, export and a typed import work",
  { timeout: 900_000 },
  (source) => {
    const dir = tempDir({ "package.json": '{ "type": "module" }', "main.ts": program });
    sh(dir, "npm", "install", sources[source]());
    const modules = join(dir, "node_modules");
    const mebibytes =
      readdirSync(modules, { recursive: true }).reduce((sum, name) => sum + lstatSync(join(modules, name)).size, 0) /
      2 ** 20;
    console.log(`Installed from ${source} on Node ${process.version}: ${mebibytes.toFixed(0)} MiB`);
    expect(mebibytes).toBeLessThanOrEqual(120);

    const stratbench = (...args) => sh(dir, join(modules, ".bin/stratbench"), ...args);
    expect(stratbench("demo", "--out", "demo")).toContain("demo/report.html");
    stratbench("init");
    expect(stratbench("run", "study.yaml", "--out", "starter")).toContain("second-opinion:rounds=2");
    stratbench("export", "starter", "--out", "paper");
    expect(readdirSync(join(dir, "paper"), { recursive: true }).some((name) => name.endsWith(".pdf"))).toBe(true);

    sh(dir, "npm", "install", "--save-dev", "typescript", "@types/node@20");
    sh(
      dir,
      join(modules, ".bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2023",
      "--types",
      "node",
      "main.ts",
      "second-opinion.ts",
      "warehouse.ts",
    );
    expect(existsSync(join(dir, "main.js"))).toBe(true);
    expect(sh(dir, process.execPath, "main.js").trim()).toBe("3 string 1");
  },
);
