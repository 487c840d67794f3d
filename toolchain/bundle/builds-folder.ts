import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { SimulationBundle } from "retick";
import { hashOfCode, isTrustedCode } from "./trust-store.ts";
import { userFolder } from "./user-folder.ts";

/*
 * With `code: "external"` a replay holds only its build's hash, and the developer keeps the bundle as HASH.json
 * in a builds folder. The user's own folder notes where each build went, so that a replay which was saved
 * anywhere on that machine finds it.
 */

/** From the game's root. */
export const DEFAULT_BUILDS_FOLDER = join(".retick", "builds");

/** A replay's header is a stranger's text, and must not become a path. */
const HASH = /^[\da-f]{64}$/;

export type BuildSearch = { bundle: SimulationBundle; file: string } | { bundle?: undefined; fault: string };

const notesFolder = (): string => join(userFolder(), "builds");
const noteOf = (hash: string): string => join(notesFolder(), hash);

export function saveBuild(folder: string, { hash, code, sourceMap }: SimulationBundle): void {
  const file = join(folder, `${hash}.json`);
  mkdirSync(folder, { recursive: true });
  // An earlier build with this hash may be in use, and must not be seen half written.
  writeFileSync(`${file}.${process.pid}`, JSON.stringify({ hash, code, sourceMap }));
  renameSync(`${file}.${process.pid}`, file);
  try {
    mkdirSync(notesFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(noteOf(hash), folder);
  } catch {
    // With a read-only home, the build is still found from inside the project.
  }
}

function readBuild(file: string, hash: string): SimulationBundle | undefined {
  try {
    // Reading a pipe of that name would wait for ever.
    if (!statSync(file).isFile()) return undefined;
    const { code, sourceMap } = JSON.parse(readFileSync(file, "utf8")) as SimulationBundle;
    if (hashOfCode(code) !== hash) return undefined;
    return typeof sourceMap === "string" ? { hash, code, sourceMap } : { hash, code };
  } catch {
    return undefined;
  }
}

function foldersAbove(folder: string): string[] {
  const above = dirname(folder) === folder ? [] : foldersAbove(dirname(folder));
  return [join(folder, DEFAULT_BUILDS_FOLDER), ...above];
}

function defaultFolders(hash: string, replayPath: string | undefined): string[] {
  const starts = [process.cwd(), ...(replayPath === undefined ? [] : [dirname(resolve(replayPath))])];
  const noted = existsSync(noteOf(hash)) ? [readFileSync(noteOf(hash), "utf8")] : [];
  const existing = starts.flatMap(foldersAbove).filter((folder) => existsSync(folder));
  return [...new Set([...noted, resolve(DEFAULT_BUILDS_FOLDER), ...existing])];
}

/**
 * Looks for the build of this hash in `folders`. Without them it looks where this user built it, and in
 * `.retick/builds` from the working folder and from the replay upwards. A file counts only if its code
 * really has the hash. That makes it the recorded build, and says nothing on whether to trust it.
 */
export function findBuild(hash: string, folders?: readonly string[], replayPath?: string): BuildSearch {
  if (!HASH.test(hash)) return { fault: "The replay's code hash is not that of a Retick build." };
  const places: string[] = [];
  for (const folder of folders?.map((given) => resolve(given)) ?? defaultFolders(hash, replayPath)) {
    const file = join(folder, `${hash}.json`);
    const bundle = readBuild(file, hash);
    if (bundle) return { bundle, file };
    if (existsSync(file)) places.push(`${folder} (its file of that name is damaged, or holds other code)`);
    else places.push(existsSync(folder) ? folder : `${folder} (no such folder)`);
  }
  return { fault: `The replay's build ${hash} was not found in ${places.join(" or in ")}.` };
}

/**
 * Whether this user built the code, or keeps it in a builds folder: one that they name, or one that they have built
 * into. A folder that merely lies beside a replay may have come with it, from anyone.
 */
export function isOwnBuild(code: string, namedFolders: readonly string[] = []): boolean {
  if (isTrustedCode(code)) return true;
  const notes = existsSync(notesFolder()) ? readdirSync(notesFolder()) : [];
  const builtInto = new Set(notes.map((hash) => readFileSync(noteOf(hash), "utf8")));
  return findBuild(hashOfCode(code), [...namedFolders, ...builtInto]).bundle !== undefined;
}
