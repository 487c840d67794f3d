import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFileSafely } from "../toolchain/node/safe-write.ts";

const VERSION = 1;

/**
 * JSON values by key, a file for each. Several running apps can so share the folder without a lock, and a
 * damaged file costs one value. It is synchronous so that a value saved while quitting is not lost.
 */
export class Settings {
  readonly #folder: string;

  constructor(userFolder: string) {
    this.#folder = join(userFolder, "settings");
  }

  /** Undefined if the value was never saved, is damaged, or is of another version. */
  load(key: string): unknown {
    try {
      const stored = JSON.parse(readFileSync(this.#pathOf(key), "utf8")) as {
        version: unknown;
        value: unknown;
      };
      return stored.version === VERSION ? stored.value : undefined;
    } catch {
      return undefined;
    }
  }

  save(key: string, value: unknown): void {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSafely(this.#pathOf(key), JSON.stringify({ version: VERSION, key, value }));
  }

  /** For what the user did not ask to save: a read-only or full disk must not stop their work. */
  saveIfPossible(key: string, value: unknown): void {
    try {
      this.save(key, value);
    } catch {
      // The value is a convenience, and the next save tries again.
    }
  }

  #pathOf(key: string): string {
    return join(this.#folder, `${createHash("sha256").update(key).digest("hex").slice(0, 32)}.json`);
  }
}
