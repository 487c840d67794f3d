import type { BitReader, BitWriter } from "../../bits/index.ts";
import { damaged } from "./limits.ts";

// A delta is runs of new bytes, each followed by a run copied from the base. Between two ticks most bytes stay
// where they were, so the writer first tries the shift of its last copy, then the shift that lines up the two
// ends, where typed arrays are. Only if both keep failing does it look the bytes up in a table of the base's
// blocks. The longer it finds nothing, the more it skips; a match is then extended backward over what it skipped.

export const BLOCK_BYTES = 16;
/** The table of a larger base takes long to build, so it waits for a longer run of new bytes. */
const SMALL_BASE_BYTES = 256 * 1024;
const LONG_RUN_BYTES = 1024;
const LONGEST_SKIP = 255;

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function matchLength(base: DataView, from: number, target: DataView, at: number, most: number): number {
  let length = 0;
  while (
    length + 8 <= most &&
    base.getInt32(from + length, true) === target.getInt32(at + length, true) &&
    base.getInt32(from + length + 4, true) === target.getInt32(at + length + 4, true)
  )
    length += 8;
  while (length < most && base.getUint8(from + length) === target.getUint8(at + length)) length++;
  return length;
}

export function hashBlock(bytes: DataView, offset: number, byteLength = BLOCK_BYTES): number {
  let hash = 0;
  for (let at = offset; at < offset + byteLength; at += 4)
    hash = Math.imul(hash ^ (hash >>> 15) ^ bytes.getInt32(at, true), 0x9e37_79b1);
  return hash ^ (hash >>> 15);
}

function blockTable(base: DataView): Uint32Array {
  const { byteLength } = base;
  const offsets = new Uint32Array(1 << (32 - Math.clz32(byteLength / 8)));
  for (let at = 0; at + BLOCK_BYTES <= byteLength; at += BLOCK_BYTES)
    offsets[hashBlock(base, at) & (offsets.length - 1)] = at;
  return offsets;
}

/** A greater `shortestCopy` makes a larger delta sooner. */
export function writeDelta(writer: BitWriter, base: Uint8Array, target: Uint8Array, shortestCopy = 5): void {
  const [baseView, targetView] = [viewOf(base), viewOf(target)];
  const matchAt = (from: number, at: number, most = target.length - at): number =>
    from < 0 ? 0 : matchLength(baseView, from, targetView, at, Math.min(base.length - from, most));
  const endShift = base.length - target.length;
  let blocks: Uint32Array | undefined;

  function findMoved(at: number, literalLength: number): number | undefined {
    if (at + BLOCK_BYTES > target.length) return undefined;
    if (endShift !== shift && matchAt(at + endShift, at, BLOCK_BYTES) === BLOCK_BYTES) return at + endShift;
    if (!blocks && base.length > SMALL_BASE_BYTES && literalLength < LONG_RUN_BYTES) return undefined;
    blocks ??= blockTable(baseView);
    const from = blocks[hashBlock(targetView, at) & (blocks.length - 1)];
    return matchAt(from, at, BLOCK_BYTES) === BLOCK_BYTES ? from : undefined;
  }

  let shift = 0;
  let literalStart = 0;
  writer.writeVarint(target.length);
  for (let at = 0; at < target.length && base.length > 0;) {
    const literalLength = at - literalStart;
    let from = at + shift;
    let length = base[from] === target[at] ? matchAt(from, at) : 0;
    if (length < shortestCopy) {
      const moved = literalLength >= BLOCK_BYTES ? findMoved(at, literalLength) : undefined;
      if (moved === undefined) {
        // The skip is odd, so that it meets the start of a block sooner or later.
        at += length + (Math.min(LONGEST_SKIP, literalLength >>> 6) | 1);
        continue;
      }
      length = matchAt((from = moved), at);
    }
    for (; at > literalStart && base[from - 1] === target[at - 1]; at--, from--) length++;
    writer.writeVarint(at - literalStart);
    if (at - literalStart > BLOCK_BYTES * 2) writer.writeRawBytes(target.subarray(literalStart, at));
    else for (let literal = literalStart; literal < at; literal++) writer.writeU8(target[literal]);
    writer.writeSignedVarint(from - at - shift);
    writer.writeVarint(length);
    shift = from - at;
    literalStart = at += length;
  }
  if (literalStart < target.length) writer.writeBytes(target.subarray(literalStart));
}

/** Passes over a delta whose size has been read, without its base. */
export function skipDelta(reader: BitReader, byteLength: number): void {
  for (let filled = 0; filled < byteLength;) {
    filled += reader.readBytes().length;
    if (filled >= byteLength) break;
    reader.readSignedVarint();
    filled += reader.readVarint();
  }
}

export function readDelta(reader: BitReader, base: Uint8Array): Uint8Array {
  const byteLength = reader.readVarint();
  const first = byteLength > 0 ? reader.readBytes() : new Uint8Array();
  // A state that is stored whole and is most of its chunk is not copied, since the chunk stays in memory too.
  if (first.length === byteLength && 2 * byteLength > first.buffer.byteLength) return first;
  const target = new Uint8Array(byteLength);
  let filled = 0;
  let shift = 0;
  const append = (bytes: Uint8Array): void => {
    if (filled + bytes.length > byteLength) throw damaged("a delta in it runs past its end");
    target.set(bytes, filled);
    filled += bytes.length;
  };
  append(first);
  while (filled < byteLength) {
    shift += reader.readSignedVarint();
    const from = filled + shift;
    const length = reader.readVarint();
    if (length === 0 || from < 0 || from + length > base.length)
      throw damaged("a delta in it copies from outside its base");
    append(base.subarray(from, from + length));
    if (filled < byteLength) append(reader.readBytes());
  }
  return target;
}
