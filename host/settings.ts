import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { writeFileSafely } from "../toolchain/node/safe-write.ts";

const VERSION = 1;
const RECENT_FILES_KEY = "recent-files";
const MAX_RECENT_FILES = 12;

const FileSchema = v.object({ version: v.literal(VERSION), key: v.string(), value: v.unknown() });

function readSettingFile(path: string): v.InferOutput<typeof FileSchema> | undefined {
  try {
    return v.parse(FileSchema, JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}

/**
 * JSON values by key. Each key has its own file, so several running apps can share the folder without a lock,
 * and a damaged file loses only one value. Saving is synchronous so that it finishes while the app quits.
 */
export class Settings {
  readonly #folder: string;

  constructor(userFolder: string) {
    this.#folder = join(userFolder, "settings");
  }

  /** Undefined if the value was never saved, is damaged, is of another version, or does not fit the schema. */
  load<Value>(key: string, schema: v.GenericSchema<unknown, Value>): Value | undefined {
    const checked = v.safeParse(schema, readSettingFile(this.#pathOf(key))?.value);
    return checked.success ? checked.output : undefined;
  }

  /** The keys with this prefix, in order. It reads every file, since their names are hashes. */
  keysStartingWith(prefix: string): string[] {
    const names = existsSync(this.#folder) ? readdirSync(this.#folder) : [];
    const keys = names.flatMap((name) => readSettingFile(join(this.#folder, name))?.key ?? []);
    return keys.filter((key) => key.startsWith(prefix)).sort();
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

  /** The latest first, without those that no longer exist. */
  recentFiles(): string[] {
    return (this.load(RECENT_FILES_KEY, v.array(v.string())) ?? []).filter((path) => existsSync(path));
  }

  addRecentFile(path: string): void {
    const others = this.recentFiles().filter((other) => other !== path);
    this.saveIfPossible(RECENT_FILES_KEY, [path, ...others].slice(0, MAX_RECENT_FILES));
  }

  clearRecentFiles(): void {
    this.saveIfPossible(RECENT_FILES_KEY, []);
  }

  #pathOf(key: string): string {
    return join(this.#folder, `${createHash("sha256").update(key).digest("hex").slice(0, 32)}.json`);
  }
}
