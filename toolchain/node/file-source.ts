import { hash } from "node:crypto";
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { RetickError, type ByteSource } from "retick";
import { withFile } from "./file-errors.ts";

/*
 * A replay is read on demand, so its file can change between two reads, and bytes of two runs must never be
 * mixed. A file that is renamed, deleted or replaced does no harm, because its descriptor stays open. To notice
 * one that is rewritten in place, we read whole blocks and keep a digest of each: a block must always read as it
 * did the first time. The first blocks and the last are read at once. Any other block is accepted for the first
 * time only if the file is unmodified, or has grown and still starts and ends its old length as before.
 */

const BLOCK_BYTES = 32 * 1024;
const BYTES_DIGESTED_AT_ONCE = 4 * 2 ** 20;

export interface FileSource extends ByteSource {
  read(byteOffset: number, byteLength: number): Uint8Array;
  /** Raises `size` to the file's present size. Throws if the file was cut short or overwritten. */
  refresh(): void;
  close(): void;
}

interface OpenFile {
  path: string;
  descriptor: number;
  size: number;
  modifiedMs: number;
  /** By block index. No CRC-32 will do: a chunk ends with its own, so other chunks would give the same one. */
  digests: Map<number, string>;
}

/** An open file as data, with which another thread reads the same bytes. A pipe's are all in memory. */
export type SharedFile = OpenFile | Uint8Array;

function changedError({ path }: OpenFile): RetickError {
  return new RetickError("damaged", `${path} was changed or cut short while open. Open it again.`);
}

/** Reads a range of blocks, both ends included, and checks those that were read before. */
function readBlocks(file: OpenFile, first: number, last: number): { bytes: Uint8Array; digests: string[] } {
  const byteOffset = first * BLOCK_BYTES;
  const bytes = new Uint8Array(Math.min(file.size, (last + 1) * BLOCK_BYTES) - byteOffset);
  for (let filled = 0; filled < bytes.length;) {
    const count = readSync(file.descriptor, bytes, filled, bytes.length - filled, byteOffset + filled);
    if (count === 0) throw changedError(file);
    filled += count;
  }
  const digests = Array.from({ length: last - first + 1 }, (_, at) =>
    hash("sha1", bytes.subarray(at * BLOCK_BYTES, (at + 1) * BLOCK_BYTES)),
  );
  if (digests.some((digest, at) => digest !== (file.digests.get(first + at) ?? digest)))
    throw changedError(file);
  return { bytes, digests };
}

const blockAt = (byteOffset: number): number => Math.floor(byteOffset / BLOCK_BYTES);

function assertOnlyGrown(file: OpenFile): void {
  const { size, mtimeMs } = fstatSync(file.descriptor);
  if (size <= file.size && mtimeMs !== file.modifiedMs) throw changedError(file);
  assertEndsAsBefore(file);
}

function assertEndsAsBefore(file: OpenFile): void {
  for (const block of [0, blockAt(file.size - 1)])
    if (file.digests.has(block)) readBlocks(file, block, block);
}

function readRange(file: OpenFile, byteOffset: number, byteLength: number): Uint8Array {
  const endOffset = Math.min(file.size, byteOffset + byteLength);
  if (endOffset <= byteOffset) return new Uint8Array();
  const first = blockAt(byteOffset);
  const { bytes, digests } = readBlocks(file, first, blockAt(endOffset - 1));
  // Checked after the read, so that a change during it is seen too.
  if (digests.some((_, at) => !file.digests.has(first + at))) assertOnlyGrown(file);
  digests.forEach((digest, at) => file.digests.set(first + at, digest));
  return bytes.slice(byteOffset - first * BLOCK_BYTES, endOffset - first * BLOCK_BYTES);
}

function takeInGrowth(file: OpenFile): void {
  const { size, mtimeMs } = fstatSync(file.descriptor);
  const knownSize = file.size;
  if (size === knownSize && mtimeMs === file.modifiedMs) return;
  // The time alone proves no change, since a write sets it before the size.
  assertEndsAsBefore(file);
  if (size <= knownSize) return;
  file.digests.delete(blockAt(knownSize));
  Object.assign(file, { size, modifiedMs: mtimeMs });
  digestFrom(file, knownSize);
}

/** Reads the first blocks from this offset on, and the last. */
function digestFrom(file: OpenFile, byteOffset: number): void {
  const endOffset = Math.min(file.size, byteOffset + BYTES_DIGESTED_AT_ONCE);
  for (const [start, end] of [
    [byteOffset, endOffset],
    [Math.max(endOffset, file.size - BLOCK_BYTES), file.size],
  ]) {
    if (start >= end) continue;
    const { digests } = readBlocks(file, blockAt(start), blockAt(end - 1));
    digests.forEach((digest, at) => file.digests.set(blockAt(start) + at, digest));
  }
}

function openFile(path: string): SharedFile {
  const descriptor = openSync(path, "r");
  let keepsDescriptor = false;
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return new Uint8Array(readFileSync(descriptor));
    const file = { path, descriptor, size: stats.size, modifiedMs: stats.mtimeMs, digests: new Map() };
    digestFrom(file, 0);
    keepsDescriptor = true;
    return file;
  } finally {
    if (!keepsDescriptor) closeSync(descriptor);
  }
}

/** Reads a file that another thread opened, and will close. */
export function borrowFile(file: SharedFile): Omit<FileSource, "close" | "refresh"> {
  if (file instanceof Uint8Array)
    return { size: file.length, read: (start, length) => file.slice(start, start + length) };
  return {
    size: file.size,
    read: (start, length) => withFile("read", file.path, () => readRange(file, start, length)),
  };
}

const filesBySource = new WeakMap<FileSource, SharedFile>();

export function shareFile(source: FileSource): SharedFile {
  return filesBySource.get(source)!;
}

/**
 * Ranged reads of a file, as `Replay.open` and `Player.open` take them. Each gives the bytes that the file held
 * when it was opened, or throws. The file may grow meanwhile, and `refresh` takes that in.
 */
export function openFileSource(path: string): FileSource {
  const file = withFile("read", path, () => openFile(path));
  const { read } = borrowFile(file);
  let isOpen = true;
  function assertOpen(): void {
    if (!isOpen) throw new RetickError("misuse", `${path} was closed. Open it again.`);
  }
  const source: FileSource = {
    get size() {
      return file instanceof Uint8Array ? file.length : file.size;
    },
    read(byteOffset, byteLength) {
      assertOpen();
      return read(byteOffset, byteLength);
    },
    refresh() {
      assertOpen();
      if (!(file instanceof Uint8Array)) withFile("read", path, () => takeInGrowth(file));
    },
    close() {
      if (file instanceof Uint8Array || !isOpen) return;
      isOpen = false;
      closeSync(file.descriptor);
    },
  };
  filesBySource.set(source, file);
  return source;
}
