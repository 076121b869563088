import { resolve } from "node:path";
import type { Amounts, Child, Contestant } from "../../harness/contracts/runtime.ts";
import type { Strategy } from "../../harness/contracts/strategy.ts";
import { hash } from "../../harness/pure/hash.ts";
import { isObject } from "../../harness/pure/json.ts";
import type { Plan } from "../../harness/store/format.ts";
import { limitParams, shownParams } from "../plan/labels.ts";
import { defined, mapEach, type Planned, type PlannedChild, type PlannedStrategy } from "../plan/planned-study.ts";
import { promptText, promptTexts, type Settings, splitFields } from "../plan/strategy-settings.ts";
import type { AgentParams } from "../registry/agent.ts";
import { at, checkParams, type Path, paramsOf } from "../validation.ts";
import { agentCode } from "./agent.ts";
import { type Loading, pathOf } from "./context.ts";
import { type Examples, loadExamples } from "./examples.ts";

/** A strategy with all that a study set on it. */
export interface StudyStrategy {
  contestant: Contestant & { strategy: Strategy };
  path: Path;
  /** The only suite that it runs on. */
  suite: string | undefined;
  examples: Examples | undefined;
  limits: Partial<Amounts> | undefined;
  purposes: Record<string, Planned>;
  /** The strategies that it runs, at any depth, each with its model unless that is the cell's. */
  children: { loaded: StudyStrategy; model: Planned | undefined }[];
  record: Plan["strategies"][number];
}

/** The plug-ins among a strategy and its children. */
export const pluginsIn = (root: StudyStrategy): StudyStrategy[] =>
  [root, ...root.children.map(({ loaded }) => loaded)].filter(({ record }) => !record.builtIn);

/** The settings that are plain values or texts. */
export function readSettings(strategy: Strategy, { system, prompts, temperature }: Settings) {
  return {
    system: system === undefined ? undefined : promptText("system", system),
    prompts: prompts && promptTexts(strategy, prompts),
    temperature,
  };
}

/** A child takes its parent's temperature and examples, unless it has its own. It is shown the examples as it would be alone. */
function inherit(own: Settings, { temperature, examples, shots }: Settings): Settings {
  return { temperature, ...(own.examples === undefined && { examples, shots }), ...own };
}

export function loadStrategy(entry: PlannedStrategy, loading: Loading, parent: Settings = {}): Promise<StudyStrategy> {
  const path = pathOf(entry, loading);
  return at(path, async () => {
    const { name: _, label, purposes = {}, trialLimit: limits, ...fields } = entry;
    const isBuiltIn = loading.recorded?.strategies.some((stored) => stored.label === label && stored.builtIn);
    const { strategy, code } = await loading.code.strategy(isBuiltIn ? { name: entry.name } : entry);
    const { settings: own, params: planned } = splitFields(strategy, fields, path);
    const settings = inherit(own, parent);
    const texts = readSettings(strategy, settings);
    const examples = await loadExamples(settings, !strategy.answersAlone, path, loading);

    const children: StudyStrategy["children"] = [];
    async function loadChild(value: unknown): Promise<Child> {
      const { strategy, model } = value as PlannedChild;
      const loaded = await loadStrategy(strategy, loading, settings);
      children.push({ loaded, model }, ...loaded.children.map((inner) => ({ ...inner, model: inner.model ?? model })));
      return { ...loaded.contestant, model: model?.label };
    }
    const childKeys = Object.keys(planned).filter((key) => paramsOf(strategy.params).get(key)?.isChild);
    const given = { ...planned };
    for (const key of childKeys) given[key] = await mapEach(planned[key], loadChild);
    const params = checkParams(strategy.params, given, path, strategy.name);

    const agent = strategy.startsProgram ? (params as AgentParams) : undefined;
    const { name, version } = strategy;
    const hashed = [texts.system, texts.prompts, examples?.hash].filter((part) => part !== undefined);
    return {
      contestant: {
        label,
        strategy,
        params: agent ? { ...agent, cwd: resolve(agent.cwd ?? ".") } : params,
        ...texts,
        examples: examples?.text,
      },
      path,
      suite: own.suite,
      examples,
      limits,
      purposes,
      children,
      record: {
        label,
        name,
        version,
        builtIn: code === "",
        params: defined({
          ...(isObject(params) && params),
          ...(agent && { cwd: undefined }),
          ...shownParams(Object.fromEntries(childKeys.map((key) => [key, planned[key]]))),
          ...limitParams(limits),
          ...defined(texts),
          ...(examples ? { examples: examples.label, shots: examples.shots } : defined({ shots: settings.shots })),
        }),
        hash: hash(
          name,
          version,
          agent ? await agentCode(agent) : code,
          ...hashed,
          ...children.map(({ loaded }) => [loaded.record.hash, loaded.record.params]),
        ),
        prompts: strategy.prompts && { ...strategy.prompts, ...texts.prompts },
      },
    };
  });
}
