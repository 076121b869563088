import { z } from "zod";
import type { Advice, Observation } from "../../../harness/contracts/task.ts";
import { Agenda } from "../agenda.ts";
import { type Relation, readPage } from "./corpus.ts";
import { fallbacks } from "./library.ts";

/** What a goal asks, which is all that the solver knows before it calls a tool. */
export type Question =
  | { kind: "comparison"; file: string; category: string }
  | { kind: "trail"; file: string; start: string; hops: Relation[] };

// Strict, so that a stale page, which carries a warning, does not fit.
const page = z.strictObject({ text: z.string() });
const hits = z.object({ results: z.array(z.object({ path: z.string() })) });

function visit(agenda: Agenda, path: string): ReturnType<typeof readPage> | null {
  const movedTo = /is now at (\S+)/.exec(agenda.refusal("read_file", { path })?.result.text ?? "")?.[1];
  const read = agenda.need("read_file", { path: movedTo ?? path }, page);
  return read.done ? readPage(read.value.text) : null;
}

interface Finding {
  content: string;
  answer: string;
  working: string[];
}

function compare(agenda: Agenda, category: string): Finding | null {
  const search = agenda.need("web_search", { query: category }, hits);
  if (!search.done) return null;
  const pages = search.value.results.flatMap(({ path }) => visit(agenda, path) ?? []);
  if (agenda.steps.length > 0) return null;
  const top = pages.sort((a, b) => b.rating - a.rating).slice(0, 3);
  const lines = top.map(({ name, price }) => `${name}: $${price} a month`);
  return { content: lines.join("\n"), answer: top.sort((a, b) => a.price - b.price)[0]?.name ?? "", working: lines };
}

function follow(agenda: Agenda, start: string, hops: Relation[]): Finding | null {
  const working: string[] = [];
  let here = visit(agenda, start);
  for (const relation of hops) {
    if (!here) return null;
    const next = visit(agenda, here.pathOf(relation));
    working.push(`${here.name} ${relation} ${next?.name}`);
    here = next;
  }
  if (!here) return null;
  const content = `${here.name}: $${here.price} a month`;
  return { content, answer: String(here.price), working: [...working, content] };
}

export function solve(question: Question, observations: readonly Observation[]): Advice {
  const agenda = new Agenda(observations, fallbacks);
  const finding =
    question.kind === "comparison" ? compare(agenda, question.category) : follow(agenda, question.start, question.hops);
  if (finding && agenda.need("write_file", { path: question.file, content: finding.content }, z.string()).done)
    return { answer: finding.answer, working: finding.working };
  return { steps: agenda.steps };
}
