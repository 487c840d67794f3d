import { RetickError } from "../../errors.ts";

/** For a chunk as stored, for each part of it decompressed, and so for one state. */
export const MAX_CHUNK_BYTES = 256 * 1024 * 1024;
/** For the states of one writes chunk together, once their deltas are applied. */
export const MAX_CHAIN_BYTES = 2 * MAX_CHUNK_BYTES;
/** For the states that must be rebuilt to reach one recorded state, and for the chunks that hold them. */
export const MAX_REBUILT_BYTES = 16 * MAX_CHUNK_BYTES;
export const MAX_REBUILT_CHUNKS = 1024;
/** For the first section of a patched keyframe, and the values of its base. Both are converted a byte at a time. */
export const MAX_PATCHED_VALUE_BYTES = 64 * 1024 * 1024;
export const MAX_TICKS_PER_CHUNK = 4096;
/** For ambient reads, and for corrections, in one chunk. */
export const MAX_ITEMS_PER_CHUNK = 4 * 1024 * 1024;
export const MAX_MARKS_PER_CHUNK = 1024 * 1024;
export const MAX_CHUNK_COUNT = 4 * 1024 * 1024;
/** How far back a rollback can go. Older ticks are final, whether or not the game confirms them. */
export const ROLLBACK_TICKS = 600;
export const MAX_TICK = 0xffff_ffff;

export function checkLimit(what: string, found: number, limit: number): number {
  if (found <= limit) return found;
  throw new RetickError("limit", `${what} is ${found}, which is past the replay format's limit of ${limit}.`);
}

export function damaged(what: string): RetickError {
  return new RetickError("damaged", what);
}
