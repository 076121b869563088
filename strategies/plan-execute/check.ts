import { z } from "zod";
import type { ToolSpec } from "../../harness/contracts/provider.ts";
import type { Brief } from "../../harness/contracts/runtime.ts";
import { unknownChoice } from "../../harness/pure/errors.ts";
import { isObject, type Json } from "../../harness/pure/json.ts";
import { byId, isModelStep, MODEL, type Progress, type Step, sameCall } from "./plan.ts";
import { referencedIds } from "./references.ts";
import { isRetryWithoutRepair, permanentFailure, withNeededTasks, withNewIds, withRepairsFirst } from "./repair.ts";

const MAX_STEPS = 200;

/** The structural check, which costs no call. It gives the steps that are to run, and whatever is wrong with them. */
export function check(proposed: Step[], brief: Brief, progress: Progress): { steps: Step[]; problems: string[] } {
  if (proposed.length === 0) return { steps: [], problems: ["the plan has no tasks"] };
  if (proposed.length > MAX_STEPS) return { steps: [], problems: [`the plan has more than ${MAX_STEPS} tasks`] };
  const whole = withNeededTasks(withNewIds(withoutRestated(proposed, progress), progress), progress);
  const steps = withRepairsFirst(whole, brief, progress);
  if (steps.length === 0) return { steps, problems: ["every task is finished; to run one again, give it a new id"] };

  const finished = byId(progress.finished);
  const ids = steps.map((step) => step.id);
  const problems = steps.flatMap((step, position) => {
    const unknown = step.dependsOn.filter((id) => !ids.includes(id) && !finished.has(id));
    return [
      ...(ids.indexOf(step.id) < position ? ["duplicate id"] : []),
      ...(isModelStep(step, brief) ? [] : callProblems(step, brief.tools)),
      ...unknown.map((id) => missingTask(id, ids, progress)),
      ...(isRetryWithoutRepair(step, steps, progress)
        ? ["this very call has failed, and would fail again. Change its input, or put a repair before it"]
        : []),
    ].map((problem) => `${step.id}: ${problem}`);
  });
  // A step that reuses a finished id and names that id means the finished step, not itself.
  const cycle = findCycle(steps, (step) => step.dependsOn.filter((id) => id !== step.id || !finished.has(id)));
  return { steps, problems: cycle ? [...problems, `a cycle: ${cycle.join(" -> ")}`] : problems };
}

function missingTask(id: string, ids: readonly string[], { failures, pending }: Progress): string {
  if (failures.some(({ step }) => step.id === id))
    return `it needs "${id}", which failed. List that task again, or do without it`;
  if (pending.some((step) => step.id === id)) return `it needs "${id}", which has not run. List that task again`;
  return `it depends on or refers to "${id}", which is not the id of a task. The tasks of this plan are ${ids.join(", ")}`;
}

function callProblems({ tool, input }: Step, tools: readonly ToolSpec[]): string[] {
  const spec = tools.find(({ name }) => name === tool);
  if (!spec) return [unknownChoice("tool", tool, [...tools.map(({ name }) => name), MODEL])];
  const issues = validator(spec).safeParse(input).error?.issues ?? [];
  // What a reference will give is not known yet, so it is checked when the call is made.
  const isReference = (value: Json | undefined) => typeof value === "string" && referencedIds(value).length > 0;
  // A format, such as date-time, is read less strictly by most tools than by zod.
  return issues
    .filter((issue) => issue.code !== "invalid_format" || issue.format === "regex")
    .filter(({ path }) => !isReference(path.reduce<Json | undefined>(fieldOf, input)))
    .map(({ path, message }) => `bad input for ${tool}: ${path.join(".") || "input"}: ${message}`);
}

function fieldOf(value: Json | undefined, key: PropertyKey): Json | undefined {
  return Array.isArray(value) ? value[Number(key)] : isObject(value) ? value[String(key)] : undefined;
}

function validator({ inputSchema }: ToolSpec): z.ZodType {
  try {
    return z.fromJSONSchema(inputSchema);
  } catch {
    // Not every JSON Schema can be read back. The tool still checks its own input.
    return z.unknown();
  }
}

/**
 * Planners often repeat finished steps. One with the same id and call is left out, unless it now follows new work,
 * or is a repair that is asked for again.
 */
function withoutRestated(proposed: Step[], progress: Progress): Step[] {
  const finished = byId(progress.finished);
  const isNew = (step: Step) => {
    const earlier = finished.get(step.id);
    if (!earlier || !sameCall(earlier.step, step)) return true;
    const repairs = (next: Step) => next.dependsOn.includes(step.id) && permanentFailure(next, progress);
    return earlier.revision > 0 && proposed.some(repairs);
  };
  // The loop also visits the steps that it adds, so it keeps every step that depends on new work, even indirectly.
  const kept = new Set(proposed.filter(isNew));
  for (const { id } of kept) for (const step of proposed) if (step.dependsOn.includes(id)) kept.add(step);
  return proposed.filter((step) => kept.has(step));
}

function findCycle(steps: readonly Step[], dependencies: (step: Step) => string[]): string[] | undefined {
  const edges = new Map(steps.map((step) => [step.id, dependencies(step)]));
  const cleared = new Set<string>();
  const search = (ids: Iterable<string>, path: string[]): string[] | undefined => {
    for (const id of ids) {
      if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
      const cycle = cleared.has(id) ? undefined : search(edges.get(id) ?? [], [...path, id]);
      if (cycle) return cycle;
      cleared.add(id);
    }
    return undefined;
  };
  return search(edges.keys(), []);
}
