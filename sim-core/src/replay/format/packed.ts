import { deflateSync, Inflate, inflateSync } from "fflate";
import { BitReader, BitWriter } from "../../bits/index.ts";
import { isRetickError } from "../../errors.ts";
import { checkLimit, damaged, MAX_CHUNK_BYTES } from "./limits.ts";

const SMALLEST_WORTH_DEFLATING = 48;
// Deflate expands at most about a thousandfold, so a slice of this size is a bounded amount of work.
const SLICE_BYTES = 64 * 1024;
const MAX_EXPANSION = 1032;

/** Writes bytes deflated, or as they are where that is no larger. */
export function writePacked(writer: BitWriter, bytes: Uint8Array): void {
  checkLimit("The size of a state or file in a replay", bytes.length, MAX_CHUNK_BYTES);
  // This runs in the game's frame, so speed goes before size.
  const deflated = bytes.length < SMALLEST_WORTH_DEFLATING ? bytes : deflateSync(bytes, { level: 2 });
  writer.writeVarint(bytes.length);
  writer.writeBytes(deflated.length < bytes.length ? deflated : bytes);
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
  const section = new BitWriter();
  writeContent(section);
  writePacked(writer, section.finish());
}

/** What is read from a section keeps all of it in memory, so none may hold more than its content. */
export function assertUsedUp(section: BitReader): void {
  if (section.remainingBytes > 0) throw damaged("bytes follow the end of a section");
}

export function readSection(reader: BitReader): BitReader {
  return new BitReader(readPacked(reader));
}
