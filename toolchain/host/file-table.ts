import { randomUUID } from "node:crypto";
import { type FileHandle, open, stat } from "node:fs/promises";
import { basename } from "node:path";
import { RetickError } from "retick";
import type { OpenedFile } from "./protocol.ts";

interface Entry {
  handle: FileHandle;
  file: Required<OpenedFile>;
}

/** The files that one page may read. Each stays open, so that replacing it on disk changes nothing. */
export class FileTable {
  readonly #entries = new Map<string, Entry>();

  get paths(): string[] {
    return [...this.#entries.values()].map(({ file }) => file.path);
  }

  async open(path: string): Promise<OpenedFile> {
    // Checked first, since opening a pipe would wait for ever.
    if (!(await stat(path)).isFile()) {
      throw new RetickError("not-a-replay", `${path} is not a file. Choose a .replay file.`);
    }
    const handle = await open(path, "r");
    const file = { id: randomUUID(), name: basename(path), path, size: (await handle.stat()).size };
    this.#entries.set(file.id, { handle, file });
    return file;
  }

  /** Gives fewer bytes than asked for only at the end of the file. */
  async read(fileId: string, byteOffset: number, byteLength: number): Promise<Uint8Array> {
    const entry = this.#entries.get(fileId);
    if (!entry) throw new RetickError("misuse", "That file is not open. Open it again.");
    const bytes = new Uint8Array(Math.max(0, Math.min(byteLength, entry.file.size - byteOffset)));
    let filled = 0;
    while (filled < bytes.length) {
      const { bytesRead } = await entry.handle.read(
        bytes,
        filled,
        bytes.length - filled,
        byteOffset + filled,
      );
      if (bytesRead === 0) return bytes.slice(0, filled);
      filled += bytesRead;
    }
    return bytes;
  }

  async close(fileId: string): Promise<void> {
    const entry = this.#entries.get(fileId);
    this.#entries.delete(fileId);
    await entry?.handle.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#entries.keys()].map((fileId) => this.close(fileId)));
  }
}
