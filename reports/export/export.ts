import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../../harness/pure/errors.ts";
import { printable } from "../../harness/pure/text.ts";
import type { Run } from "../../harness/store/format.ts";
import { readRun } from "../../harness/store/read.ts";
import { replaceFile } from "../../harness/store/write.ts";
import { figures } from "../charts/figures.ts";
import { summarize } from "../statistics/summarize.ts";
import type { Summary } from "../statistics/summary-types.ts";
import { contestName, simulatedModels } from "../tables/cells.ts";
import { differencesCsv, estimatesCsv, summaryCsv, trialsCsv } from "../tables/csv.ts";
import { latexTable } from "../tables/latex.ts";
import { escapeMarkdown, markdownPaperTable } from "../tables/markdown.ts";
import { paperTables } from "../tables/paper.ts";
import { inPoints, toPdf, toPng } from "./convert.ts";
import { FONT_FAMILY, undrawable } from "./font.ts";
import { methodsLatex, methodsMarkdown } from "./methods.ts";
import { namer } from "./names.ts";
import { toSvg } from "./svg.ts";

/** What `exportRun` takes. */
export interface ExportOptions {
  /** The folder to write to. Files of the same names are replaced, and others are left. */
  out: string;
  /** Of a figure, in points. The default, 240, is one column of a two-column paper. */
  width?: number;
}

/** What `exportRun` wrote. Paths start from `out` and have no extension, since each exists in several formats. */
export interface Exported {
  figures: string[];
  tables: string[];
  warnings: string[];
}

const WIDTHS = { least: 180, usual: 240, most: 1000 };

/** Writes a stored run's figures, tables, data and methods paragraph, ready for a paper. */
export async function exportRun(dir: string, { out, width = WIDTHS.usual }: ExportOptions): Promise<Exported> {
  if (!(width >= WIDTHS.least && width <= WIDTHS.most))
    throw new InputError(`--width must be from ${WIDTHS.least} to ${WIDTHS.most} points, but it is ${width}`);
  const run = readRun(dir);
  const summary = summarize(run);
  const place = (path: string) => {
    mkdirSync(dirname(join(out, path)), { recursive: true });
    return join(out, path);
  };

  writeFileSync(place("methods.md"), methodsMarkdown(run.manifest, summary));
  writeFileSync(place("methods.tex"), methodsLatex(run.manifest, summary));
  replaceFile(place("data/trials.csv"), trialsCsv(run));
  replaceFile(place("data/summary.csv"), summaryCsv(summary));
  replaceFile(place("data/estimates.csv"), estimatesCsv(summary));
  replaceFile(place("data/differences.csv"), differencesCsv(summary));
  const tables = paperTables(summary);
  for (const table of tables) {
    writeFileSync(place(`tables/${table.name}.tex`), latexTable(table));
    writeFileSync(place(`tables/${table.name}.md`), markdownPaperTable(table));
  }
  return {
    figures: await writeFigures(run, summary, width, place),
    tables: tables.map((table) => `tables/${table.name}`),
    warnings: [...summary.warnings.map((warning) => warning.text), ...fontWarnings(summary)],
  };
}

async function writeFigures(run: Run, summary: Summary, width: number, place: (path: string) => string) {
  const style = { width, font: FONT_FAMILY, scheme: "print" } as const;
  const simulated = simulatedModels(summary.cells);
  const started = new Date(Date.parse(run.manifest.startedAt) || 0);
  const nameOf = namer();
  const paths: string[] = [];
  const index = ["# Figures", ...summary.warnings.map((warning) => escapeMarkdown(warning.text))];
  for (const standing of summary.standings) {
    // When the strategies share only one suite, their total is that suite over again.
    if (standing.suite === null && standing.suites.length < 2) continue;
    const suite = standing.suite ?? standing.suites.join(" + ");
    const contest = contestName({ ...standing, suite, simulated: simulated.has(standing.model) });
    const folder = `figures/${nameOf([standing.model, standing.suite ?? "all suites", standing.faults])}`;
    const drawn = figures({ ...run, summary }, standing, style);
    if (drawn.length > 0) index.push(`## ${escapeMarkdown(contest)}`);
    for (const { id, title, caption, spec } of drawn) {
      const path = `${folder}/${id}`;
      const described = { ...spec, description: `${title}: ${contest}. ${caption}` };
      const svg = await toSvg(spec);
      const info = { Title: printable(`${title}: ${contest}`), CreationDate: started };
      const [png, pdf] = await Promise.all([toPng(svg), toPdf(svg, info)]);
      writeFileSync(place(`${path}.svg`), inPoints(svg));
      writeFileSync(place(`${path}.png`), png);
      writeFileSync(place(`${path}.pdf`), pdf);
      writeFileSync(place(`${path}.vl.json`), printable(`${JSON.stringify(described, null, 2)}\n`));
      index.push(`![${title}](${path}.svg)`, `**${title}.** ${escapeMarkdown(caption)}`);
      paths.push(path);
    }
  }
  writeFileSync(place("figures.md"), `${index.join("\n\n")}\n`);
  return paths;
}

function fontWarnings({ cells }: Summary): string[] {
  const missing = undrawable(printable(cells.map((cell) => cell.strategy).join("")).replace(/\s/g, ""));
  if (missing.length === 0) return [];
  return [
    `The figures' font cannot draw ${missing.join(" ")}, so the PDF and PNG files show boxes. The SVG files keep the text.`,
  ];
}
