import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "./refusal.ts";

/** What a file or folder counts for beyond its content, so that empty ones cannot fill a disk. */
export const ENTRY_BYTES = 4096;
const REMEASURE_MS = 2000;

async function measure(folder: string, depth: number): Promise<number> {
  let total = 0;
  // The user may be deleting a match meanwhile.
  for (const name of await readdir(folder).catch(() => [])) {
    const stats = await lstat(join(folder, name)).catch(() => undefined);
    if (stats?.isDirectory())
      total += ENTRY_BYTES + (depth > 0 ? await measure(join(folder, name), depth - 1) : 0);
    else if (stats) total += ENTRY_BYTES + stats.size;
  }
  return total;
}

/** Measures the matches once and counts from there. A full folder is measured again, since some may have been deleted. */
export class DiskQuota {
  readonly #folder: string;
  readonly #maxBytes: number;
  #usedBytes = 0;
  #measuring: Promise<void> | undefined;
  #measuredAtMs = Infinity;

  constructor(folder: string, maxBytes: number) {
    this.#folder = folder;
    this.#maxBytes = maxBytes;
  }

  async take(byteCount: number): Promise<void> {
    const isFull = (): boolean => this.#usedBytes + byteCount > this.#maxBytes;
    if (isFull() && performance.now() - this.#measuredAtMs >= REMEASURE_MS) this.#measuring = undefined;
    await (this.#measuring ??= this.#measure());
    if (isFull())
      throw new Refusal(
        507,
        `The folder has reached its limit of ${this.#maxBytes} bytes. Delete old matches, or raise the limit.`,
      );
    this.#usedBytes += byteCount;
  }

  async #measure(): Promise<void> {
    this.#measuredAtMs = Infinity;
    this.#usedBytes = await measure(this.#folder, 1);
    this.#measuredAtMs = performance.now();
  }
}
