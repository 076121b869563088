import { count } from "../../harness/pure/text.ts";

/** Sequences of lines, by their first line, then their second, and so on. */
type Trie = Map<string, Trie>;

/** Folding less than this would save nothing. */
const WORTH_FOLDING = 120;

/** Adds a sequence, and gives how many of its first lines an earlier one began with. */
function enter(trie: Trie, lines: string[]): number {
  let [node, shared] = [trie, 0];
  for (const line of lines) {
    const next = node.get(line) ?? new Map();
    if (node.has(line)) shared++;
    node.set(line, next);
    node = next;
  }
  return shared;
}

/** Strategies send the same goal and instructions again and again. This folds a text's start and end where an earlier text had them. */
export function folder(): (text: string) => string {
  const [starts, ends]: [Trie, Trie] = [new Map(), new Map()];
  const fold = (lines: string[]) =>
    lines.join("").length < WORTH_FOLDING ? lines : [`[${count(lines.length, "line")} as in an earlier prompt]`];
  return (text) => {
    const lines = text.split("\n");
    const from = enter(starts, lines);
    const to = Math.max(from, lines.length - enter(ends, lines.toReversed()));
    return [...fold(lines.slice(0, from)), ...lines.slice(from, to), ...fold(lines.slice(to))].join("\n");
  };
}
