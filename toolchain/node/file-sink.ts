import { closeSync, fstatSync, fsyncSync, openSync, writeFileSync } from "node:fs";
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

/**
 * A sink for `startRecording` that replaces the file. It buffers nothing: each chunk is with the operating
 * system when `write` returns, so a killed process leaves a replay that opens.
 */
export function fileSink(path: string): FileSink {
  const descriptor = withFile("write", path, () => openSync(path, "w"));
  return sinkOf(descriptor, path);
}
