import { isNode, isSeq, LineCounter, parseAllDocuments } from "yaml";
import { messageOf } from "../../harness/pure/errors.ts";
import { isObject } from "../../harness/pure/json.ts";
import { lineError, recordsField, type Sheet, sheetOf } from "./source.ts";

const MAX_ALIASES = 1000;

/** Each document is a list of records, a mapping that holds one such list, or a single record. */
export function readYaml(path: string, text: string): Sheet {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line;
  // The failsafe schema keeps scalars as text, where the core one would read 007 as 7.
  const options = { schema: "failsafe", customTags: ["null" as const], merge: true, prettyErrors: false, lineCounter };
  const records = parseAllDocuments(text, { ...options, logLevel: "error" }).flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const at = lineAt(error.pos[0]);
      throw lineError(path, at, `not valid YAML (${error.message}). ${adviceOn(text.split("\n")[at - 1] ?? "")}`);
    }
    const line = lineAt(document.contents?.range[0]);
    let value: unknown;
    try {
      value = document.toJS({ maxAliasCount: MAX_ALIASES });
    } catch (thrown) {
      throw lineError(path, line, `not valid YAML (${messageOf(thrown)}). Write the aliases out`);
    }
    if (value === null) return [];
    const field = isObject(value) ? recordsField(path, line, value) : undefined;
    const list = isObject(value) && field !== undefined ? value[field] : value;
    if (!Array.isArray(list)) return [{ line, value }];
    const node = field === undefined ? document.contents : document.get(field);
    return list.flatMap((record, index) => {
      const item = isSeq(node) ? node.items[index] : undefined;
      return record === null ? [] : [{ line: isNode(item) ? lineAt(item.range?.[0]) : line, value: record }];
    });
  });
  return sheetOf(path, records);
}

/** The parser's own message never names the characters that cannot be seen. */
function adviceOn(line: string): string {
  if (/^ *\t/.test(line)) return "Indent with spaces, not tabs";
  return line.includes("\u00a0") ? "Replace its no-break spaces with plain ones" : "Check indents and quotes";
}
