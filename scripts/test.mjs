// npm test: sets up what is missing, then runs the unit tests and the end-to-end tests.

import { join } from "node:path";
import { ensureBuilt, ensurePackages } from "./setup/checkout.mjs";
import { electronBinary } from "./setup/electron-runtime.mjs";
import { ROOT, run, runSteps } from "./setup/programs.mjs";
import {
  CHROMIUM,
  DISPLAY,
  ELECTRON_LIBRARIES,
  ensureSystemPackages,
  JAVASCRIPTCORE,
  SPIDERMONKEY,
} from "./setup/system-packages.mjs";
import { announceLacks } from "./setup/test-needs.mjs";

/**
 * @param {string} script
 * @param {string} command
 */
function runTests(script, command) {
  run(process.execPath, [join(ROOT, "node_modules", script), command], { stdio: "inherit" });
}

await runSteps(() => {
  ensureSystemPackages([ELECTRON_LIBRARIES, DISPLAY, CHROMIUM, JAVASCRIPTCORE, SPIDERMONKEY]);
  announceLacks();
  ensurePackages();
  electronBinary();
  ensureBuilt();
  runTests("vitest/vitest.mjs", "run");
  runTests("@playwright/test/cli.js", "test");
});
