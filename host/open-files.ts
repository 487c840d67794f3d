import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { basename } from "node:path";
import { messageOf, RetickError } from "retick";
import { withFile } from "../toolchain/node/file-errors.ts";
import { type FileSource, openFileSource } from "../toolchain/node/file-source.ts";
import { holdsTick } from "./folder-watch.ts";
import type { FileStatus, OpenedFile } from "./protocol.ts";

interface Entry {
  path: string;
  name: string;
  source: FileSource;
  inode: number;
  modifiedMs: number;
  isReplaced?: boolean;
  error?: string;
}

/** The files that one page may read. Each stays open, so that replacing it on disk changes nothing. */
export class OpenFiles {
  readonly #entries = new Map<string, Entry>();

  get paths(): string[] {
    return [...this.#entries.values()].map(({ path }) => path);
  }

  open(path: string, name = basename(path)): OpenedFile {
    // Checked first, since opening a pipe could hold up the window for ever.
    const stats = withFile("read", path, () => statSync(path));
    if (!stats.isFile()) {
      throw new RetickError("not-a-replay", `${path} is not a file. Choose a .replay file.`);
    }
    const id = randomUUID();
    const source = openFileSource(path);
    this.#entries.set(id, { path, name, source, inode: stats.ino, modifiedMs: stats.mtimeMs });
    return { id, name, path, size: source.size };
  }

  /** Reads what has been appended to the file. */
  async status(fileId: string): Promise<FileStatus | null> {
    const entry = this.#entries.get(fileId);
    if (!entry) return null;
    const { path, source } = entry;
    let isOther = false;
    try {
      const stats = withFile("read", path, () => statSync(path, { throwIfNoEntry: false }));
      isOther = stats !== undefined && stats.ino !== entry.inode;
      if (entry.error === undefined) source.refresh();
    } catch (error) {
      entry.error ??= messageOf(error);
    }
    // A writer that restarts either makes another file, or empties this one.
    if (isOther || entry.error !== undefined) entry.isReplaced ||= await holdsTick(path);
    const { modifiedMs, isReplaced = false, error } = entry;
    return { size: source.size, modifiedMs, isReplaced, error };
  }

  read(fileId: string, byteOffset: number, byteLength: number): Uint8Array {
    return this.entryOf(fileId).source.read(byteOffset, byteLength);
  }

  entryOf(fileId: string): Readonly<Entry> {
    const entry = this.#entries.get(fileId);
    if (!entry) throw new RetickError("misuse", "That file is not open. Open it again.");
    return entry;
  }

  pathOf(fileId: string): string | undefined {
    return this.#entries.get(fileId)?.path;
  }

  close(fileId: string): void {
    this.#entries.get(fileId)?.source.close();
    this.#entries.delete(fileId);
  }

  closeAll(): void {
    for (const fileId of this.#entries.keys()) this.close(fileId);
  }
}
