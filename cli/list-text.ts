import { stringify } from "yaml";
import { InputError } from "../harness/pure/errors.ts";
import { type Choice, catalogue } from "../study/registry/catalogue.ts";
import { builtInStrategy } from "../study/registry/strategies.ts";

type Kind = keyof ReturnType<typeof catalogue>;

export function choicesText(kinds: readonly Kind[]): string {
  const all = catalogue();
  const sections = kinds.flatMap((kind) =>
    kind === "strategies"
      ? byFamily(all.strategies)
      : section(
          kind.replace(/^./, (letter) => letter.toUpperCase()),
          all[kind],
        ),
  );
  const notes = [
    "Give parameters as name:key=value,key=value. A strategy or suite may also be a path.",
    ...(kinds.includes("strategies")
      ? [
          "Any strategy also takes system, temperature, examples, shots and suite. To see its prompts: list --prompts NAME",
        ]
      : []),
  ];
  return [...sections, notes.join("\n")].join("\n\n");
}

/** From the simplest. Any other family comes after these. */
const FIRST_FAMILIES = ["one call", "sampling", "refinement", "search", "tools"];

function byFamily(strategies: Choice[]): string[] {
  const names = new Set([...FIRST_FAMILIES, ...strategies.map(({ family }) => family)]);
  return [...names].map((name) =>
    section(
      `Strategies: ${name}`,
      strategies.filter(({ family }) => family === name),
    ),
  );
}

function section(heading: string, choices: Choice[]): string {
  const lines = choices.flatMap(({ name, description, worthItWhen, params }) => [
    `  ${name.padEnd(20)}${description}`,
    ...(worthItWhen ? [`  ${"".padEnd(20)}Worth it when ${worthItWhen}`] : []),
    ...params.map((param) => `      ${`${param.name}=${param.default ?? "…"} `.padEnd(18)}${param.description}`),
  ]);
  return [heading, ...lines].join("\n");
}

/** A strategy's prompts as YAML, to paste into its entry in a study file. */
export function promptsText(name: string): string {
  const { prompts } = builtInStrategy(name);
  if (!prompts) throw new InputError(`${name} has no prompts of its own`);
  return stringify({ prompts }, { blockQuote: "literal", lineWidth: 0 }).trimEnd();
}
