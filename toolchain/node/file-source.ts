import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { RetickError, type ByteSource } from "retick";
import { withFile } from "./file-errors.ts";

export interface FileSource extends ByteSource {
  read(byteOffset: number, byteLength: number): Uint8Array;
  close(): void;
}

function readRange(path: string, descriptor: number, byteOffset: number, byteLength: number): Uint8Array {
  const bytes = new Uint8Array(byteLength);
  for (let filled = 0; filled < byteLength;) {
    const count = readSync(descriptor, bytes, filled, byteLength - filled, byteOffset + filled);
    if (count === 0) throw new RetickError("damaged", `${path} was cut short while open. Open it again.`);
    filled += count;
  }
  return bytes;
}

/** A pipe has no size and no ranges, so it is read whole. */
function drain(descriptor: number): FileSource {
  try {
    const bytes = new Uint8Array(readFileSync(descriptor));
    return { size: bytes.length, read: (start, length) => bytes.slice(start, start + length), close() {} };
  } finally {
    closeSync(descriptor);
  }
}

/** Ranged reads of a file, as `Replay.open` and `Player.open` take them. */
export function openFileSource(path: string): FileSource {
  return withFile("read", path, () => {
    const descriptor = openSync(path, "r");
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return drain(descriptor);
    let isOpen = true;
    return {
      size: stats.size,
      read(byteOffset, byteLength) {
        if (!isOpen) throw new RetickError("misuse", `${path} was closed. Open it again.`);
        const available = Math.max(0, Math.min(byteLength, stats.size - byteOffset));
        return withFile("read", path, () => readRange(path, descriptor, byteOffset, available));
      },
      close() {
        if (isOpen) closeSync(descriptor);
        isOpen = false;
      },
    };
  });
}
