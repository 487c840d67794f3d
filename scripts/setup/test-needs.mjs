// What some tests need, and macOS or Windows may lack. `npm test` names each lack before it begins. On Linux the
// set-up installs everything, so nothing is ever left out there.

import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SetupError } from "./programs.mjs";
import { CHROMIUM, JAVASCRIPTCORE, SPIDERMONKEY } from "./system-packages.mjs";

const NEEDS = {
  jsc: JAVASCRIPTCORE,
  gjs: SPIDERMONKEY,
  posix: {
    name: "a POSIX system's shell, signals and file modes",
    isPresent: () => process.platform !== "win32",
  },
  linux: { name: "Linux", isPresent: () => process.platform === "linux" },
};

/**
 * @param {keyof typeof NEEDS} need
 * @returns {boolean}
 */
export function lacks(need) {
  return process.platform !== "linux" && !NEEDS[need].isPresent();
}

/**
 * @template {string} Engine
 * @param {Engine[]} engines as the command line names them
 * @returns {Engine[]}
 */
export function enginesHere(...engines) {
  return engines.filter((engine) => engine !== "jsc" || !lacks("jsc"));
}

function canMakeLinks() {
  const folder = mkdtempSync(join(tmpdir(), "retick-"));
  try {
    symlinkSync("target", join(folder, "link"));
    return true;
  } catch {
    return false;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Says which tests will be left out, and throws where too many could not run.
 * @returns {void}
 */
export function announceLacks() {
  if (!CHROMIUM.isPresent()) throw new SetupError("The tests need Chrome or Chromium. Install either.");
  if (!canMakeLinks())
    throw new SetupError("The tests make symbolic links. On Windows, turn on Developer Mode.");
  for (const need of /** @type {(keyof typeof NEEDS)[]} */ (Object.keys(NEEDS)))
    if (lacks(need)) console.error(`Left out on this machine: the tests that need ${NEEDS[need].name}.`);
}
