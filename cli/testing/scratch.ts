import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

/** Tests run the built command: `npm run build -- core toolchain cli` comes first. */
export const RETICK = fileURLToPath(new URL("../../dist/cli/retick.js", import.meta.url));

export interface CommandResult {
  status: number | null;
  stdout: string;
  stderr: string;
  /** Standard output, parsed. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  readonly json: any;
}

/** A user's folder outside the checkout, with a trust store of its own. Create it at a test file's top. */
export class Scratch {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), "retick-test-")));
  readonly env = { ...process.env, RETICK_HOME: this.path(".home") };

  constructor() {
    afterAll(() => rmSync(this.folder, { recursive: true, force: true }));
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: string | Uint8Array): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  retick(...args: string[]): CommandResult {
    return this.#run(args, this.env);
  }

  /** As another user, who has built none of the code in the replays. */
  retickAsStranger(...args: string[]): CommandResult {
    return this.#run(args, { ...this.env, RETICK_HOME: mkdtempSync(this.path(".stranger-")) });
  }

  #run(args: string[], env: NodeJS.ProcessEnv): CommandResult {
    const options = {
      cwd: this.folder,
      env,
      encoding: "utf8",
      maxBuffer: 2 ** 30,
      timeout: 150_000,
    } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [RETICK, ...args], options);
    return {
      status,
      stdout,
      stderr,
      get json() {
        if (stdout === "") throw new Error(`Exit ${status} with no output: ${stderr}`);
        return JSON.parse(stdout);
      },
    };
  }
}
