/*
 * A file belongs to the upload that created it, and not to a peer's name, which a reloaded page or a stranger can use
 * too. Each match's folder has a list of its files' owners, by a digest of the upload's secret id. Nothing about an
 * upload is kept in memory, so a restarted collector goes on where the last one stopped.
 */
import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { type FileHandle, lstat, mkdir, open, readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { errorCodeOf } from "../node/file-errors.ts";
import { type DiskQuota, ENTRY_BYTES } from "./disk-quota.ts";
import { foldName, numberedNames } from "./names.ts";
import { Refusal } from "./refusal.ts";

/** Has a line for each file: its owner's digest, a space, and its name. A later line for a name overrides. */
export const OWNERS_FILE = ".uploads";
const MAX_FILES_PER_MATCH = 1000;
const { O_APPEND, O_CREAT, O_NOFOLLOW = 0, O_NONBLOCK = 0, O_RDONLY, O_WRONLY } = constants;

/** `match` and `peer` are safe file names. */
export interface UploadName {
  match: string;
  peer: string;
  id: string;
}

export interface UploadFile {
  handle: FileHandle;
  path: string;
  isNew: boolean;
}

/** Gives undefined in place of an error with this code. */
async function unless<Result>(code: string, work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (errorCodeOf(error) === code) return undefined;
    throw error;
  }
}

/** Opens nothing that could lead elsewhere or block: no symbolic or hard link, device or pipe. */
async function openPlainFile(path: string, flags: number): Promise<FileHandle | undefined> {
  const stats = await unless("ENOENT", lstat(path));
  if (stats && !(stats.isFile() && stats.nlink === 1))
    throw new Refusal(409, "A file of the match has been replaced by a link or a folder.");
  return unless("ENOENT", open(path, flags | O_NOFOLLOW | O_NONBLOCK));
}

/** By file name. */
async function readOwners(folder: string): Promise<Map<string, string>> {
  const handle = await openPlainFile(join(folder, OWNERS_FILE), O_RDONLY);
  const text = (await handle?.readFile("utf8").finally(() => handle.close())) ?? "";
  return new Map(text.split("\n").map((line) => line.split(" ").reverse() as [string, string]));
}

async function addOwner(folder: string, name: string, owner: string): Promise<void> {
  const handle = await openPlainFile(join(folder, OWNERS_FILE), O_WRONLY | O_APPEND | O_CREAT);
  // The line break comes first, so that a line which a crash has cut spoils no other.
  await handle?.appendFile(`\n${owner} ${name}`).finally(() => handle.close());
}

export class MatchFolders {
  readonly #root: string;
  readonly #quota: DiskQuota;
  /** The last call for each match that has one under way. */
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(root: string, quota: DiskQuota) {
    this.#root = root;
    this.#quota = quota;
  }

  /** The upload's file. Calls for one match take turns, so that a repeated first request makes no second file. */
  open(upload: UploadName, { create }: { create: boolean }): Promise<UploadFile | undefined> {
    const key = foldName(upload.match);
    const opening = Promise.resolve(this.#turns.get(key)).then(() => this.#open(upload, create));
    const turn: Promise<unknown> = opening
      .catch(() => undefined)
      .then(() => this.#turns.get(key) === turn && this.#turns.delete(key));
    this.#turns.set(key, turn);
    return opening;
  }

  async #open({ match, peer, id }: UploadName, create: boolean): Promise<UploadFile | undefined> {
    const owner = createHash("sha256").update(`${match}/${peer}/${id}`).digest("hex");
    // Nearly every request ends here, without a listing of all matches.
    const found = await this.#findFile(join(this.#root, match), owner);
    if (found) return found;
    const folder = await this.#folderOf(match, create);
    if (folder === undefined) return undefined;
    return (
      (await this.#findFile(folder, owner)) ?? (create ? this.#createFile(folder, peer, owner) : undefined)
    );
  }

  async #findFile(folder: string, owner: string): Promise<UploadFile | undefined> {
    if (!(await unless("ENOENT", lstat(folder)))?.isDirectory()) return undefined;
    const [name] = [...(await readOwners(folder))].findLast(([, digest]) => digest === owner) ?? [];
    // The list may have come with a folder from someone else.
    if (name === undefined || name !== basename(name) || !name.endsWith(".replay")) return undefined;
    const path = join(folder, name);
    const handle = await openPlainFile(path, O_WRONLY);
    return handle && { handle, path, isNew: false };
  }

  /** Passes over a name that a link or a file has, or a match that differs only in case. */
  async #folderOf(match: string, create: boolean): Promise<string | undefined> {
    if (create) await mkdir(this.#root, { recursive: true });
    const entries = (await unless("ENOENT", readdir(this.#root, { withFileTypes: true }))) ?? [];
    const folders = new Set(
      entries.filter((entry) => entry.isDirectory()).map(({ name }) => name.normalize()),
    );
    const taken = new Set(entries.map(({ name }) => foldName(name)));
    for (const name of numberedNames(match)) {
      const folder = join(this.#root, name);
      if (folders.has(name)) return folder;
      if (taken.has(foldName(name))) continue;
      if (!create) return undefined;
      // The folder, and its list of owners.
      await this.#quota.take(2 * ENTRY_BYTES);
      await mkdir(folder);
      return folder;
    }
  }

  async #createFile(folder: string, peer: string, owner: string): Promise<UploadFile | undefined> {
    const taken = new Set((await readdir(folder)).map(foldName));
    if (taken.size > MAX_FILES_PER_MATCH)
      throw new Refusal(507, `The match has reached its limit of ${MAX_FILES_PER_MATCH} files.`);
    for (const stem of numberedNames(peer)) {
      const name = `${stem}.replay`;
      if (taken.has(foldName(name))) continue;
      await this.#quota.take(ENTRY_BYTES + Buffer.byteLength(`\n${owner} ${name}`));
      const path = join(folder, name);
      const handle = await unless("EEXIST", open(path, "wx"));
      if (!handle) continue;
      try {
        await addOwner(folder, name, owner);
      } catch (error) {
        await handle.close();
        throw error;
      }
      return { handle, path, isNew: true };
    }
  }
}
