import type { Provider } from "../../harness/contracts/provider.ts";
import {
  isLanguageModel,
  type LanguageModel,
  type LanguageModelName,
} from "../../harness/providers/ai-sdk/language-model.ts";
import { aiSdkProvider } from "../../harness/providers/ai-sdk/provider.ts";
import { redacting } from "../../harness/providers/ai-sdk/redact.ts";
import type { Settings } from "../../harness/providers/settings.ts";
import type { Configured } from "../../harness/providers/thinking.ts";
import { InputError } from "../../harness/pure/errors.ts";
import { canonical } from "../../harness/pure/json.ts";
import type { Manifest } from "../../harness/store/format.ts";
import type { UserCode } from "../plan/user-code.ts";

/** What tells one model of the user's own from another. A plain provider from code has neither field. */
interface Origin {
  /** A hash of the module's source. */
  module?: string;
  aiSdk?: LanguageModelName;
}

/** A model that a module exports, or that a program passes. */
interface OwnModel {
  origin: Origin;
  connect(configured: Configured, label: string): Promise<Provider>;
}

type Source = { file: string; code: UserCode } | { given: Provider | LanguageModel | undefined };

const anyModel = ["maxTokens", "price", "requestsPerMinute", "timeoutSeconds", "capabilities"];
const aiSdkModel = [...anyModel, "thinking", "effort", "temperature", "topP", "topK", "extraBody", "stream"];

/** A stored run's model is described by its record, and loaded only to be called. So a replay runs none of its code. */
export async function findOwnModel(
  source: Source,
  settings: Settings,
  recorded: Manifest["models"][number] | undefined,
): Promise<OwnModel> {
  const loaded = recorded ? undefined : await load(source);
  const { module, aiSdk } = (loaded?.origin ?? recorded?.settings ?? {}) as Origin;
  const origin = { ...(module && { module }), ...(aiSdk && { aiSdk }) };
  const usable = aiSdk ? aiSdkModel : anyModel;
  const unusable = (module || aiSdk) && Object.keys(settings).find((key) => !usable.includes(key));
  if (unusable)
    throw new InputError(
      `"${unusable}" cannot apply to ${"file" in source ? source.file : aiSdk?.modelId}: set it in the code that creates the model. It takes ${usable.join(", ")}`,
    );
  return {
    origin,
    async connect(configured, label) {
      const { model, origin: now } = loaded ?? (await load(source));
      if (!model) throw new InputError(`${label} has a provider of your own. Pass the study to resumeRun`);
      if (canonical(now) !== canonical(origin))
        throw new InputError(
          `the model "${label}"${"file" in source ? ` (${source.file})` : ""} changed since this run began. Restore it, or start a new run`,
        );
      if (isLanguageModel(model)) return aiSdkProvider(model, configured);
      return module ? redacting(model) : model;
    },
  };
}

async function load(source: Source): Promise<{ model: Provider | LanguageModel | undefined; origin: Origin }> {
  const { plugin: model, hash } =
    "file" in source ? await source.code.model(source.file) : { plugin: source.given, hash: "" };
  const aiSdk = isLanguageModel(model) && {
    specificationVersion: model.specificationVersion,
    provider: model.provider,
    modelId: model.modelId,
  };
  return { model, origin: { ...(hash && { module: hash }), ...(aiSdk && { aiSdk }) } };
}
