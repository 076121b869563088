import { z } from "zod";
import { InputError, unknownChoice } from "../../harness/pure/errors.ts";
import { type Faults, faultParams, faultProfiles, noFaults } from "../../harness/trial/faults.ts";
import type { Planned } from "../plan/planned-study.ts";
import { checkParams, type Path, StudyError } from "../validation.ts";
import { type Loading, pathOf } from "./context.ts";
import type { StudySuite } from "./suite.ts";

/** A fault profile with the rate and label that a study gave it. */
interface StudyFaults {
  label: string;
  faults: Faults;
  /** The only suite that has cells under it. */
  suite?: string;
}

export function loadFaults(
  entries: readonly Planned[],
  suites: readonly StudySuite[],
  loading: Loading,
  isPartial: boolean,
): StudyFaults[] {
  const profiles = entries.map((entry) => loadProfile(entry, pathOf(entry, loading), suites, isPartial));
  const idle = suites.find((suite) => !profiles.some((profile) => covers(profile, suite)));
  if (idle) throw new InputError(`no fault profile covers the suite "${idle.label}". Add the profile "none"`);
  return profiles;
}

function loadProfile(
  { name, label, ...fields }: Planned,
  path: Path,
  suites: readonly StudySuite[],
  isPartial: boolean,
): StudyFaults {
  const profile = name as Faults["profile"];
  if (!Object.hasOwn(faultProfiles, profile))
    throw new StudyError(path, unknownChoice("fault profile", profile, Object.keys(faultProfiles)));
  const schema = profile === "none" ? z.object({}) : faultParams;
  const { suite, ...params } = checkParams<Partial<z.output<typeof faultParams>>>(schema, fields, path, profile);
  const choices = {
    tool: suites.flatMap(({ tools }) => [...tools.keys()]),
    suite: suites.flatMap(({ label, record }) => [label, record.name]),
  };
  for (const [kind, value] of [
    // Only a task that was left out may have the tool. The profile's cells are then n/a.
    ["tool", isPartial ? undefined : params.tool],
    ["suite", suite],
  ] as const)
    if (value !== undefined && !choices[kind].includes(value))
      throw new StudyError([...path, kind], `${profile}: ${unknownChoice(kind, value, [...new Set(choices[kind])])}`);
  return { label, suite, faults: { ...noFaults, ...params, profile } };
}

/** A profile's `suite` may be a suite's label, or its name, which takes in every variant of it. */
export function covers({ suite }: StudyFaults, { label, record }: StudySuite): boolean {
  return suite === undefined || suite === label || suite === record.name;
}
