import { existsSync } from "node:fs";
import type { Provider } from "../../harness/contracts/provider.ts";
import { defineStrategy, type Strategy } from "../../harness/contracts/strategy.ts";
import { defineSuite, type Suite } from "../../harness/contracts/task.ts";
import type { LanguageModel } from "../../harness/providers/ai-sdk/language-model.ts";
import { redactUnknownKeys } from "../../harness/providers/ai-sdk/redact.ts";
import { InputError, unknownChoice } from "../../harness/pure/errors.ts";
import { fileSuite } from "../../tasks/file-suite.ts";
import { isCode } from "../config/entries.ts";
import { isProvider, isStrategy, isSuite } from "../config/schema.ts";
import { builtInStrategy, namedStrategies } from "../registry/strategies.ts";
import { builtInSuites } from "../registry/suites.ts";

/** Loads the one export of a user's file for which `is` holds. `hash` covers the file and the local files that it imports. */
export type Importer = <T>(
  path: string,
  is: (value: unknown) => value is T,
  expected: string,
) => Promise<{ plugin: T; hash: string }>;

type GivenProvider = Provider | LanguageModel;

type Named = { name: unknown; label?: string };

/** An entry that has no label yet is as the study wrote it, where a name never stands for something that was passed. */
function passed<Code extends { name: string }>(all: ReadonlyMap<string, Code>, { name, label }: Named) {
  return label === undefined ? undefined : [all.get(label), all.get(String(name))].find((code) => code?.name === name);
}

/** Finds the code that a study's names stand for: built in, in a file, or passed by a program. A file is loaded once. */
export class UserCode {
  readonly importer: Importer;
  /** What a program passed, by label. One that is passed again for a stored run, with no label, is under its name. */
  readonly strategies = new Map<string, Strategy>();
  readonly suites = new Map<string, Suite>();
  readonly providers = new Map<string, GivenProvider>();
  readonly #files = new Map<string, Promise<unknown>>();

  constructor(importer: Importer) {
    this.importer = importer;
  }

  /** `code` stands for its source, and is empty for a built-in strategy. */
  async strategy({ name, label }: Named): Promise<{ strategy: Strategy; code: string }> {
    const given = isStrategy(name) ? name : passed(this.strategies, { name, label });
    const { plugin, hash } = given
      ? { plugin: given, hash: namedStrategies.includes(given) ? "" : String(given.solve) }
      : isCode(String(name))
        ? await this.#once(String(name), isStrategy, "defineStrategy({ … })")
        : { plugin: builtInStrategy(String(name), ", or the path of a .ts or .js file"), hash: "" };
    if (typeof plugin.name !== "string" || !plugin.name) throw new InputError("a strategy needs a name");
    return { strategy: defineStrategy(plugin), code: hash };
  }

  /** The suite that a name stands for, unless the name is a path. */
  knownSuite({ name, label }: Named): Suite | undefined {
    if (isSuite(name)) return name;
    return passed(this.suites, { name, label }) ?? builtInSuites.find((suite) => suite.name === name);
  }

  /** `code` is a hash of a plug-in's source. A suite that a program passed has none. */
  async suite(entry: Named): Promise<{ suite: Suite; code?: string; isFile: boolean; isPassed: boolean }> {
    const name = String(entry.name);
    const known = this.knownSuite(entry);
    const loaded = !known && isCode(name) ? await this.#once(name, isSuite, "defineSuite({ … })") : undefined;
    const suite = known ?? loaded?.plugin ?? (existsSync(name) ? fileSuite : undefined);
    if (!suite) {
      if (/[./\\]/.test(name)) throw new InputError(`${name}: no such file`);
      const names = builtInSuites.map((builtIn) => builtIn.name);
      throw new InputError(`${unknownChoice("suite", name, names)}, or the path of a task file or a plug-in`);
    }
    if (typeof suite.name !== "string" || !suite.name) throw new InputError("a suite needs a name");
    const isPassed = known !== undefined && !builtInSuites.includes(known);
    return { suite: defineSuite(suite), code: loaded?.hash, isFile: suite === fileSuite, isPassed };
  }

  model(file: string): Promise<{ plugin: GivenProvider; hash: string }> {
    const expected = `MODEL, where MODEL is a Provider or an AI SDK language model such as google("gemini-2.5-flash"). A model's id as text is not enough`;
    return this.#once(file, isProvider, expected).catch((error: Error) => {
      throw new InputError(redactUnknownKeys(error.message, file));
    });
  }

  #once<T>(path: string, is: (value: unknown) => value is T, expected: string) {
    const loading = this.#files.get(expected + path) ?? this.importer(path, is, expected);
    this.#files.set(expected + path, loading);
    return loading as Promise<{ plugin: T; hash: string }>;
  }
}
