import { execSync } from "node:child_process";

/** CLI and page tests run the built product. Set STRATBENCH_NO_BUILD=1 to test against the last build. */
export default function build(project) {
  if (project.isRootProject() && !process.env.STRATBENCH_NO_BUILD)
    execSync("npm run --silent build", { stdio: "inherit" });
}
