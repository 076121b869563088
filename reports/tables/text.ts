import { printable } from "../../harness/pure/text.ts";

/** Text for a cell or a heading: on one line, with control characters spelled out. */
export function oneLine(text: string): string {
  return printable(text.replace(/[\r\n\t\u2028\u2029]+/g, " "));
}
