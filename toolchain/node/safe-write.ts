import { randomUUID } from "node:crypto";
import { fchmodSync, fstatSync, openSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { lstatSync, truncateSync, type BigIntStats } from "node:fs";
import { dirname, join } from "node:path";
import { RetickError } from "retick";
import { errorCodeOf, withFile } from "./file-errors.ts";
import { fileSink, pathBeside, sinkOf, type FileSink } from "./file-sink.ts";

/*
 * Writing that loses no file. A new or empty file grows under its own name, so that a killed recording is found
 * where it is expected. A file with content is replaced by a rename, once its successor is whole. There are no
 * locks, which a killed process would leave behind: each writer checks that the path still holds what it expects,
 * and so of two writers on one path, one fails.
 */

/** A file that is being written. Until `commit`, an older file of its name is untouched. */
export interface PendingFile {
  write(bytes: Uint8Array): void;
  commit(): void;
  /** Where there is an older file: `commit` will leave it, and use the new path beside it that this gives. */
  spareOlderFile?(): string;
  /** Removes what was written. After `commit` it does nothing. */
  discard(): void;
}

/** A path to write to, and what it held when the work began. */
export interface Output {
  path: string;
  before: BigIntStats | undefined;
}

function statsOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

export const outputAt = (path: string): Output => ({ path, before: statsOf(path) });

/** Whether the bytes go to a `.partial` file beside the path, until they replace the file there. */
export const needsPartialFile = ({ before }: Output): boolean =>
  before?.isFile() === true && before.size > 0n;

const isSameFile = (a?: BigIntStats, b?: BigIntStats): boolean => a?.dev === b?.dev && a?.ino === b?.ino;

/** Goes by the file's identity, so that links and other spellings of the path count too. */
export function assertNotInput(outputPath: string, inputPaths: Iterable<string>): void {
  const output = statsOf(outputPath);
  if (!output?.isFile()) return;
  for (const inputPath of inputPaths) {
    if (!isSameFile(statsOf(inputPath), output)) continue;
    throw new RetickError(
      "bad-input",
      `Writing ${outputPath} would overwrite the input ${inputPath}. Choose another output file.`,
    );
  }
}

function conflictError(path: string): RetickError {
  return new RetickError(
    "bad-input",
    `Cannot write ${path}: another program changed it in the meantime, so Retick did not replace it. Choose another output file.`,
  );
}

function openToGrow({ path, before }: Output): number {
  try {
    // A link whose target is yet to be made counts as an existing file.
    return openSync(
      path,
      before || lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? "a" : "ax",
    );
  } catch (error) {
    throw errorCodeOf(error) === "EEXIST" ? conflictError(path) : error;
  }
}

function growInPlace({ path, before }: Output): PendingFile {
  let opened: { sink: FileSink; stats: BigIntStats } | undefined;
  let byteCount = 0;
  let isCommitted = false;
  const isOurs = (stats = statsOf(path)): boolean =>
    isSameFile(stats, opened?.stats) && Number(stats?.size) === byteCount;

  // Opened at the first write, so that a command that is interrupted before it leaves no empty file.
  function write(bytes: Uint8Array): void {
    if (!opened) {
      const descriptor = withFile("write", path, () => openToGrow({ path, before }));
      opened = { sink: sinkOf(descriptor, path), stats: fstatSync(descriptor, { bigint: true }) };
      if (!isOurs()) throw conflictError(path);
    }
    try {
      opened.sink.write(bytes);
      byteCount += bytes.length;
    } catch (error) {
      // A full disk takes a part, which `discard` must know as ours.
      byteCount = Number(statsOf(path)?.size);
      throw error;
    }
  }

  return {
    write,
    commit() {
      write(new Uint8Array());
      opened?.sink.close();
      if (!isOurs()) throw conflictError(path);
      isCommitted = true;
    },
    discard() {
      if (isCommitted || !opened) return;
      try {
        opened.sink.close();
      } finally {
        if (isOurs()) {
          if (before) truncateSync(path);
          else rmSync(realpathSync(path));
        }
      }
    },
  };
}

/** Windows cannot rename onto a file that is open, as in the app, but it can move that file aside. */
function renameOnto(from: string, path: string, asidePath: string): void {
  try {
    renameSync(from, path);
  } catch (error) {
    if (errorCodeOf(error) !== "EPERM") throw error;
    renameSync(path, asidePath);
    renameSync(from, path);
  }
}

function replaceWhenWhole(path: string, before: BigIntStats): PendingFile {
  function assertUnchanged(): void {
    const now = statsOf(path);
    const isUnchanged =
      isSameFile(now, before) && now?.size === before.size && now.mtimeNs === before.mtimeNs;
    if (now && !isUnchanged) throw conflictError(path);
  }

  assertUnchanged();
  const finalPath = realpathSync(path);
  const partialPath = join(dirname(finalPath), `retick-${randomUUID().slice(0, 8)}.partial`);
  const descriptor = openSync(partialPath, "wx");
  fchmodSync(descriptor, Number(before.mode) & 0o777);
  const sink = sinkOf(descriptor, path);
  let besidePath: string | undefined;
  return {
    write: sink.write,
    spareOlderFile: () => (besidePath = pathBeside(finalPath, "stopped")),
    commit() {
      sink.close();
      if (besidePath === undefined) assertUnchanged();
      const oldPath = pathBeside(finalPath, "old");
      try {
        renameOnto(partialPath, besidePath ?? finalPath, oldPath);
      } catch (cause) {
        // A recording may be impossible to repeat, so it is kept.
        const keptPath = pathBeside(finalPath, "new");
        withFile("write", path, () => renameSync(partialPath, keptPath));
        const moved = statsOf(oldPath) ? ` The old file is now ${oldPath}.` : "";
        const message = `Cannot replace ${path} (${errorCodeOf(cause)}); another program may have it open. The new file is ${keptPath}.${moved}`;
        throw new RetickError("bad-input", message, { cause });
      }
      try {
        rmSync(oldPath, { force: true });
      } catch (cause) {
        const message = `${path} was written, but the old file could not be deleted (${errorCodeOf(cause)}). It is now ${oldPath}.`;
        throw new RetickError("bad-input", message, { cause });
      }
    },
    discard() {
      try {
        sink.close();
      } finally {
        rmSync(partialPath, { force: true });
      }
    },
  };
}

export function beginFile({ path, before }: Output): PendingFile {
  if (!before || !statsOf(path)) return growInPlace({ path, before: undefined });
  if (!before.isFile()) {
    const { write, close } = fileSink(path);
    return { write, commit: close, discard: close };
  }
  if (before.size === 0n) return growInPlace({ path, before });
  return withFile("write", path, () => replaceWhenWhole(path, before));
}

/** Writes the whole file or leaves the old one as it was, and never writes over one of `inputPaths`. */
export function writeFileSafely(
  target: string | Output,
  data: string | Uint8Array,
  inputPaths: Iterable<string> = [],
): void {
  const output = typeof target === "string" ? outputAt(target) : target;
  assertNotInput(output.path, inputPaths);
  const file = beginFile(output);
  try {
    file.write(typeof data === "string" ? Buffer.from(data) : data);
    file.commit();
  } finally {
    file.discard();
  }
}
