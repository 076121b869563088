import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const bin = join(root, "dist/cli/main.js");

/** The environment without any real key or address, so that no test can spend money. */
export const cleanEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(ANTHROPIC|OPENAI|OLLAMA|FORCE_COLOR)/.test(name)),
  ),
};

/** Starts the built CLI. Await `done` for its exit code and output. */
export function startCli(args, { cwd = undefined, env = {} } = {}) {
  const child = spawn(process.execPath, [bin, ...args], { cwd, env: { ...cleanEnv, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  const done = new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output })));
  return { child, output, done };
}

export const cli = (args, options = {}) => startCli(args, options).done;

/** A folder that lasts for the current test, holding the given files. */
export function tempDir(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "stratbench-"));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
  return dir;
}

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

export const readJsonl = (...path) =>
  readFileSync(join(...path), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
