import type { Provider } from "../harness/contracts/provider.ts";
import { unknownChoice } from "../harness/pure/errors.ts";
import { canonical } from "../harness/pure/json.ts";
import type { Manifest } from "../harness/store/format.ts";
import type { Contestant } from "./contestants.ts";
import { type Entry, expand, expandAll, requireDistinct } from "./entries.ts";
import { modelLabel, resolveModel, type StudyModel } from "./models.ts";
import { type Path, StudyError } from "./problems.ts";
import type { CheckedStudy, Study } from "./schema.ts";
import { builtInPurposes } from "./strategies.ts";
import { DEFAULT_MODEL } from "./vendors.ts";

/** A study's models: those that have cells, and those that serve a purpose. */
export interface Roster {
  models: StudyModel[];
  all: StudyModel[];
  purposes(contestant: Contestant, model: StudyModel): Map<string, StudyModel>;
  /** A strategy's purposes as a study file would have them. */
  stored(contestant: Contestant): Record<string, unknown> | undefined;
}

export async function resolveRoster(
  study: CheckedStudy,
  contestants: readonly Contestant[],
  recorded?: Manifest,
  code?: Study,
): Promise<Roster> {
  const context = { seed: study.seed, batch: study.batch, recorded: recorded?.models, providers: providersOf(code) };
  const entries = expandAll(study.models ?? [DEFAULT_MODEL], "models");
  const all: StudyModel[] = [];
  for (const entry of entries) all.push(await resolveModel(entry, modelLabel(entry, entries), context));
  requireDistinct("models", all);
  const models = [...all];

  /** A purpose may name one of the study's models by its label, and then shares its settings and its queue. */
  async function forPurpose(item: unknown, path: Path): Promise<StudyModel> {
    const [entry, swept] = expand(item, path) as [Entry, Entry?];
    if (swept) throw new StudyError(path, "the model for a purpose cannot be swept. List the strategy once for each");
    const label = modelLabel(entry, []);
    const namesake = all.find((model) => model.label === label);
    if (namesake && Object.keys(entry.fields).length === 0) return namesake;
    const model = await resolveModel(entry, label, context);
    if (namesake && canonical(namesake.stored) === canonical(model.stored)) return namesake;
    all.push(model);
    requireDistinct("models", all);
    return model;
  }

  const routes = new Map<Contestant, Map<string, StudyModel>>();
  for (const contestant of contestants) {
    const route = new Map<string, StudyModel>();
    for (const [purpose, item] of Object.entries({ ...study.purposes, ...contestant.purposes })) {
      const own = Object.hasOwn(contestant.purposes, purpose);
      const path = [...(own ? contestant.path : []), "purposes", purpose];
      const allBuiltIn = (own ? [contestant] : contestants).every(({ builtIn }) => builtIn);
      if (allBuiltIn && !builtInPurposes.includes(purpose))
        throw new StudyError(path, unknownChoice("purpose", purpose, builtInPurposes));
      route.set(purpose, await forPurpose(item, path));
    }
    routes.set(contestant, route);
  }
  return {
    models,
    all,
    purposes(contestant, model) {
      const route = routes.get(contestant) ?? new Map<string, StudyModel>();
      const other = [...route.values()].find(({ simulated }) => simulated !== model.simulated);
      if (other)
        throw new StudyError(other.path, `${model.label} and ${other.label} cannot share a trial: one is simulated`);
      return route;
    },
    stored(contestant) {
      const route = [...(routes.get(contestant) ?? [])];
      return route.length > 0
        ? Object.fromEntries(route.map(([purpose, model]) => [purpose, model.stored]))
        : undefined;
    },
  };
}

function providersOf(code: Study = {}): Map<string, Provider> {
  const models = expandAll(code.models ?? [], "models");
  const routes = [
    code.purposes,
    ...expandAll(code.strategies ?? [], "strategies").map(({ fields }) => fields.purposes),
  ];
  const others = expandAll(
    routes.flatMap((route) => Object.values(route ?? {})),
    "purposes",
  );
  const own = [...others, ...models].filter(({ fields }) => fields.provider);
  return new Map(
    own.map((entry) => [modelLabel(entry, models.includes(entry) ? models : []), entry.fields.provider as Provider]),
  );
}
