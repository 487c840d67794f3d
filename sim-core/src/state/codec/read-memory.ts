import type { BitReader } from "../../bits/bit-reader.ts";
import { RetickError } from "../../errors.ts";
import { BINARY_KINDS, createBinary, type Binary } from "../binary.ts";
import { MAX_ENTRIES, MAX_HEAVY_OBJECTS } from "./format.ts";

export function damaged(what: string): RetickError {
  return new RetickError("damaged", `The stored value is damaged: ${what}. Get another copy of the file.`);
}

export function overLimit(limit: number, things: string): RetickError {
  const message = `The stored value has over ${limit} ${things}, which no recording has. Get another copy of the file.`;
  return new RetickError("limit", message);
}

/** Each counted thing takes a byte or more, so a count cannot ask for more work than the data is long. */
export function readCount(reader: BitReader, limit = MAX_ENTRIES): number {
  const count = reader.readVarint();
  if (count > reader.remainingBytes)
    throw damaged(`${count} entries cannot fit in ${reader.remainingBytes} bytes`);
  if (count > limit) throw overLimit(limit, "entries in one collection");
  return count;
}

/** Reads the section that holds the memory of all typed arrays, and makes them. */
export function readMemory(reader: BitReader): Binary[] {
  const buffers: ArrayBuffer[] = [];
  for (let left = readCount(reader, MAX_HEAVY_OBJECTS); left > 0; left--)
    buffers.push(new Uint8Array(reader.readBytes()).buffer);
  const binaries: Binary[] = [];
  for (let left = readCount(reader, MAX_HEAVY_OBJECTS); left > 0; left--) {
    const kind = BINARY_KINDS[reader.readVarint()];
    const buffer = buffers[reader.readVarint()];
    if (kind === undefined || buffer === undefined) throw damaged("a typed array has no kind or no memory");
    if (!(kind in globalThis)) {
      throw new RetickError(
        "unsupported-state",
        `The value holds a ${kind}, which this engine lacks. Use a newer one.`,
      );
    }
    const binary = createBinary(kind, buffer, reader.readVarint(), reader.readVarint());
    if (binary === undefined) throw damaged(`a ${kind} does not fit its memory`);
    binaries.push(binary);
  }
  if (reader.remainingBytes > 0) throw damaged("bytes follow its end");
  return binaries;
}
