import { randomUUID } from "node:crypto";
import { fchmodSync, openSync, realpathSync, renameSync, rmSync, statSync, type BigIntStats } from "node:fs";
import { dirname, join } from "node:path";
import { RetickError } from "retick";
import { withFile } from "./file-errors.ts";
import { fileSink, sinkOf } from "./file-sink.ts";

/** A file that is being written. Until `commit`, an older file of its name is untouched. */
export interface PendingFile {
  write(bytes: Uint8Array): void;
  commit(): void;
  /** Removes what was written. After `commit` it does nothing. */
  discard(): void;
}

function statsOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

/** Goes by the file's identity, so that links and other spellings of the path count too. */
export function assertNotInput(outputPath: string, inputPaths: Iterable<string>): void {
  const output = statsOf(outputPath);
  if (!output?.isFile()) return;
  for (const inputPath of inputPaths) {
    const input = statsOf(inputPath);
    if (input?.dev !== output.dev || input.ino !== output.ino) continue;
    throw new RetickError(
      "bad-input",
      `Writing ${outputPath} would overwrite the input ${inputPath}. Choose another output file.`,
    );
  }
}

function beginAt(workPath: string, finalPath: string, shownPath: string, mode?: number): PendingFile {
  const descriptor = openSync(workPath, "w");
  if (mode !== undefined) fchmodSync(descriptor, mode);
  const sink = sinkOf(descriptor, shownPath);
  let isCommitted = false;
  return {
    write: sink.write,
    commit() {
      sink.close();
      withFile("write", shownPath, () => renameSync(workPath, finalPath));
      isCommitted = true;
    },
    discard() {
      if (isCommitted) return;
      try {
        sink.close();
      } finally {
        rmSync(workPath, { force: true });
      }
    },
  };
}

/** A new or empty file grows under its own name, so that a killed recording is found where it is expected. */
export function beginFile(path: string): PendingFile {
  return withFile("write", path, () => {
    const existing = statsOf(path);
    if (!existing) return beginAt(path, path, path);
    if (!existing.isFile()) {
      const { write, close } = fileSink(path);
      return { write, commit: close, discard: close };
    }
    const finalPath = realpathSync(path);
    if (existing.size === 0n) return beginAt(finalPath, finalPath, path);
    const workPath = join(dirname(finalPath), `retick-${randomUUID().slice(0, 8)}.partial`);
    return beginAt(workPath, finalPath, path, Number(existing.mode) & 0o777);
  });
}

/** Writes the whole file or leaves the old one as it was, and never writes over one of `inputPaths`. */
export function writeFileSafely(
  path: string,
  data: string | Uint8Array,
  inputPaths: Iterable<string> = [],
): void {
  assertNotInput(path, inputPaths);
  const file = beginFile(path);
  try {
    file.write(typeof data === "string" ? Buffer.from(data) : data);
    file.commit();
  } finally {
    file.discard();
  }
}
