import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

/** Bundles the report's browser code into dist/page, ready to stand inside a `<script>` and a `<style>`. */
export async function bundlePage(): Promise<void> {
  const { outputFiles, metafile } = await build({
    entryPoints: { page: "reports/page/main.tsx" },
    outdir: "dist/page",
    bundle: true,
    minify: true,
    target: "es2022",
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  mkdirSync("dist/page", { recursive: true });
  for (const { path, text } of outputFiles) writeFileSync(path, path.endsWith(".js") ? text + notices(bundled) : text);
}

/** A comment with the licence of every package in the bundle, since each report is a copy of them. */
function notices(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  const holders = new Map<string, string[]>();
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    const text = file ? readFileSync(join(folder, file), "utf8").trim() : `Licence: ${license}`;
    holders.set(text, [...(holders.get(text) ?? []), `${name} ${version}`]);
  }
  const sections = [...holders].map(([text, names]) => `${names.join(", ")}\n\n${text}`);
  // A browser turns CR LF into LF before it checks the script's hash.
  const body = sections.join("\n\n----\n\n").replaceAll("\r", "").replaceAll("*/", "* /");
  return `/*! Third-party software in this page\n\n${body}\n*/\n`;
}
