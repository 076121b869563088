import { isObject, type Json, type JsonObject } from "../../harness/pure/json.ts";
import { truncate } from "../../harness/pure/text.ts";

/** `{{id}}`, `{{id.field}}` or `{{id.items[0].name}}`. A reference can only look up a value, not compute one. */
const REFERENCE = /\{\{([^{}]{1,200})\}\}/g;

/** What a finished step was given, and what it gave. */
type ResultOf = (id: string) => { input: Json; value?: Json } | undefined;

function pathOf(reference: string): string[] {
  return reference
    .split(/[.[\]]/)
    .map((part) => part.trim())
    .filter(Boolean);
}

/** The ids of the steps whose results `input` refers to. */
export function referencedIds(input: Json): string[] {
  if (typeof input === "string") return [...input.matchAll(REFERENCE)].map(([, inner = ""]) => pathOf(inner)[0] ?? "");
  return typeof input === "object" && input ? Object.values(input).flatMap(referencedIds) : [];
}

/** `input` with the ids that it refers to changed as `renamed` says. */
export function withRenamedIds(input: Json, renamed: ReadonlyMap<string, string>): Json {
  if (Array.isArray(input)) return input.map((item) => withRenamedIds(item, renamed));
  if (isObject(input))
    return Object.fromEntries(Object.entries(input).map(([key, item]) => [key, withRenamedIds(item, renamed)]));
  if (typeof input !== "string") return input;
  return input.replace(REFERENCE, (whole, inner: string) => {
    const [id = "", ...fields] = pathOf(inner);
    return renamed.has(id) ? `{{${[renamed.get(id), ...fields].join(".")}}}` : whole;
  });
}

/**
 * Fills in the references of `input`. One that is a whole string gives the data itself, as text where `schema` wants
 * text; one inside a string gives text. It throws if a result has no such field.
 */
export function resolve(input: Json, resultOf: ResultOf, schema?: Json): Json {
  const { type, items, properties }: JsonObject = isObject(schema) ? schema : {};
  if (Array.isArray(input)) return input.map((item) => resolve(item, resultOf, items));
  if (isObject(input)) {
    const fields = isObject(properties) ? properties : {};
    return Object.fromEntries(Object.entries(input).map(([key, item]) => [key, resolve(item, resultOf, fields[key])]));
  }
  if (typeof input !== "string") return input;
  const [first] = input.matchAll(REFERENCE);
  if (first?.[0] === input && type !== "string") return asData(lookUp(input.slice(2, -2), resultOf), type);
  return input.replace(REFERENCE, (_, inner: string) => asText(lookUp(inner, resultOf)));
}

function lookUp(reference: string, resultOf: ResultOf): Json {
  const [id = "", ...fields] = pathOf(reference);
  const result = resultOf(id);
  let value = result?.value ?? null;
  for (const [position, field] of fields.entries()) {
    const holder = asData(value, "object");
    const entry = Object.entries(typeof holder === "object" ? (holder ?? {}) : {}).find(([key]) => key === field);
    // The prompts label a step's whole result "Result:", so models take that for a field.
    if (!entry && position === 0 && /^(?:result|output)$/i.test(field)) continue;
    if (!entry && position === 0 && field === "input" && result) {
      value = result.input;
      continue;
    }
    // A planner has not seen the result, and guesses a name for its text.
    const guessed = !entry && position === 0 && /^(?:content|text)$/i.test(field);
    const text = guessed ? onlyText(isObject(holder) ? holder : value) : undefined;
    if (text !== undefined) return text;
    if (!entry)
      throw new Error(
        `{{${reference}}} finds nothing, so write the value itself: no "${field}" in ${truncate(asText(value), 300)}`,
      );
    value = entry[1];
  }
  return value;
}

/** The text of a result that holds nothing else. */
function onlyText(value: Json): string | undefined {
  const [only, ...others] = isObject(value) ? Object.values(value) : [value];
  return typeof only === "string" && others.length === 0 ? only : undefined;
}

function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A model step gives text, which may spell out the number, list or object that is wanted. */
function asData(value: Json, wanted: Json | undefined): Json {
  if (typeof value !== "string" || wanted === undefined) return value;
  try {
    return JSON.parse(value) as Json;
  } catch {
    return value;
  }
}
