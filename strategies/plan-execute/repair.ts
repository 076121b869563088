/**
 * Reads a re-plan as its planner meant it. Planners make a repair depend on the call that failed, since it comes after
 * the failure, list a task again under a new id while others still name the old one, and leave out tasks that they
 * depend on.
 */
import type { Brief } from "../../harness/contracts/runtime.ts";
import { canonical, isObject, type JsonObject } from "../../harness/pure/json.ts";
import { type Failure, MODEL, type Progress, type Step, sameCall } from "./plan.ts";
import { referencedIds, withRenamedIds } from "./references.ts";

const TEMPORARY_ERROR = /\b(?:429|503)\b|temporar|retry|try again|rate.?limit|timed? ?out/i;
/** A call that failed so may have taken effect, so only the planner may repeat it. */
const NO_REPLY = /timed? ?out|deadline|connection|ECONNRESET|socket|abort/i;

/** The last failure of this same call, unless its error says that it is temporary. */
export function permanentFailure(step: Step, { failures }: Progress): Failure | undefined {
  const last = failures.findLast(
    (failure) =>
      failure.step.tool === step.tool &&
      (sameCall(failure.step, step) || canonical(failure.input) === canonical(step.input)),
  );
  return last && step.tool !== MODEL && !TEMPORARY_ERROR.test(last.error) ? last : undefined;
}

/** Where a task that is still to be done has been listed again under a new id, its old id comes to mean the new one. */
export function withNewIds(draft: Step[], progress: Progress): Step[] {
  const known = new Set([...draft, ...progress.finished.map(({ step }) => step)].map(({ id }) => id));
  const toRetry = progress.failures.map(({ step }) => step).filter((step) => !permanentFailure(step, progress));
  const renamed = new Map<string, string>();
  for (const old of [...toRetry, ...progress.pending].filter(({ id }) => !known.has(id))) {
    const again = draft.find((step) => sameCall(step, old));
    // A task that comes before the new one, such as a wait before a retry, cannot mean to depend on it.
    const before = again && draft.filter((step) => step === again || follows(again, [step.id], draft));
    if (again && !before?.some(({ dependsOn }) => dependsOn.includes(old.id))) renamed.set(old.id, again.id);
  }
  return draft.map((step) => ({
    ...step,
    input: withRenamedIds(step.input, renamed),
    dependsOn: [...new Set(step.dependsOn.map((id) => renamed.get(id) ?? id))],
  }));
}

/**
 * Lists again the tasks that the draft depends on and has left out: those that never started, and those that failed for
 * a passing reason.
 */
export function withNeededTasks(draft: Step[], progress: Progress): Step[] {
  const retries = progress.failures.filter(
    ({ step, error }) => !permanentFailure(step, progress) && !NO_REPLY.test(error),
  );
  const waiting = new Map([...retries.map(({ step }) => step), ...progress.pending].map((step) => [step.id, step]));
  const covered = [...draft, ...progress.finished.map(({ step }) => step)];
  // The loop also visits the tasks that it adds.
  const steps = new Set(draft);
  for (const { dependsOn } of steps)
    for (const needed of dependsOn.flatMap((id) => waiting.get(id) ?? []))
      if (!covered.some((step) => step.id === needed.id || sameCall(step, needed))) steps.add(needed);
  return [...[...steps].slice(draft.length).reverse(), ...draft];
}

export function isRetryWithoutRepair(step: Step, steps: readonly Step[], progress: Progress): boolean {
  const failure = permanentFailure(step, progress);
  if (!failure) return false;
  const follows = (other: Step) => other !== step && step.dependsOn.includes(other.id);
  const repairedSince = progress.finished.some(
    (work) => work.revision > failure.revision || (follows(work.step) && !failure.after.has(work)),
  );
  return !repairedSince && !steps.some(follows);
}

/**
 * Mends a draft that could not run because a repair waits for the call that failed for good. The repair goes first, then
 * that call again, and then the tasks that waited for either.
 */
export function withRepairsFirst(draft: Step[], brief: Brief, progress: Progress): Step[] {
  return progress.failures.reduceRight((steps, failure) => repairing(failure, steps, brief, progress), draft);
}

function repairing({ step: call, error }: Failure, steps: Step[], brief: Brief, progress: Progress): Step[] {
  const listed = steps.find((step) => step.tool === call.tool && permanentFailure(step, progress));
  const isTaken = [...steps, ...progress.finished.map(({ step }) => step)].some(({ id }) => id === call.id);
  const repeat = listed ?? call;
  if (!listed && (isTaken || NO_REPLY.test(error))) return steps;
  if (!isRetryWithoutRepair(repeat, steps, progress)) return steps;

  // A task that was planned to follow the call's success, such as a deploy after tests, must not run before it.
  const mayRepair = ({ tool }: Step) =>
    !progress.pending.some((step) => step.tool === tool) ||
    error.includes(tool) ||
    brief.tools.some(({ name, description }) => name === tool && description.includes(call.tool));
  const ids = isTaken ? [repeat.id] : [repeat.id, call.id];
  const later = steps.filter((step) => step !== repeat && follows(step, ids, steps));
  const repairs = later
    .filter((step) => mayRepair(step) && !later.some(({ id }) => step.dependsOn.includes(id)))
    .flatMap((step) => withoutResultOf(ids, step, brief) ?? []);
  if (repairs.length === 0) return steps;

  const repairIds = repairs.map(({ id }) => id);
  const after = (step: Step, first: string[]) => ({
    ...step,
    dependsOn: [...new Set([...step.dependsOn.filter((id) => !ids.includes(id)), ...first])],
  });
  const others = steps
    .filter((step) => step !== repeat && !repairIds.includes(step.id))
    .map((step) => (later.includes(step) ? after(step, [repeat.id]) : step));
  return [...repairs, after(repeat, repairIds), ...others];
}

/** Whether a step depends on one of these, directly or through others. */
function follows(step: Step, ids: readonly string[], steps: readonly Step[]): boolean {
  const before = new Set(step.dependsOn);
  for (const id of before) for (const next of steps.find((other) => other.id === id)?.dependsOn ?? []) before.add(next);
  return ids.some((id) => before.has(id));
}

/** The step as it can run with no result of these tasks, unless a field that its tool takes refers to one. */
function withoutResultOf(ids: readonly string[], step: Step, { tools }: Brief): Step | undefined {
  const { properties } = tools.find(({ name }) => name === step.tool)?.inputSchema ?? {};
  const fields = Object.entries(isObject(step.input) ? step.input : { input: step.input });
  const referring = fields.filter(([, value]) => referencedIds(value).some((id) => ids.includes(id)));
  if (referring.some(([field]) => !isObject(properties) || field in properties)) return undefined;
  const input = referring.length
    ? (Object.fromEntries(fields.filter((field) => !referring.includes(field))) as JsonObject)
    : step.input;
  return { ...step, input, dependsOn: step.dependsOn.filter((id) => !ids.includes(id)) };
}
