import { randomUUID } from "node:crypto";
import { accessSync, closeSync, constants, fstatSync, fsyncSync, openSync } from "node:fs";
import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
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

/** An unused name in the same folder, such as `run-old-1a2b3c4d.replay`. */
export function pathBeside(path: string, word: string): string {
  const { dir, name, ext } = parse(path);
  return join(dir, `${name}-${word}-${randomUUID().slice(0, 8)}${ext}`);
}

/**
 * An older file is deleted, not truncated, so that whoever still reads or writes it keeps a whole run. It is moved
 * aside first, because Windows may keep the name of a deleted file taken for as long as the app has it open.
 */
function openAnew(path: string): number {
  const older = statSync(path, { throwIfNoEntry: false });
  if (!older?.isFile() || older.size === 0) return openSync(path, "w");
  accessSync(path, constants.W_OK);
  const finalPath = realpathSync(path);
  const oldPath = pathBeside(finalPath, "old");
  try {
    renameSync(finalPath, oldPath);
  } catch {
    // The folder is read-only, or the file is a mount. Its readers notice the truncation.
    return openSync(path, "w");
  }
  let descriptor: number;
  try {
    descriptor = openSync(path, "w", older.mode & 0o777);
  } catch (error) {
    renameSync(oldPath, finalPath);
    throw error;
  }
  try {
    rmSync(oldPath);
  } catch {
    // A leftover file is no reason to lose the new recording.
  }
  return descriptor;
}

/**
 * A sink for `startRecording` that replaces the file. It buffers nothing: each chunk is with the operating
 * system when `write` returns, so a killed process leaves a replay that opens.
 */
export function fileSink(path: string): FileSink {
  const descriptor = withFile("write", path, () => openAnew(path));
  return sinkOf(descriptor, path);
}
