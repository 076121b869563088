import { printable } from "../../harness/pure/text.ts";

/** The width that terminal output is laid out for. */
export const WIDTH = 100;

/** Text as terminal-safe lines, broken at spaces where it has any. */
export function wrap(text: string, width = WIDTH): string[] {
  const fitting = new RegExp(`.{1,${width}}(?: +|$)|.{1,${width}}`, "gsu");
  return printable(text.replaceAll("\r\n", "\n"))
    .replaceAll("\t", "  ")
    .split("\n")
    .flatMap((line) => (line.length <= width ? line : (line.match(fitting) ?? []).map((part) => part.trimEnd())));
}

/** Wrapped text after a prefix, with its further lines lined up under the first. */
export function hanging(prefix: string, text: string): string[] {
  const indent = " ".repeat(prefix.length);
  return wrap(text, Math.max(40, WIDTH - prefix.length)).map((line, index) =>
    `${index === 0 ? prefix : indent}${line}`.trimEnd(),
  );
}
