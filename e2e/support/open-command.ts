import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { ROOT } from "../../scripts/setup/programs.mjs";

export const RETICK = join(ROOT, "dist/cli/retick.js");

export interface OpenOptions {
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** The script to run, with its first arguments, in place of the checkout's "retick open". */
  command?: string[];
}

/** A running "retick open --json". */
export class OpenCommand {
  /** What it printed once it had opened. */
  readonly opened: Promise<{ mode: string; url: string }>;
  readonly exitCode: Promise<number | null>;
  notices = "";
  readonly #child: ChildProcessWithoutNullStreams;

  constructor(args: string[], { env, cwd, command = [RETICK, "open"] }: OpenOptions) {
    const child = spawn(process.execPath, [...command, "--json", ...args], {
      cwd,
      env: { ...process.env, ...env },
    });
    this.#child = child;
    this.exitCode = once(child, "close").then(([code]) => code);
    child.stderr.on("data", (text) => (this.notices += text));
    this.opened = new Promise((resolve, reject) => {
      child.stdout.once("data", (text) => resolve(JSON.parse(String(text))));
      void this.exitCode.then((code) => reject(new Error(`retick open ended with ${code}: ${this.notices}`)));
    });
  }

  stop(): Promise<number | null> {
    this.#child.kill();
    return this.exitCode;
  }
}
