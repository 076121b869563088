import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { InputError } from "../pure/errors.ts";

export interface Line {
  value: unknown;
  number: number;
  /** Its place in the file, in bytes; `end` is just past its line feed. */
  start: number;
  end: number;
}

/**
 * Reads a JSON Lines file in constant memory. An unreadable last line with no line feed is what a crash leaves,
 * and is passed over; damage anywhere else is an error.
 */
export function* readLines(path: string): Generator<Line> {
  if (!existsSync(path)) return;
  const file = openSync(path, "r");
  try {
    let buffer = Buffer.allocUnsafe(1 << 18);
    let [offset, filled, number] = [0, 0, 0];
    for (;;) {
      if (filled === buffer.length) buffer = Buffer.concat([buffer], buffer.length * 2);
      const read = readSync(file, buffer, filled, buffer.length - filled, offset + filled);
      filled += read;
      const view = buffer.subarray(0, filled);
      let from = 0;
      while (from < filled) {
        const feed = view.indexOf(10, from);
        if (feed === -1 && read > 0) break;
        const to = feed === -1 ? filled : feed + 1;
        const text = view.toString("utf8", from, to);
        number++;
        const value = parse(text);
        if (value !== undefined) yield { value, number, start: offset + from, end: offset + to };
        else if (feed !== -1 && text.trim())
          throw new InputError(`${path}:${number}: this line is damaged. Restore the file, or delete the line`);
        from = to;
      }
      if (read === 0) return;
      buffer.copyWithin(0, from, filled);
      offset += from;
      filled -= from;
    }
  } finally {
    closeSync(file);
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}
