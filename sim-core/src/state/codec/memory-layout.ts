import {
  BINARY_KINDS,
  binaryKindOf,
  byteLengthOf,
  bytesOf,
  memoryOf,
  offsetOf,
  type Binary,
} from "../binary.ts";
import { isResizable } from "../resizable.ts";

/** A typed array, DataView or ArrayBuffer, as a range of a block. */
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
 * since the rest (a pool, WebAssembly's memory) is no part of the state. `keepsResizable` stores a resizable buffer
 * whole in any case, as its length is then state too.
 */
export function layOutMemory(binaries: readonly Binary[], keepsResizable: boolean): MemoryLayout {
  const blocks: Uint8Array[] = [];
  const blocksByMemory = new Map<object, { blockIndex: number; isWhole: boolean }>();
  for (const [memory, group] of groupByMemory(binaries)) {
    const isWhole = group.length > 1 || (keepsResizable && isResizable(group[0]));
    blocksByMemory.set(memory, { blockIndex: blocks.length, isWhole });
    blocks.push(storedBytes(group, isWhole));
  }
  const ranges = binaries.map((binary) => {
    const { blockIndex, isWhole } = blocksByMemory.get(memoryOf(binary))!;
    const kindIndex = BINARY_KINDS.indexOf(binaryKindOf(binary));
    return {
      kindIndex,
      blockIndex,
      byteOffset: isWhole ? offsetOf(binary) : 0,
      byteLength: byteLengthOf(binary),
    };
  });
  return { blocks, ranges };
}

/**
 * The bytes that stand for a group from `groupByMemory`. Engines differ in the bits of the NaNs that they compute, so
 * each gets one pattern. Every float is read once, however many views it is in.
 */
export function storedBytes(group: readonly Binary[], isWhole = group.length > 1): Uint8Array {
  const [first] = group;
  const original = bytesOf(isWhole && ArrayBuffer.isView(first) ? (first.buffer as ArrayBuffer) : first);
  let bytes = original;
  let searchedEnd = 0;
  for (const floats of floatOnlyViews(group)) {
    const start = isWhole ? floats.byteOffset : 0;
    const cellSize = floats.BYTES_PER_ELEMENT;
    const firstNaN = indexOfNaN(floats, Math.max(0, (searchedEnd - start) / cellSize));
    searchedEnd = Math.max(searchedEnd, start + floats.byteLength);
    if (firstNaN < 0) continue;
    if (bytes === original) bytes = original.slice();
    for (let index = firstNaN; index < floats.length; index++) {
      if (floats[index] !== floats[index]) bytes.set(STORED_NAN[cellSize], start + index * cellSize);
    }
  }
  return bytes;
}

const isFloatKind = (kind: string): boolean => kind.startsWith("Float");

/**
 * The float arrays that no other kind of view overlaps, by their offsets. Under another view, the bits of a NaN may be
 * an integer's and must stay.
 */
function floatOnlyViews(group: readonly Binary[]): Float64Array[] {
  if (group.length === 1) return isFloatKind(binaryKindOf(group[0])) ? (group as Float64Array[]) : [];
  const views = group.map((binary) => {
    const start = offsetOf(binary);
    return { binary, kind: binaryKindOf(binary), start, end: start + byteLengthOf(binary), isAlone: false };
  });
  views.sort((a, b) => a.start - b.start || a.end - b.end);
  for (const kind of BINARY_KINDS.filter(isFloatKind)) {
    // One pass finds overlaps with the views that start earlier, and one with those that start later.
    let otherEnd = 0;
    for (const view of views) {
      if (view.kind === kind) view.isAlone = otherEnd <= view.start;
      else otherEnd = Math.max(otherEnd, view.end);
    }
    let otherStart = Infinity;
    for (const view of [...views].reverse()) {
      if (view.kind === kind) view.isAlone &&= otherStart >= view.end;
      else otherStart = view.start;
    }
  }
  return views.filter(({ isAlone }) => isAlone).map(({ binary }) => binary as Float64Array);
}

function indexOfNaN(floats: Float64Array, from: number): number {
  for (let start = from; start < floats.length; start += FLOATS_PER_SUM) {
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
