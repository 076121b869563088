import { InputError } from "../../harness/pure/errors.ts";
import type { Planned } from "../plan/planned-study.ts";
import type { StudyModel } from "./model.ts";
import { cannotRun } from "./preflight.ts";
import type { StudyStrategy } from "./strategy.ts";
import type { TaskSelection } from "./tasks.ts";

const MAX_CELLS = 10_000;
const MAX_TRIALS = 2_000_000;

export function checkCells(cells: number): void {
  if (cells > MAX_CELLS) throw new InputError(`a study may have at most ${MAX_CELLS.toLocaleString("en-US")} cells`);
}

/**
 * Counts a run's trials while its suites load, so that a run that is too large is refused before it fills the memory.
 * Gives a check for each suite in turn, by the names under which a strategy or a fault profile may cover it.
 */
export function trialCounter(
  models: readonly StudyModel[],
  strategies: readonly StudyStrategy[],
  profiles: readonly Planned[],
  { repeats, shards }: { repeats: number; shards: number },
): (names: string[]) => TaskSelection["checkSize"] {
  let total = 0;
  return (names) => {
    const earlier = total;
    const covers = (suite: unknown) => suite === undefined || names.includes(String(suite));
    const covering = profiles.filter(({ suite }) => covers(suite));
    const entered = strategies.filter(({ suite }) => covers(suite));
    const runnable = (needsTools: boolean) =>
      models.flatMap((model) => entered.filter(({ contestant }) => !cannotRun(contestant.strategy, model, needsTools)))
        .length;
    const [withTools, withoutTools] = [runnable(true), runnable(false)];
    return (tasks, needsTools) => {
      total = earlier + Math.ceil(tasks / shards) * repeats * covering.length * (needsTools ? withTools : withoutTools);
      if (total > MAX_TRIALS)
        throw new InputError(
          `a run may have at most ${MAX_TRIALS.toLocaleString("en-US")} trials. Lower the limit, or use --shard`,
        );
    };
  };
}
