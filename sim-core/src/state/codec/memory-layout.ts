import { BINARY_KINDS, binaryKindOf, bytesOf, cellsOf, memoryOf, type Binary } from "../binary.ts";

/** A typed array, DataView or ArrayBuffer, by its place in a block. */
export interface BlockRange {
  kindIndex: number;
  blockIndex: number;
  byteOffset: number;
  byteLength: number;
}

export interface MemoryLayout {
  blocks: Uint8Array[];
  ranges: BlockRange[];
}

const FLOATS_PER_SUM = 4096;

/** The bytes of the one NaN that is stored, by the size of a float. */
const STORED_NAN: Record<number, number[]> = {
  2: [0, 0x7e],
  4: [0, 0, 0xc0, 0x7f],
  8: [0, 0, 0, 0, 0, 0, 0xf8, 0x7f],
};

/** Groups binaries by the memory that they share, in the order of their first appearance. */
export function groupByMemory(binaries: readonly Binary[]): Map<object, Binary[]> {
  const groups = new Map<object, Binary[]>();
  for (const binary of binaries) {
    const memory = memoryOf(binary);
    const group = groups.get(memory);
    if (group) group.push(binary);
    else groups.set(memory, [binary]);
  }
  return groups;
}

/**
 * A buffer with several views is stored whole. Of a buffer with one view only that view's bytes are stored,
 * since the rest (a pool, WebAssembly's memory) is no part of the state.
 */
export function layOutMemory(binaries: readonly Binary[]): MemoryLayout {
  const blocks: Uint8Array[] = [];
  const blocksByMemory = new Map<object, { blockIndex: number; isShared: boolean }>();
  for (const [memory, group] of groupByMemory(binaries)) {
    blocksByMemory.set(memory, { blockIndex: blocks.length, isShared: group.length > 1 });
    blocks.push(storedBytes(group));
  }
  const ranges = binaries.map((binary) => {
    const { blockIndex, isShared } = blocksByMemory.get(memoryOf(binary))!;
    const kindIndex = BINARY_KINDS.indexOf(binaryKindOf(binary));
    return {
      kindIndex,
      blockIndex,
      byteOffset: isShared ? offsetOf(binary) : 0,
      byteLength: binary.byteLength,
    };
  });
  return { blocks, ranges };
}

/** The bytes that stand for a group from `groupByMemory`, with one pattern for every NaN. */
export function storedBytes(group: readonly Binary[]): Uint8Array {
  const isShared = group.length > 1;
  const original = bytesOf(isShared ? (memoryOf(group[0]) as ArrayBuffer) : group[0]);
  let bytes = original;
  for (const binary of group) {
    const firstNaN = indexOfNaN(binary);
    if (firstNaN < 0 || group.some((other) => readsOtherwise(other, binary))) continue;
    if (bytes === original) bytes = original.slice();
    const cells = cellsOf(binary);
    const cellSize = binary.byteLength / cells.length;
    const start = isShared ? offsetOf(binary) : 0;
    for (let index = firstNaN; index < cells.length; index++) {
      if (cells[index] !== cells[index]) bytes.set(STORED_NAN[cellSize], start + index * cellSize);
    }
  }
  return bytes;
}

export function offsetOf(binary: Binary): number {
  return ArrayBuffer.isView(binary) ? binary.byteOffset : 0;
}

/** Where another kind of view overlaps floats, the bits of a NaN are somebody's integers and must stay. */
function readsOtherwise(other: Binary, floats: Binary): boolean {
  const overlaps =
    offsetOf(other) < offsetOf(floats) + floats.byteLength &&
    offsetOf(floats) < offsetOf(other) + other.byteLength;
  return overlaps && binaryKindOf(other) !== binaryKindOf(floats);
}

function indexOfNaN(binary: Binary): number {
  if (!binaryKindOf(binary).startsWith("Float")) return -1;
  const floats = binary as Float64Array;
  for (let start = 0; start < floats.length; start += FLOATS_PER_SUM) {
    const end = Math.min(start + FLOATS_PER_SUM, floats.length);
    if (!Number.isNaN(sumOf(floats, start, end))) continue;
    for (let index = start; index < end; index++) if (Number.isNaN(floats[index])) return index;
  }
  return -1;
}

/** A NaN spreads through a sum, and adding in four lanes is faster than testing each float. */
function sumOf(floats: Float64Array, start: number, end: number): number {
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  let index = start;
  for (; index + 3 < end; index += 4) {
    a += floats[index];
    b += floats[index + 1];
    c += floats[index + 2];
    d += floats[index + 3];
  }
  for (; index < end; index++) a += floats[index];
  return a + b + c + d;
}
