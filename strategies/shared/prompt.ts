import type { Hints } from "../../harness/contracts/hints.ts";
import type { ToolSpec } from "../../harness/contracts/provider.ts";
import type { Brief } from "../../harness/contracts/runtime.ts";
import { isObject, type JsonObject } from "../../harness/pure/json.ts";

/** Joins the parts that are there into paragraphs. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** A heading over its lines, or nothing if there are none. */
export function section(heading: string, lines: readonly string[]): string {
  return lines.length ? `${heading}:\n${lines.join("\n")}` : "";
}

/** Each text as a paragraph under its own heading: "Agent 1:", "Agent 2:" and so on. */
export function numbered(heading: string, texts: readonly string[]): string {
  return paragraphs(...texts.map((text, at) => section(`${heading} ${at + 1}`, [text])));
}

/** A tool in one line, for a prompt that plans calls instead of making them. */
export function toolLine({ name, description, inputSchema }: ToolSpec): string {
  const { properties, required, $defs } = inputSchema;
  const fields = Object.entries(isObject(properties) ? properties : {}).map(([field, schema]) => {
    const needed = Array.isArray(required) && required.includes(field);
    return `${field}${needed ? "" : " (optional)"} ${JSON.stringify(schema)}`;
  });
  if ($defs) fields.push(`where $defs is ${JSON.stringify($defs)}`);
  return `- ${name}: ${description}${fields.length ? ` Input fields: ${fields.join(", ")}` : ""}`;
}

/** The JSON Schema of an object with these fields and no others. */
export function objectOf(properties: JsonObject, required = Object.keys(properties)): JsonObject {
  return { type: "object", properties, required, additionalProperties: false };
}

/** The value of `{answerFormat}` in a prompt that asks for working. Where the reply is passed on whole, it keeps the working out. */
export function afterWorking(brief: Brief): { answerFormat: string } {
  return { answerFormat: paragraphs(reasoningApart(brief), brief.answerFormat) };
}

/** Where the reply is passed on whole, an instruction that keeps written-out reasoning out of it. */
function reasoningApart({ answer }: Brief): string | false {
  return (
    answer === "text" && "Write all of your working between <thinking> and </thinking>, and only your reply after it."
  );
}

/** How a prompt with `reasoningApart` asks for its reasoning. */
export function reasoningHint({ answer }: Brief): Hints {
  return { reasoning: answer === "text" ? "tagged" : "plain" };
}
