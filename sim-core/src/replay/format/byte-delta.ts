import type { BitReader, BitWriter } from "../../bits/index.ts";
import { damaged } from "./limits.ts";

const SHORTEST_COPY = 5;
const BLOCK_BYTES = 16;

function matchLength(base: Uint8Array, baseOffset: number, target: Uint8Array, targetOffset: number): number {
  const most = Math.min(base.length - baseOffset, target.length - targetOffset);
  let length = 0;
  while (length < most && base[baseOffset + length] === target[targetOffset + length]) length++;
  return length;
}

function hashBlock(bytes: Uint8Array, offset: number): number {
  let hash = 0;
  for (let at = offset; at < offset + BLOCK_BYTES; at++) hash = Math.imul(hash ^ bytes[at], 0x0100_0193);
  return hash ^ (hash >>> 15);
}

/** Finds where a block of the target stood in the base, after an insertion or a removal has moved it. */
function blockFinder(base: Uint8Array): (target: Uint8Array, offset: number) => number | undefined {
  const mask = (1 << (32 - Math.clz32(base.length / 8))) - 1;
  const offsets = new Uint32Array(mask + 1);
  for (let at = 0; at + BLOCK_BYTES <= base.length; at += BLOCK_BYTES)
    offsets[hashBlock(base, at) & mask] = at;
  return (target, offset) => {
    const candidate = offsets[hashBlock(target, offset) & mask];
    return matchLength(base, candidate, target, offset) >= BLOCK_BYTES ? candidate : undefined;
  };
}

/** Writes the target as runs of new bytes, each followed by a run copied from the base. */
export function writeDelta(writer: BitWriter, base: Uint8Array, target: Uint8Array): void {
  let findBlock: ReturnType<typeof blockFinder> | undefined;
  let shift = 0;
  let literalStart = 0;
  writer.writeVarint(target.length);
  for (let at = 0; at < target.length && base.length > 0;) {
    let from = at + shift;
    let length = matchLength(base, from, target, at);
    if (length < SHORTEST_COPY && at - literalStart >= BLOCK_BYTES && at + BLOCK_BYTES <= target.length) {
      from = (findBlock ??= blockFinder(base))(target, at) ?? from;
      length = matchLength(base, from, target, at);
    }
    if (length < SHORTEST_COPY) {
      at++;
      continue;
    }
    writer.writeBytes(target.subarray(literalStart, at));
    writer.writeSignedVarint(from - at - shift);
    writer.writeVarint(length);
    shift = from - at;
    literalStart = at += length;
  }
  if (literalStart < target.length) writer.writeBytes(target.subarray(literalStart));
}

/** `claim` is told the size before it is allocated, and throws if that is too much. */
export function readDelta(
  reader: BitReader,
  base: Uint8Array,
  claim: (byteLength: number) => void,
): Uint8Array {
  const byteLength = reader.readVarint();
  claim(byteLength);
  const target = new Uint8Array(byteLength);
  let filled = 0;
  let shift = 0;
  const append = (bytes: Uint8Array): void => {
    if (filled + bytes.length > byteLength) throw damaged("a delta in it runs past its end");
    target.set(bytes, filled);
    filled += bytes.length;
  };
  while (filled < byteLength) {
    append(reader.readBytes());
    if (filled === byteLength) break;
    shift += reader.readSignedVarint();
    const from = filled + shift;
    const length = reader.readVarint();
    if (length === 0 || from < 0 || from + length > base.length)
      throw damaged("a delta in it copies from outside its base");
    append(base.subarray(from, from + length));
  }
  return target;
}
