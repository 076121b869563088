import type { CheckedStudy, Study } from "../config/schema.ts";
import { loadModel } from "../load/model.ts";
import { loadModels } from "../load/models.ts";
import { loadStrategy, type StudyStrategy } from "../load/strategy.ts";
import { withPlan } from "../prepare.ts";
import { checkKey, checkPrice, checkTokenCap, checkUsage, recheckTokenCap } from "./checks.ts";
import { Examination, type Reconfigure } from "./examination.ts";
import { type CheckName, checkNames, type Finding, unchecked } from "./findings.ts";
import { checkReplySchema } from "./schema-check.ts";
import { checkThinkingOff, checkThinkingOn } from "./thinking-checks.ts";
import { checkTools } from "./tool-checks.ts";

/** What `checkModels` found of one model. */
export interface ModelDiagnosis {
  model: string;
  /** A simulated model has no server, and so no checks. */
  simulated: boolean;
  /** False if any check failed or could not be made. */
  trusted: boolean;
  checks: ({ name: CheckName } & Finding)[];
  requests: number;
  /** Null if the cost of any request is unknown. */
  spentUsd: number | null;
  /** What the requests of known cost add up to. */
  knownUsd: number;
}

interface DoctorOptions {
  /** Settings that replace the study's own, as flags do. */
  overrides?: Study;
  /** Told when the study names no model, and so gets the default one. */
  onNotice?(text: string): void;
  /** Told of each model as soon as its checks end. */
  onModel?(diagnosis: ModelDiagnosis): void;
}

/** Tries every model that a study can reach with at most 8 small requests, and says whether its results can be trusted. */
export function checkModels(study: Study | string = {}, options: DoctorOptions = {}): Promise<ModelDiagnosis[]> {
  return withPlan(study, { ...options, adapt: forModels }, async (planned, planning) => {
    // These calls are not batched, so they cost the full price.
    const loading = { ...planning, study: { ...planned, batch: false } };
    const strategies: StudyStrategy[] = [];
    for (const entry of planned.strategies) strategies.push(await loadStrategy(entry, loading));
    const models = [...(await loadModels(planned, strategies, loading)).all.values()];
    for (const model of models) await model.connect();
    const diagnoses: ModelDiagnosis[] = [];
    for (const model of models) {
      // The token cap and the thinking budget that a vendor sends come from the model's settings, so it is loaded again.
      const reconfigure: Reconfigure = async (settings) => {
        const changed = await loadModel({ ...model.entry, ...settings }, loading);
        await changed.connect();
        return changed;
      };
      const diagnosis = await diagnose(new Examination(model, reconfigure));
      options.onModel?.(diagnosis);
      diagnoses.push(diagnosis);
    }
    return diagnoses;
  });
}

/** Its suites are not needed. Purposes are planned for each strategy, so a study that names none is given one. */
const forModels = (study: CheckedStudy): CheckedStudy => ({
  ...study,
  suites: [],
  strategies: study.strategies?.length ? study.strategies : ["direct"],
});

async function diagnose(examination: Examination): Promise<ModelDiagnosis> {
  const { label, simulated } = examination.model;
  const found = simulated ? undefined : await runChecks(examination);
  const checks = found
    ? checkNames.map((name) => ({ name, ...(found[name] ?? unchecked("the first call got no reply")) }))
    : [];
  const { knownUsd, unknownRequests } = examination.spent;
  return {
    model: label,
    simulated,
    trusted: checks.every(({ status }) => status === "ok" || status === "note"),
    checks,
    requests: examination.requests,
    spentUsd: unknownRequests > 0 ? null : knownUsd,
    knownUsd,
  };
}

async function runChecks(examination: Examination): Promise<Partial<Record<CheckName, Finding>>> {
  const key = await checkKey(examination);
  if (key.status !== "ok") return { key, price: checkPrice(examination) };
  const cap = await checkTokenCap(examination);
  const [call, result] = await checkTools(examination);
  const schema = await checkReplySchema(examination);
  const thinkingOn = await checkThinkingOn(examination, recheckTokenCap(examination, cap).status === "ok");
  return {
    key,
    usage: checkUsage(examination),
    "token cap": recheckTokenCap(examination, cap),
    "tool call": call,
    "tool result": result,
    "reply schema": schema,
    "thinking off": checkThinkingOff(examination),
    "thinking on": thinkingOn,
    price: checkPrice(examination),
  };
}
