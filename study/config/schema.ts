import { z } from "zod";
import { limitsSchema } from "../../harness/budget/limits.ts";
import type { Provider } from "../../harness/contracts/provider.ts";
import type { Strategy } from "../../harness/contracts/strategy.ts";
import type { Suite } from "../../harness/contracts/task.ts";
import { isLanguageModel, type LanguageModel } from "../../harness/providers/ai-sdk/language-model.ts";
import { settingsSchema } from "../../harness/providers/settings.ts";
import { scorerNames } from "../../tasks/scorers/score.ts";

// A label has no greatest length: one that is made from parameters is stored, and must be read back.
const label = z.string().min(1).optional().describe("Its name in reports");
const spec = z.string().min(1).describe("name:key=value,…");
const hasMethod = (name: string) => (value: unknown) =>
  typeof (value as Record<string, unknown> | null)?.[name] === "function";

export const isStrategy = hasMethod("solve") as (value: unknown) => value is Strategy;
export const isSuite = hasMethod("tasks") as (value: unknown) => value is Suite;
export const isProvider = (value: unknown): value is Provider | LanguageModel =>
  hasMethod("complete")(value) || isLanguageModel(value);

/** Objects that a program may pass where a file has a name. The JSON Schema leaves them out. */
const fromCode = <T>(check: (value: unknown) => boolean, error?: string) => z.custom<T>(check, error).meta({ not: {} });

/** A list in a setting sweeps it. */
type Sweepable<Shape extends z.ZodRawShape> = {
  [Key in keyof Shape]: z.ZodOptional<z.ZodUnion<[Shape[Key], z.ZodArray<Shape[Key]>]>>;
};
const sweepable = <Shape extends z.ZodRawShape>(shape: Shape) =>
  Object.fromEntries(
    Object.entries(shape).map(([key, value]) => [key, z.union([value, z.array(value)]).optional()]),
  ) as Sweepable<Shape>;

export const modelFields = {
  name: z.string().min(1).describe("provider:id, or the path of a module"),
  label,
  provider: fromCode<Provider | LanguageModel>(
    isProvider,
    "must be a Provider or an AI SDK language model; a model's id as text is not enough",
  ).optional(),
};
const model = z.union([spec, z.strictObject({ ...modelFields, ...sweepable(settingsSchema.shape) })]);
const purposes = z
  .record(z.string(), model)
  .optional()
  .describe("Another model for a purpose, such as critique; the tasks' judge and user");
const count = z.int().min(1);
const word = z.union([z.string(), z.number(), z.boolean()]).pipe(z.coerce.string());
const words = z.array(word).min(1);

export const strategyFields = { name: z.union([spec, fromCode<Strategy>(isStrategy)]), label, purposes };
export const suiteFields = {
  name: z.union([spec, fromCode<Suite>(isSuite)]),
  label,
  limit: count.optional(),
};
const faultFields = { name: spec, label };

export const DEFAULT_CONCURRENCY = 8;

/** A study, from a file or from code. Beside its own fields, an entry holds the parameters of what it names. */
export const studySchema = z.strictObject({
  $schema: z.string().optional().describe("The path of this schema, for editors"),
  name: z.coerce
    .string<string>()
    .min(1)
    .max(200)
    .optional()
    .describe("The report's title: by default the name of the file, or of the run folder"),
  models: z.array(model).min(1).optional().describe("By default, anthropic:claude-sonnet-4-6"),
  strategies: z
    .array(z.union([strategyFields.name, z.looseObject(strategyFields)]))
    .optional()
    .describe("Built-in names or paths of modules, with their parameters"),
  suites: z
    .array(z.union([suiteFields.name, z.looseObject(suiteFields)]))
    .optional()
    .describe("Built-in names, task files or paths of modules, with their parameters"),
  faults: z
    .array(z.union([spec, z.looseObject(faultFields)]))
    .min(1)
    .optional()
    .describe("The profiles under which tools fail: none by default"),
  purposes,
  limit: count.optional().describe("Tasks from the start of each suite: 20 by default, or all of a file"),
  sample: count.optional().describe("Tasks from each suite, drawn by seed. A larger sample contains a smaller one"),
  tasks: z
    .union([words, z.record(z.string(), words)], "must be a list of task ids. A task file goes under suites")
    .optional()
    .describe(
      "Only the tasks with these ids: one list, or a list for each suite's label. A suite with none is left out",
    ),
  where: z
    .record(z.string(), z.union([word, words]))
    .optional()
    .describe("Only the tasks that have each of these tags, with one of its values"),
  repeats: count.max(10_000).default(1).describe("Trials of each task in each cell"),
  seed: z.int().default(0).describe("Settles generated tasks, samples, faults and simulated replies"),
  concurrency: count
    .max(10_000)
    .optional()
    .describe("Model calls in flight: 8 by default, or what a queue's workers have room for"),
  maxCost: z
    .union([z.number().positive(), z.literal("none")], 'must be US dollars, above 0, or "none"')
    .optional()
    .describe("A cap on what the whole study spends, in US dollars: 10 by default where a real model has a price"),
  trialLimit: z
    .strictObject(sweepable(limitsSchema.shape))
    .optional()
    .describe("What one trial may use. A list sweeps a limit"),
  toolResultLimit: count.optional().describe("Characters of a tool result that a model sees: 100,000 by default"),
  within: z
    .number()
    .min(0)
    .lt(1)
    .optional()
    .describe("How far below the best a cheaper choice may be, such as 0.05 for 5 points"),
  baseline: z
    .string()
    .min(1)
    .optional()
    .describe('What differences are taken against: a strategy, a model, or "STRATEGY on MODEL"'),
  stopEarly: z.boolean().default(false).describe("Drop a strategy once it is shown to be beaten"),
  share: z
    .boolean()
    .optional()
    .describe("Cells pay once for the same request. On by default, except for a provider from code"),
  batch: z.boolean().default(false).describe("Use Anthropic's Message Batches, at half price"),
  requests: z
    .strictObject({
      suite: z.string(),
      answer: z.enum(["tag", "text"]).optional(),
      answerFormat: z.string().optional(),
      system: z.string().optional(),
      verbatim: z.boolean().optional(),
      chat: z.boolean(),
      calculator: z.boolean(),
      votes: z
        .strictObject({
          scorer: z.enum(scorerNames),
          keyKind: z.enum(["numbers", "lists", "math", "mixed"]),
          isWhole: z.boolean(),
        })
        .optional(),
    })
    .optional()
    .describe("Written by tune: how a task file's tasks were asked, so that live requests need not read it"),
});

/** What `runStudy` takes: the content of a study file. */
export type Study = z.input<typeof studySchema>;
export type CheckedStudy = z.output<typeof studySchema>;
