import { execSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { bundlePage } from "./bundle-page.ts";

execSync("tsc -p . --noCheck", { stdio: "inherit" });
await bundlePage();
chmodSync("dist/cli/main.js", 0o755);
