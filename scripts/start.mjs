// npm start [-- ARGUMENTS]: sets up what is missing, then does "retick open ARGUMENTS".

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { hasDisplay } from "../host/desktop/machine.mjs";
import { ensureBuilt, ensurePackages } from "./setup/checkout.mjs";
import { electronBinary } from "./setup/electron-runtime.mjs";
import { ROOT, runSteps, SetupError } from "./setup/programs.mjs";
import { ELECTRON_LIBRARIES, ensureSystemPackages } from "./setup/system-packages.mjs";

/** A failure here only means that the browser is used. */
function tryToGetElectron() {
  try {
    electronBinary();
    ensureSystemPackages([ELECTRON_LIBRARIES]);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
  }
}

await runSteps(async () => {
  const args = process.argv.slice(2);
  ensurePackages();
  ensureBuilt();
  if (hasDisplay() && !args.includes("--browser")) tryToGetElectron();

  // npm has moved to the checkout, but the user's paths start where they typed the command.
  process.chdir(process.env.INIT_CWD ?? ".");
  const command = join(ROOT, "dist/cli/retick.js");
  process.argv = [process.execPath, command, "open", ...args];
  await import(pathToFileURL(command).href);
});
