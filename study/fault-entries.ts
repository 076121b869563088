import { z } from "zod";
import { unknownChoice } from "../harness/pure/errors.ts";
import { type Faults, faultParams, faultProfiles, noFaults } from "../harness/trial/faults.ts";
import { type Entry, labelOf, storedEntry } from "./entries.ts";
import { checkParams, type Path, StudyError } from "./problems.ts";

/** A fault profile with the rate and label that a study gave it. */
export interface StudyFaults {
  label: string;
  path: Path;
  faults: Faults;
  stored: Record<string, unknown>;
}

/** `tools` are the names of all the study's tools. */
export function resolveFaults({ name, label: given, fields, path }: Entry, tools: string[]): StudyFaults {
  const profile = String(name) as Faults["profile"];
  if (!Object.hasOwn(faultProfiles, profile))
    throw new StudyError(path, unknownChoice("fault profile", profile, Object.keys(faultProfiles)));
  const params = checkParams<Partial<Faults>>(profile === "none" ? z.object({}) : faultParams, fields, path, profile);
  if (params.tool !== undefined && !tools.includes(params.tool))
    throw new StudyError([...path, "tool"], `${profile}: ${unknownChoice("tool", params.tool, tools)}`);
  const label = given ?? labelOf(profile, fields);
  return { label, path, faults: { ...noFaults, ...params, profile }, stored: storedEntry(profile, label, params) };
}
