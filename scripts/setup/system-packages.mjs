import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findJsc, hasDisplay } from "../../host/desktop/machine.mjs";
import { findProgram, run, SetupError } from "./programs.mjs";

/**
 * @typedef {object} SystemNeed
 * @property {string} name
 * @property {() => boolean} isPresent
 * @property {string[][]} packages Debian's names; for each, the spellings of its releases
 */

/** @param {string} library */
function hasLibrary(library) {
  const { stdout, error } = spawnSync(findProgram("ldconfig") ?? "/sbin/ldconfig", ["-p"], {
    encoding: "utf8",
  });
  // A system that cannot be asked is left to try.
  return error !== undefined || stdout.includes(library);
}

/** @type {SystemNeed} */
export const ELECTRON_LIBRARIES = {
  name: "Electron's libraries (GTK, NSS, ALSA, GBM)",
  isPresent: () => ["libgtk-3.so.0", "libnss3.so", "libasound.so.2", "libgbm.so.1"].every(hasLibrary),
  packages: [["libgtk-3-0t64", "libgtk-3-0"], ["libnss3"], ["libasound2t64", "libasound2"], ["libgbm1"]],
};

/** @type {SystemNeed} */
export const DISPLAY = {
  name: "Xvfb",
  isPresent: () => hasDisplay() || findProgram("Xvfb") !== undefined,
  packages: [["xvfb"], ["xauth"]],
};

/** @type {SystemNeed} */
export const CHROMIUM = {
  name: "Chromium",
  isPresent: () => findChromium() !== undefined,
  packages: [["chromium"]],
};

/** @type {SystemNeed} */
export const JAVASCRIPTCORE = {
  name: "jsc, Safari's engine",
  isPresent: () => findJsc() !== undefined,
  packages: [["libjavascriptcoregtk-bin", "libjavascriptcoregtk-4.0-bin"]],
};

/** @type {SystemNeed} */
export const SPIDERMONKEY = {
  name: "gjs, Firefox's engine",
  isPresent: () => findProgram("gjs") !== undefined,
  packages: [["gjs"]],
};

/** Chromium's switches for WebGL on a machine with no GPU. */
export const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

const INSTALLED_BROWSERS = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  `${process.env.ProgramFiles}/Google/Chrome/Application/chrome.exe`,
  `${process.env["ProgramFiles(x86)"]}/Microsoft/Edge/Application/msedge.exe`,
];

/** @returns {string | undefined} */
export function findChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].map(findProgram).find(Boolean);
  return onPath ?? INSTALLED_BROWSERS.find((path) => existsSync(path));
}

/**
 * On Linux, installs what is missing if this is root and there is apt, and otherwise names it.
 * @param {SystemNeed[]} needs
 * @returns {void}
 */
export function ensureSystemPackages(needs) {
  const missing = process.platform === "linux" ? needs.filter((need) => !need.isPresent()) : [];
  if (missing.length === 0) return;
  const names = missing.map((need) => need.name).join("; ");
  const packageNames = () => missing.flatMap((need) => need.packages).map(spellingHere);
  if (process.getuid?.() !== 0 || !findProgram("apt-get")) {
    throw new SetupError(`Missing: ${names}. On Debian: sudo apt-get install ${packageNames().join(" ")}`);
  }
  console.error(`Installing ${names}…`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  // One source that cannot be reached fails the update, though the others are enough.
  spawnSync("apt-get", ["update", "-qq"], { env, stdio: ["ignore", 2, 2] });
  const options = ["-y", "-qq", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300"];
  run("apt-get", ["install", ...options, ...packageNames()], { env, stdio: ["ignore", "ignore", 2] });
}

/** @param {string[]} spellings */
function spellingHere(spellings) {
  const isKnown = (/** @type {string} */ name) =>
    /^Package: /m.test(spawnSync("apt-cache", ["show", name], { encoding: "utf8" }).stdout ?? "");
  return spellings.find(isKnown) ?? spellings[spellings.length - 1];
}
