// What this machine already has. Plain JavaScript, since the set-up uses it before any package is installed.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

/** Where the executable is in the folder of an Electron runtime. */
export const ELECTRON_EXECUTABLE =
  { darwin: "Electron.app/Contents/MacOS/Electron", win32: "electron.exe" }[String(process.platform)] ??
  "electron";

/** The oldest Electron that the app runs on, and the one that the set-up takes from conda-forge. */
export const FALLBACK_ELECTRON_VERSION = "41.1.0";

/** @returns {string} */
export function fallbackRuntimeFolder() {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(cache, "retick", `electron-${FALLBACK_ELECTRON_VERSION}`);
}

/**
 * @param {string} folder
 * @returns {boolean}
 */
export function hasRuntime(folder) {
  return existsSync(join(folder, ELECTRON_EXECUTABLE));
}

/** @returns {boolean} */
export function hasDisplay() {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** @returns {string[]} Chromium refuses to start as root with its sandbox; everyone else keeps it. */
export function rootSwitches() {
  return process.getuid?.() === 0 ? ["--no-sandbox"] : [];
}

/** Safari's engine comes with macOS, outside the PATH. */
const MACOS_JSC = "/System/Library/Frameworks/JavaScriptCore.framework/Versions/Current/Helpers/jsc";

/** @returns {string | undefined} */
export function findJsc() {
  return process.env.RETICK_JSC || (process.platform === "darwin" ? MACOS_JSC : findProgram("jsc"));
}

/**
 * @param {string} name
 * @returns {string | undefined} the program's full path, if it is on the PATH
 */
export function findProgram(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, process.platform === "win32" ? `${name}.exe` : name))
    .find((path) => existsSync(path));
}
