import type { BitReader } from "../../bits/bit-reader.ts";
import { RetickError } from "../../errors.ts";
import { BINARY_KINDS, createBinary, type Binary } from "../binary.ts";
import { createResizable, isResizable } from "../resizable.ts";
import { MAX_BINARIES, MAX_BYTES_PAST_END, MAX_ENTRIES, Tag } from "./format.ts";

/** Bytes that make no sense, as opposed to bytes that end too early. */
export class Malformed extends RetickError {}

export function damaged(what: string, Kind = Malformed): RetickError {
  return new Kind("damaged", `The stored value is damaged: ${what}. Get another copy of the file.`);
}

export function pastLimit(limit: number, things: string): RetickError {
  const message = `The stored value has over ${limit} ${things}, which is past the limit. Get another copy of the file.`;
  return new RetickError("limit", message);
}

/** Each counted thing takes a byte or more, so a count cannot ask for more work than the data is long. */
export function readCount(
  reader: BitReader,
  limit = MAX_ENTRIES,
  things = "entries in one collection",
): number {
  const count = reader.readVarint();
  if (count > reader.remainingBytes)
    throw damaged(`${count} entries cannot fit in ${reader.remainingBytes} bytes`, RetickError);
  if (count > limit) throw pastLimit(limit, things);
  return count;
}

const lacking = (what: string): RetickError =>
  new RetickError("unsupported-state", `The value holds ${what}. Use a newer engine.`);

/** Reads the section that holds the memory of all typed arrays, and makes them. */
export function readMemory(reader: BitReader): Binary[] {
  const readList = <Item>(readItem: () => Item): Item[] =>
    Array.from({ length: readCount(reader, MAX_BINARIES, "typed arrays, views and buffers") }, readItem);
  const next = (): number => reader.readVarint();
  const buffers = readList(() => new Uint8Array(reader.readBytes()).buffer);
  const ranges = readList(() => [next(), next(), next(), next()]);
  let tracking = new Set<number>();
  if (reader.remainingBytes > 0) {
    if (reader.readU8() !== Tag.resizable) throw damaged("bytes follow its end");
    for (const [index, maxByteLength] of new Map(readList(() => [next(), next()] as const))) {
      if (!(buffers[index]?.byteLength <= maxByteLength))
        throw damaged("a buffer is longer than its maximum");
      const buffer = createResizable(new Uint8Array(buffers[index]), maxByteLength);
      if (!buffer)
        throw lacking(`a buffer that can grow to ${maxByteLength} bytes, which this engine cannot make`);
      buffers[index] = buffer;
    }
    tracking = new Set(readList(next));
  }
  if (reader.remainingBytes > 0) throw damaged("bytes follow its end");

  let bytesPastEnd = 0;
  return ranges.map(([kindIndex, blockIndex, byteOffset, byteLength], index) => {
    const [kind, buffer] = [BINARY_KINDS[kindIndex], buffers[blockIndex]];
    if (kind === undefined || buffer === undefined) throw damaged("a typed array has no kind or no memory");
    if (!(kind in globalThis)) throw lacking(`a ${kind}, which this engine lacks`);
    bytesPastEnd += isResizable(buffer) ? Math.max(0, byteOffset + byteLength - buffer.byteLength) : 0;
    if (bytesPastEnd > MAX_BYTES_PAST_END)
      throw pastLimit(MAX_BYTES_PAST_END, "bytes of views past the end of their buffers");
    const binary = createBinary(kind, buffer, byteOffset, byteLength, tracking.has(index));
    if (binary === undefined) throw damaged(`a ${kind} does not fit its memory`);
    return binary;
  });
}
