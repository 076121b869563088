import type { Suite } from "../harness/contracts/task.ts";
import { game24 } from "../tasks/game24/suite.ts";
import { publish } from "../tasks/worlds/publish/suite.ts";

/** The suites that a study can name. */
export const builtInSuites: Suite[] = [game24, publish];
