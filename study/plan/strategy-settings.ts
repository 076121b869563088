/** What a study may set on any strategy, beside its parameters. */
import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { z } from "zod";
import type { Strategy } from "../../harness/contracts/strategy.ts";
import { InputError, unknownChoice } from "../../harness/pure/errors.ts";
import { isObject } from "../../harness/pure/json.ts";
import { placeholdersIn } from "../../harness/pure/template.ts";
import { exampleSettings } from "../../tasks/files/examples.ts";
import { check, type Path, paramsOf } from "../validation.ts";
import { isPromptFile } from "./paths.ts";
import { mapValues } from "./planned-study.ts";

const MAX_BYTES = 1 << 20;

const schema = z.object({
  system: z.unknown().optional(),
  prompts: z.record(z.string(), z.unknown()).optional(),
  temperature: z.number().min(0).max(2).optional(),
  examples: z.unknown().optional(),
  shots: z.int().min(0).max(1000).optional(),
  suite: z.string().min(1).optional(),
});

export type Settings = z.infer<typeof schema>;

/** Parts an entry's fields into these settings and the rest. A strategy's own parameter of one of their names stays its own. */
export function splitFields(strategy: Strategy, fields: Record<string, unknown>, path: Path) {
  const own = paramsOf(strategy.params);
  const isSetting = ([key]: [string, unknown]) => Object.hasOwn(schema.shape, key) && !own.has(key);
  const settings = check(schema, Object.fromEntries(Object.entries(fields).filter(isSetting)), path, strategy.name);
  if (settings.shots && settings.examples === undefined)
    throw new InputError(`${strategy.name}: shots needs a task file to draw from. Add examples=FILE`);
  return { settings, params: Object.fromEntries(Object.entries(fields).filter((field) => !isSetting(field))) };
}

/** Text that a study gives either as it is or as the path of a file. */
export function promptText(what: string, given: unknown): string {
  if (typeof given !== "string" && typeof given !== "number")
    throw new InputError(`${what} must be text, or the path of a file`);
  if (!isPromptFile(given)) return String(given);
  const stat = statSync(given, { throwIfNoEntry: false });
  if (!stat?.isFile()) throw new InputError(`${what}: ${given}: no such file`);
  if (stat.size > MAX_BYTES) throw new InputError(`${what}: ${given} may have at most 1 MB`);
  const text = new TextDecoder().decode(readFileSync(given)).replace(/\r\n?/g, "\n").trim();
  if (/[\0\ufffd]/.test(text)) throw new InputError(`${what}: ${given} is not UTF-8 text. Save it as UTF-8`);
  return text;
}

/** The templates that an entry gives in place of its strategy's. */
export function promptTexts({ name: strategy, prompts: own = {} }: Strategy, given: Record<string, unknown>) {
  return mapValues(given, (value, name) => {
    if (!Object.hasOwn(own, name))
      throw new InputError(`${strategy}: ${unknownChoice("prompt", name, Object.keys(own))}`);
    const text = promptText(`prompts.${name}`, value);
    // A user may say how to answer in words of their own. Every other placeholder carries what the call is about.
    const needed = new Set(placeholdersIn(String(own[name])).filter((field) => field !== "answerFormat"));
    const missing = [...needed].filter((field) => !text.includes(`{${field}}`));
    if (missing.length > 0)
      throw new InputError(
        `${strategy}: prompts.${name} lacks ${missing.map((field) => `{${field}}`).join(" and ")}. To see the built-in one: stratbench list --prompts ${strategy}`,
      );
    return text;
  });
}

/** The file that `examples` names, with its layout, and their name in a label. */
export function exampleSource(given: unknown, path: Path) {
  const source = check(exampleSettings, isObject(given) ? given : { file: given }, [...path, "examples"], "examples");
  const { file, ...layout } = source;
  return { source, label: [basename(file), ...Object.entries(layout).map((pair) => pair.join(":"))].join(" ") };
}
