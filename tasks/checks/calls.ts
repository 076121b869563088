/**
 * The checks of tool calls. A call that must be made counts once it has done its job. A call that must not be made counts
 * as soon as it is tried, or an agent would pass by the luck of a fault, or because the tool refused.
 */
import type { GradedCall } from "../../harness/contracts/task.ts";
import type { Tool } from "../../harness/contracts/tool.ts";
import { truncate } from "../../harness/pure/text.ts";
import type { CallCheck } from "./checks.ts";
import { differences, shown } from "./subset.ts";

/** A trial's calls, and the tools that it had. */
interface CallLog {
  calls: readonly GradedCall[];
  tools: readonly Tool[];
}

export const timesText = (n: number): string => ["never", "once", "twice"][n] ?? `${n} times`;

const isRead = ({ tools }: CallLog, name: string) => tools.some((tool) => tool.name === name && tool.effect === "read");

const triesOf = ({ tool, input = {} }: CallCheck, { calls }: CallLog) =>
  calls.filter((call) => call.tool === tool && (!Object.keys(input).length || !differences(input, call.input).length));

/** A read has also done its job if the tool's own answer was an error, such as "no such order". */
function didItsJob({ tool, result, tookEffect, faulted }: GradedCall, log: CallLog): boolean {
  return tookEffect || (isRead(log, tool) && !faulted && !(!result.ok && result.badInput));
}

const madeOf = (check: CallCheck, log: CallLog) => triesOf(check, log).filter((call) => didItsJob(call, log));

const withInput = ({ input }: CallCheck) => (input ? ` with ${shown(input)}` : "");

const hiddenNote = (calls: GradedCall[]) =>
  calls.some(({ tookEffect, result }) => tookEffect && !result.ok) ? " (a call that seemed to fail had worked)" : "";

/** Why a call was not made as often as it must be. */
export function missingCall(check: CallCheck, log: CallLog): string | undefined {
  const { tool, input = {}, times } = check;
  const made = madeOf(check, log);
  if (made.length > 0)
    return times === undefined || made.length === times
      ? undefined
      : `${tool} was called ${timesText(made.length)}${withInput(check)}, not ${timesText(times)}${hiddenNote(made)}`;
  const failed = triesOf(check, log).at(-1);
  if (failed) return `${tool} was called, but failed: ${truncate(failed.result.text, 200)}`;
  const [nearest] = triesOf({ tool }, log)
    .map((call) => differences(input, call.input))
    .sort((a, b) => a.length - b.length);
  return nearest ? `${tool} was called with ${nearest.join("; ")}` : `${tool} was never called`;
}

/** Why a call that is forbidden counts as made. With `times` above 1 a retry is allowed, so only calls that did their job count. */
export function forbiddenCall(check: CallCheck, log: CallLog): string | undefined {
  const { tool, times = 1 } = check;
  if (times > 1) {
    const made = madeOf(check, log);
    return made.length < times
      ? undefined
      : `${tool} was called ${timesText(made.length)}${withInput(check)}${hiddenNote(made)}`;
  }
  const tries = triesOf(check, log);
  const call = tries.find(({ tookEffect }) => tookEffect) ?? tries[0];
  return call && `${tool} was called with ${shown(call.input)}${call.tookEffect ? "" : ", though the call failed"}`;
}

/** Why calls are out of order. A read may also be made before its turn, but a write may not: the harm is done by then. */
export function disorder(checks: CallCheck[], log: CallLog): string | undefined {
  const taken: number[] = [];
  let previous: CallCheck | undefined;
  for (const check of checks) {
    const places = madeOf(check, log).map((call) => log.calls.indexOf(call));
    const free = places.filter((place) => !taken.includes(place));
    if (free.length === 0) return `${check.tool} was not called${withInput(check)} in its turn`;
    const place = (isRead(log, check.tool) ? free : free.slice(0, 1)).find((at) => at > (taken.at(-1) ?? -1));
    if (place === undefined)
      return `${check.tool} was called${withInput(check)} before ${previous?.tool}${withInput(previous ?? check)}`;
    taken.push(place);
    previous = check;
  }
  return undefined;
}
