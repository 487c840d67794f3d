import type { OpenResult } from "./host.ts";

/** Files that the page holds itself, because the back end cannot know where they are. */
export class LocalFiles {
  readonly #files = new Map<string, File>();

  open(file: File, name = file.name): OpenResult {
    const id = crypto.randomUUID();
    this.#files.set(id, file);
    return { file: { id, name, size: file.size } };
  }

  /** Undefined if the file is not one of these. */
  read(fileId: string, byteOffset: number, byteLength: number): Promise<Uint8Array> | undefined {
    const file = this.#files.get(fileId);
    return file
      ?.slice(byteOffset, byteOffset + byteLength)
      .arrayBuffer()
      .then(
        (buffer) => new Uint8Array(buffer),
        () =>
          Promise.reject(
            new Error(`${file.name} has been changed or deleted since it was opened. Open it again.`),
          ),
      );
  }

  close(fileId: string): boolean {
    return this.#files.delete(fileId);
  }
}
