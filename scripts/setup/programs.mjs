import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A set-up step that cannot go on. Its message is all that the user needs to see. */
export class SetupError extends Error {}

/**
 * @param {string} name
 * @returns {string | undefined} the program's full path, if it is on the PATH
 */
export function findProgram(name) {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, process.platform === "win32" ? `${name}.exe` : name))
    .find((path) => existsSync(path));
}

/**
 * Runs a program in the checkout. What it prints goes to standard error, which leaves standard output to results.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {void}
 */
export function run(program, args, options) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0)
    throw new SetupError(`"${[program, ...args].join(" ")}" failed. ${error?.message ?? "See above."}`);
}
