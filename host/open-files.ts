import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { basename } from "node:path";
import { RetickError } from "retick";
import { withFile } from "../toolchain/node/file-errors.ts";
import { type FileSource, openFileSource } from "../toolchain/node/file-source.ts";
import type { OpenedFile } from "./protocol.ts";

/** The files that one page may read. Each stays open, so that replacing it on disk changes nothing. */
export class OpenFiles {
  readonly #entries = new Map<string, { path: string; source: FileSource }>();

  get paths(): string[] {
    return [...this.#entries.values()].map(({ path }) => path);
  }

  open(path: string): OpenedFile {
    // Checked first, since opening a pipe could hold up the window for ever.
    if (!withFile("read", path, () => statSync(path)).isFile()) {
      throw new RetickError("not-a-replay", `${path} is not a file. Choose a .replay file.`);
    }
    const id = randomUUID();
    const source = openFileSource(path);
    this.#entries.set(id, { path, source });
    return { id, name: basename(path), path, size: source.size };
  }

  read(fileId: string, byteOffset: number, byteLength: number): Uint8Array {
    const entry = this.#entries.get(fileId);
    if (!entry) throw new RetickError("misuse", "That file is not open. Open it again.");
    return entry.source.read(byteOffset, byteLength);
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
