import { accessSync, closeSync, constants, fstatSync, fsyncSync, openSync } from "node:fs";
import { realpathSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { withFile } from "./file-errors.ts";

export interface FileSink {
  write(bytes: Uint8Array): void;
  close(): void;
}

export function sinkOf(descriptor: number, shownPath: string): FileSink {
  let isOpen = true;
  return {
    write: (bytes) => withFile("write", shownPath, () => writeFileSync(descriptor, bytes)),
    close() {
      if (!isOpen) return;
      isOpen = false;
      withFile("write", shownPath, () => {
        try {
          if (fstatSync(descriptor).isFile()) fsyncSync(descriptor);
        } finally {
          closeSync(descriptor);
        }
      });
    },
  };
}

/** An older file is unlinked, not truncated, so that whoever still reads or writes it keeps a whole run. */
function openAnew(path: string): number {
  const older = statSync(path, { throwIfNoEntry: false });
  if (!older?.isFile() || older.size === 0) return openSync(path, "w");
  accessSync(path, constants.W_OK);
  try {
    unlinkSync(realpathSync(path));
  } catch {
    // The folder is read-only, or the file is a mount. Its readers notice the truncation.
  }
  return openSync(path, "w", older.mode & 0o777);
}

/**
 * A sink for `startRecording` that replaces the file. It buffers nothing: each chunk is with the operating
 * system when `write` returns, so a killed process leaves a replay that opens.
 */
export function fileSink(path: string): FileSink {
  const descriptor = withFile("write", path, () => openAnew(path));
  return sinkOf(descriptor, path);
}
