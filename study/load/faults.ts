import { z } from "zod";
import { InputError, unknownChoice } from "../../harness/pure/errors.ts";
import { type Faults, faultParams, faultProfiles, noFaults } from "../../harness/trial/faults.ts";
import type { Planned } from "../plan/planned-study.ts";
import { checkParams, type Path, StudyError } from "../validation.ts";
import { type Loading, pathOf } from "./context.ts";
import { checkSuiteName, covers, type StudySuite } from "./suite.ts";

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
  const tools = new Set(suites.flatMap(({ tools }) => [...tools.keys()]));
  // In a partial study, a task that was left out may have the tool. The profile's cells are then n/a.
  if (params.tool !== undefined && !isPartial && !tools.has(params.tool))
    throw new StudyError([...path, "tool"], `${profile}: ${unknownChoice("tool", params.tool, [...tools])}`);
  checkSuiteName({ suite, path }, suites);
  return { label, suite, faults: { ...noFaults, ...params, profile } };
}
