// A patch gives a keyframe from a whole one that may be minutes older, in which the same data lies elsewhere. It goes
// page by page, so that the work can pause, and each page is a delta from the place in the base that fits it. That is
// usually where the last page left off. Where it is not, a table of the base's blocks finds the place. Its blocks are
// far longer than a delta's, since short runs of a tile map occur all over it.
import { BitReader, BitWriter } from "../../bits/index.ts";
import { BLOCK_BYTES, hashBlock, readDelta, viewOf, writeDelta } from "./byte-delta.ts";
import { checkLimit, damaged, MAX_CHUNK_BYTES, MAX_PATCHED_VALUE_BYTES } from "./limits.ts";
import { fromRelativeNumbers, type Sections } from "./relative-numbers.ts";
import type { Sliced } from "./sliced.ts";

const PAGE_BYTES = 4096;
const LONG_BLOCK_BYTES = 16 * BLOCK_BYTES;
/** A page whose delta is larger may lie elsewhere in the base. */
const GOOD_DELTA_BYTES = PAGE_BYTES / 16;
const SHORTEST_COPY = 12;
/** Comparing or hashing a byte, and searching for its page, relative to deflating it. */
export const COMPARE_COST = 1 / 64;
const SEARCH_COST = 1 / 4;

const windowOf = (base: Uint8Array, from: number): Uint8Array => base.subarray(from, from + 2 * PAGE_BYTES);

function* patchSection(base: Uint8Array, target: Uint8Array): Sliced<Uint8Array> {
  const [baseView, targetView] = [viewOf(base), viewOf(target)];
  const [writer, trial] = [new BitWriter(), new BitWriter()];
  const blocks = new Map<number, number>();
  let shift = 0;
  writer.writeVarint(target.length);
  for (let at = 0; at < target.length; at += PAGE_BYTES) {
    const page = target.subarray(at, at + PAGE_BYTES);
    const deltaFrom = (from: number): Uint8Array => {
      trial.reset();
      writeDelta(trial, windowOf(base, from), page, SHORTEST_COPY);
      return trial.finish();
    };
    let from = at + shift;
    let delta = deltaFrom(from);
    const isSearched = delta.length > GOOD_DELTA_BYTES && page.length >= 2 * LONG_BLOCK_BYTES;
    if (isSearched && blocks.size === 0) {
      for (let block = 0; block + LONG_BLOCK_BYTES <= base.length; block += LONG_BLOCK_BYTES) {
        blocks.set(hashBlock(baseView, block, LONG_BLOCK_BYTES) >> 1, block);
        if (block % PAGE_BYTES === 0) yield PAGE_BYTES * COMPARE_COST;
      }
    }
    for (let offset = 0; isSearched && offset < LONG_BLOCK_BYTES; offset++) {
      const block = blocks.get(hashBlock(targetView, at + offset, LONG_BLOCK_BYTES) >> 1) ?? -1;
      if (block < offset) continue;
      const other = deltaFrom(block - offset);
      if (other.length < delta.length) [from, delta] = [block - offset, other];
      break;
    }
    writer.writeSignedVarint(from - at - shift);
    writer.writeRawBytes(delta);
    shift = from - at;
    yield page.length * (isSearched ? SEARCH_COST : COMPARE_COST);
  }
  return writer.finish();
}

export function* makePatch(base: Sections, target: Sections): Sliced<Uint8Array[]> {
  return [yield* patchSection(base[0], target[0]), yield* patchSection(base[1], target[1])];
}

export function applyPatch(base: Sections, patch: Uint8Array): Uint8Array {
  const reader = new BitReader(patch);
  const sections = base.map((section, index) => {
    const byteLength = checkLimit(
      "The size of a part of a patched state",
      reader.readVarint(),
      index === 0 ? MAX_PATCHED_VALUE_BYTES : MAX_CHUNK_BYTES,
    );
    const target = new Uint8Array(byteLength);
    for (let at = 0, shift = 0; at < byteLength; at += PAGE_BYTES) {
      shift += reader.readSignedVarint();
      const pageBytes = new BitReader(patch.subarray(reader.byteOffset)).readVarint();
      if (at + shift < 0 || pageBytes !== Math.min(PAGE_BYTES, byteLength - at))
        throw damaged("a page of its patch does not fit");
      target.set(readDelta(reader, windowOf(section, at + shift)), at);
    }
    return target;
  });
  const state = fromRelativeNumbers(sections as Sections);
  checkLimit("The size of a state", state.length, MAX_CHUNK_BYTES);
  return state;
}
