import { closeSync, openSync, readSync, statSync } from "node:fs";
import { MAGIC } from "#internal";

export const SIGNATURE = Buffer.from(MAGIC);

export const startsAsReplay = (bytes: Uint8Array): boolean =>
  SIGNATURE.equals(bytes.subarray(0, SIGNATURE.length));

/** Judges by the first bytes, whatever the name. A pipe is not looked into, since that would use them up. */
export function isReplayFile(path: string): boolean {
  let descriptor: number | undefined;
  try {
    if (!statSync(path).isFile()) return false;
    const start = new Uint8Array(SIGNATURE.length);
    readSync((descriptor = openSync(path, "r")), start, 0, start.length, 0);
    return startsAsReplay(start);
  } catch {
    // Whoever reads the file gives the reason.
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
