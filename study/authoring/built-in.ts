import type { Runtime } from "../../harness/contracts/runtime.ts";
import type { Ending } from "../../harness/contracts/strategy.ts";
import { readSettings } from "../load/strategy.ts";
import { defined } from "../plan/planned-study.ts";
import { splitFields } from "../plan/strategy-settings.ts";
import { builtInStrategy } from "../registry/strategies.ts";
import { checkParams } from "../validation.ts";

/**
 * A built-in strategy, as a function that a plug-in can call. Beside its parameters it takes `system`, `prompts`,
 * `temperature`, and `model`, the label of one of the study's. All but the last are checked at once.
 */
export function builtIn(
  name: string,
  { model, ...fields }: Record<string, unknown> = {},
): (runtime: Runtime) => Promise<Ending> {
  const strategy = builtInStrategy(name);
  const { settings, params: given } = splitFields(strategy, fields, []);
  // Only a study can set these, so they are refused here as any unknown parameter is.
  const { examples, shots, suite } = settings;
  const params = checkParams(strategy.params, { ...given, ...defined({ examples, shots, suite }) }, [], name);
  const child = {
    label: name,
    strategy,
    params,
    ...readSettings(strategy, settings),
    model: model as string | undefined,
  };
  return (runtime) => runtime.run(child, runtime);
}
