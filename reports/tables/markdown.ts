import type { PaperTable, Table } from "./table.ts";
import { oneLine } from "./text.ts";

/** One line of Markdown that renders as the given text: no markup, HTML, maths, link or list comes of it. */
export function escapeMarkdown(text: string): string {
  return oneLine(text)
    .trim()
    .replace(/[\\`*_~[\]<>|&$#@]|:(?=\/\/)|(?<=www)\.|^[-+](?= |-|$)|^=/gi, "\\$&")
    .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** A GitHub-flavoured table, with every cell escaped and no final line feed. */
export function markdownTable({ head, align = [], rows }: Table): string {
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const rule = line(head.map((_, column) => (align[column] === "right" ? "---:" : ":---")));
  return [line(head.map(escapeMarkdown)), rule, ...rows.map((row) => line(row.map(escapeMarkdown)))].join("\n");
}

/** The caption, then a table under each heading. */
export function markdownPaperTable({ caption, head, align, sections }: PaperTable): string {
  const tables = sections.map(
    ({ heading, rows }) => `### ${escapeMarkdown(heading)}\n\n${markdownTable({ head, align, rows })}`,
  );
  return `${[escapeMarkdown(caption), ...tables].join("\n\n")}\n`;
}
