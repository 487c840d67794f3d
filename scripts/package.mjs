// npm run package [-- ARGUMENTS]: electron-builder, on the runtime that the set-up finds.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ensureBuilt, ensurePackages } from "./setup/checkout.mjs";
import { electronFolder } from "./setup/electron-runtime.mjs";
import { ROOT, run, runSteps } from "./setup/programs.mjs";

await runSteps(() => {
  ensurePackages();
  ensureBuilt();
  const runtime = electronFolder();
  const version = readFileSync(join(runtime, "version"), "utf8").trim().replace(/^v/, "");
  const settings = [`-c.electronDist=${runtime}`, `-c.electronVersion=${version}`];
  run(process.execPath, [
    join(ROOT, "node_modules/electron-builder/cli.js"),
    ...process.argv.slice(2),
    ...settings,
  ]);
});
