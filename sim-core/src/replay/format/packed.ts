import { Deflate, deflateSync, Inflate, inflateSync } from "fflate";
import { BitReader, type BitWriter } from "../../bits/index.ts";
import { isRetickError } from "../../errors.ts";
import { bytesOf } from "./chunk.ts";
import { checkLimit, damaged, MAX_CHUNK_BYTES } from "./limits.ts";
import { byteLengthOf, concatBytes, runWhole, type Sliced, slicesOf } from "./sliced.ts";

const SMALLEST_WORTH_DEFLATING = 48;
/** About a millisecond of work. Each slice has a table of its own, so smaller ones would cost size. */
export const DEFLATE_SLICE_BYTES = 16 * 1024;
// This runs in the game's frame, so speed goes before size.
const LEVEL = 2;
// Deflate expands at most about a thousandfold, so a slice of this size is a bounded amount of work.
const SLICE_BYTES = 64 * 1024;
const MAX_EXPANSION = 1032;

function* deflate(parts: readonly Uint8Array[], byteLength: number): Sliced<Uint8Array[]> {
  if (byteLength <= DEFLATE_SLICE_BYTES) {
    const whole = deflateSync(concatBytes(parts), { level: LEVEL });
    yield byteLength;
    return [whole];
  }
  const deflated: Uint8Array[] = [];
  const stream = new Deflate({ level: LEVEL, mem: 4 }, (part) => deflated.push(part));
  let doneBytes = 0;
  for (const slice of slicesOf(parts, DEFLATE_SLICE_BYTES)) {
    const isFirst = doneBytes === 0;
    doneBytes += slice.length;
    stream.push(slice, doneBytes === byteLength);
    // Until its first flush, fflate holds all back and then deflates 96 KiB at once.
    if (isFirst) stream.flush();
    yield slice.length;
  }
  return deflated;
}

/** The `packed` form of these parts joined: deflated, or as they are where that is no larger. */
export function* pack(parts: readonly Uint8Array[]): Sliced<Uint8Array[]> {
  const byteLength = checkLimit(
    "The size of a state or file in a replay",
    byteLengthOf(parts),
    MAX_CHUNK_BYTES,
  );
  const deflated = byteLength < SMALLEST_WORTH_DEFLATING ? parts : yield* deflate(parts, byteLength);
  const stored = byteLengthOf(deflated) < byteLength ? deflated : parts;
  const sizes = bytesOf((writer) => {
    writer.writeVarint(byteLength);
    writer.writeVarint(byteLengthOf(stored));
  });
  return [sizes, ...stored];
}

export function writePacked(writer: BitWriter, bytes: Uint8Array): void {
  for (const part of runWhole(pack([bytes]))) writer.writeRawBytes(part);
}

function inflateInSlices(stored: Uint8Array, byteLength: number): Uint8Array {
  const whole = new Uint8Array(byteLength);
  let filled = 0;
  const stream = new Inflate((part) => {
    if (filled + part.length > byteLength) throw damaged("it inflates to more than its stated size");
    whole.set(part, filled);
    filled += part.length;
  });
  for (let at = 0; at < stored.length; at += SLICE_BYTES) {
    stream.push(stored.subarray(at, at + SLICE_BYTES), at + SLICE_BYTES >= stored.length);
  }
  return whole.subarray(0, filled);
}

function inflate(stored: Uint8Array, byteLength: number): Uint8Array {
  try {
    if (stored.length > SLICE_BYTES) return inflateInSlices(stored, byteLength);
    // The spare byte shows whether there was more than stated.
    return inflateSync(stored, { out: new Uint8Array(byteLength + 1) });
  } catch (error) {
    throw isRetickError(error) ? error : damaged("its compressed data cannot be read");
  }
}

export function readPacked(reader: BitReader): Uint8Array {
  const byteLength = checkLimit("A decompressed size", reader.readVarint(), MAX_CHUNK_BYTES);
  const stored = reader.readBytes();
  if (stored.length === byteLength) return stored;
  const bytes = byteLength <= stored.length * MAX_EXPANSION ? inflate(stored, byteLength) : undefined;
  if (bytes?.length !== byteLength) throw damaged("it does not inflate to its stated size");
  return bytes;
}

export function writeSection(writer: BitWriter, writeContent: (section: BitWriter) => void): void {
  writePacked(writer, bytesOf(writeContent));
}

/** What is read from a section keeps all of it in memory, so none may hold more than its content. */
export function assertUsedUp(section: BitReader): void {
  if (section.remainingBytes > 0) throw damaged("bytes follow the end of a section");
}

export function readSection(reader: BitReader): BitReader {
  return new BitReader(readPacked(reader));
}
