/**
 * The labels of entries that a study leaves unnamed. A label stays the same when a prompt is edited or the study is run
 * from another folder, so that runs before and after can be compared.
 */
import { basename } from "node:path";
import type { Strategy } from "../../harness/contracts/strategy.ts";
import { hash } from "../../harness/pure/hash.ts";
import { canonical, isObject } from "../../harness/pure/json.ts";
import { truncate } from "../../harness/pure/text.ts";
import { withMcpPaths } from "../../tasks/external/mcp-paths.ts";
import { type Entry, labelOf } from "../config/entries.ts";
import { isPromptFile, type Locate, suitePaths } from "./paths.ts";
import { defined, isPlannedChild, mapValues } from "./planned-study.ts";
import { exampleSource, promptTexts, type Settings } from "./strategy-settings.ts";

type Fields = Entry["fields"];

const SYSTEM_LENGTH = 24;
const COMMAND_LENGTH = 40;
/** A task file's parameters that change no task. */
const UNLABELLED = ["tags", "ignore", "mcpToken", "mcpHeaders", "mcpTimeout"];

/** A model goes by its name alone unless the study has it twice; then by the settings that differ too. */
export function modelLabel(entry: Entry, all: readonly Entry[]): string {
  const sameName = all.filter((other) => other.name === entry.name && other.label === undefined);
  const differs = ([key, value]: [string, unknown]) =>
    sameName.some(({ fields }) => canonical(fields[key]) !== canonical(value));
  return labelOf(String(entry.name), Object.fromEntries(Object.entries(entry.fields).filter(differs)));
}

export function suiteLabel(title: string, params: Fields, isFile: boolean, locate: Locate): string {
  const { mcp, mcpEnv } = withMcpPaths(params, locate, (path) => basename(path));
  const named = suitePaths(params, isFile, (path) => basename(path));
  if (!isFile) return labelOf(title, named);
  const short = defined({ ...named, mcp: Array.isArray(mcp) ? mcp.join(" ") : mcp, mcpEnv });
  return labelOf(title, Object.fromEntries(Object.entries(short).filter(([key]) => !UNLABELLED.includes(key))));
}

/** `settings` have their paths located, and `params` their children planned. `all` are the study's strategy entries. */
export function strategyLabel(
  strategy: Strategy,
  entry: Entry,
  all: readonly Entry[],
  params: Fields,
  settings: Settings,
): string {
  const others = all.filter((other) => other !== entry && other.name === entry.name);
  const { purposes, trialLimit } = entry.fields;
  const { system, prompts, examples } = settings;
  return labelOf(strategy.name, {
    ...(strategy.startsProgram ? commandFields(params, others) : shownParams(params)),
    ...defined({
      ...settings,
      suite: undefined,
      system: system === undefined ? undefined : systemLabel(entry, others),
      prompts: prompts && promptsLabel(promptTexts(strategy, prompts), entry, others),
      examples: examples === undefined ? undefined : exampleSource(examples, entry.path).label,
    }),
    ...mapValues(isObject(purposes) ? purposes : {}, (model) =>
      isObject(model) ? (model.label ?? model.name) : String(model).replace(/:\s*[\w.-]+\s*=.*/s, ""),
    ),
    ...limitParams(isObject(trialLimit) ? trialLimit : {}),
  });
}

/** Limits as they stand among a strategy's parameters, in its label and its record: `trialLimit.calls`. */
export function limitParams(limits: Fields = {}): Fields {
  return Object.fromEntries(Object.entries(limits).map(([name, value]) => [`trialLimit.${name}`, value]));
}

/** Parameters with each child as `cot@MODEL`, and a list of children joined by `+`. */
export function shownParams(params: Fields): Fields {
  return mapValues(params, (value) => {
    const children = [value].flat();
    if (children.length === 0 || !children.every(isPlannedChild)) return value;
    return children
      .map(({ strategy, model }) => (model ? `${strategy.label}@${model.label}` : strategy.label))
      .join("+");
  });
}

/** Only its file; or the start of its text, if another entry differs in nothing else. */
function systemLabel({ fields }: Entry, others: readonly Entry[]): string | undefined {
  const rest = (given: Fields) => canonical({ ...given, system: undefined });
  const twins = others.filter((other) => rest(other.fields) === rest(fields));
  const { system } = fields;
  if (isPromptFile(system))
    return twins.some((twin) => basename(String(twin.fields.system)) === basename(system)) ? system : basename(system);
  if (twins.length === 0) return undefined;
  const line = String(system).replace(/\s+/g, " ").trim() || "none";
  return line.length > SYSTEM_LENGTH
    ? `${[...line].slice(0, SYSTEM_LENGTH).join("")}…${hash(String(system)).slice(0, 4)}`
    : line;
}

/** Which prompts are replaced. It tells their wording apart only if another entry differs in nothing else. */
function promptsLabel(texts: Record<string, string>, entry: Entry, others: readonly Entry[]): string {
  const shape = ({ fields }: Entry) => canonical({ ...fields, prompts: Object.keys(fields.prompts ?? {}).sort() });
  const twin = others.some((other) => shape(other) === shape(entry));
  return Object.keys(texts).sort().join("+") + (twin ? `-${hash(texts).slice(0, 4)}` : "");
}

/** An agent's command without the folders of its paths, unless another agent's would then read the same. */
function commandFields({ command, cwd, models }: Fields, others: readonly Entry[]): Fields {
  const short = (given: unknown) =>
    truncate(
      String(given)
        .replace(/[^\s="']*[/\\](?=\S)/g, "")
        .replace(/\s+/g, " "),
      COMMAND_LENGTH,
    );
  const clash = others.some(({ fields }) => fields.command !== command && short(fields.command) === short(command));
  const routed = others.some(
    ({ fields }) => fields.command === command && canonical(fields.models) !== canonical(models),
  );
  return defined({ command: clash ? command : short(command), cwd, models: routed ? models : undefined });
}
