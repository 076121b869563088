import { join } from "node:path";
import { describe } from "vitest";

const folder = process.env.STRATBENCH_PUBLIC_DATA;

export const publicFile = (path) => join(folder ?? "", path);

/** A group of tests on published data, which is never copied into the project. */
export function describePublic(name, tests) {
  if (!folder) console.warn(`Skipped "${name}": STRATBENCH_PUBLIC_DATA is not set.`);
  describe.skipIf(!folder)(name, tests);
}
