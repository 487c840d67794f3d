import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export { findProgram } from "../../host/desktop/machine.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A set-up step that cannot go on. Its message is all that the user needs to see. */
export class SetupError extends Error {}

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

/**
 * The npm that started this process. On Windows "npm" itself is a script, which only a shell can run.
 * @returns {[program: string, ...args: string[]]}
 */
export function npmCommand() {
  const cli = process.env.npm_execpath;
  if (cli?.endsWith("npm-cli.js")) return [process.execPath, cli];
  return process.platform === "win32" ? ["cmd", "/c", "npm"] : ["npm"];
}

/**
 * @param {string[]} args
 * @returns {void}
 */
export function npm(...args) {
  const [program, ...first] = npmCommand();
  run(program, [...first, ...args]);
}

/**
 * Runs a script's steps, and ends with a message and exit code 2 if one cannot go on.
 * @param {() => void | Promise<void>} steps
 * @returns {Promise<void>}
 */
export async function runSteps(steps) {
  try {
    await steps();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exitCode = 2;
  }
}
