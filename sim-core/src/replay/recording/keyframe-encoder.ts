import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { type Chunk, ChunkType } from "../format/chunk.ts";
import { makePatch } from "../format/keyframe-patch.ts";
import { MAX_PATCHED_VALUE_BYTES } from "../format/limits.ts";
import { type Sections, toRelativeNumbers } from "../format/relative-numbers.ts";
import { concatBytes, type Sliced } from "../format/sliced.ts";
import { chainChunk, encodeReference, encodeSnapshot } from "../format/snapshot-chunk.ts";
import type { KeyframeSchedule } from "./keyframe-schedule.ts";

/** A smaller keyframe costs little, and is better off standing alone. */
const SMALLEST_PATCHED_BYTES = 16 * 1024;
/** A patch that is a larger share of its state saves too little. */
const LARGEST_PATCH_SHARE = 3 / 4;
/** Bounds what one damaged keyframe takes with it. */
const MOST_PATCHES = 256;
/** However small its patch, a keyframe copies the whole state in one tick. The schedule counts that as stored bytes. */
const STORED_BYTES_PER_COPIED = 1 / 64;

interface WholeKeyframe {
  snapshot: Snapshot;
  /** Of its shown and its saved part, once a patch has needed them. */
  sections: (Sections | undefined)[];
  /** Both count the keyframe itself and the patches on it. */
  count: number;
  storedBytes: number;
}

/**
 * Stores each keyframe whole, or as a patch on the last whole one, so that a seek reads two chunks at most. Patches
 * grow as the run moves on. Once one is larger than the average so far, whole keyframe included, it pays to start anew.
 */
export class KeyframeEncoder {
  private readonly schedule: KeyframeSchedule;
  private base: WholeKeyframe | undefined;

  constructor(schedule: KeyframeSchedule) {
    this.schedule = schedule;
  }

  /** Keyframes must come in the order in which the file gets them. */
  *chunkOf(keyframe: Snapshot): Sliced<Chunk> {
    const { base } = this;
    const { tick } = keyframe;
    const byteLength = snapshotByteLength(keyframe);
    const isLarge = byteLength >= SMALLEST_PATCHED_BYTES;
    const patched = base && isLarge ? yield* this.patched(keyframe, base) : undefined;
    const chain = patched
      ? [encodeReference(base!.snapshot), ...encodeSnapshot(patched)]
      : encodeSnapshot(keyframe);
    const chunk = yield* chainChunk(ChunkType.keyframe, tick, tick, chain);
    const storedBytes = chunk.bytes.length;
    if (base && patched) {
      const isWorthIt = storedBytes * base.count < base.storedBytes && base.count < MOST_PATCHES;
      this.base = isWorthIt
        ? { ...base, count: base.count + 1, storedBytes: base.storedBytes + storedBytes }
        : undefined;
    } else this.base = isLarge ? { snapshot: keyframe, sections: [], count: 1, storedBytes } : undefined;
    this.schedule.noteKeyframe(Math.max(storedBytes, patched ? byteLength * STORED_BYTES_PER_COPIED : 0));
    return { ...chunk, isPatch: patched !== undefined };
  }

  rewind(tick: number): void {
    if (this.base && this.base.snapshot.tick > tick) this.base = undefined;
  }

  /** The keyframe with patches in place of its parts, if those are much smaller. */
  private *patched(keyframe: Snapshot, { snapshot, sections }: WholeKeyframe): Sliced<Snapshot | undefined> {
    const patched = { ...keyframe };
    for (const [index, part] of (["shown", "saved"] as const).entries()) {
      if (!keyframe[part]) continue;
      const base = (sections[index] ??= yield* toRelativeNumbers(snapshot[part] ?? new Uint8Array()));
      const target = base && (yield* toRelativeNumbers(keyframe[part]));
      if (!base || !target || target[0].length > MAX_PATCHED_VALUE_BYTES) return undefined;
      patched[part] = concatBytes(yield* makePatch(base, target));
    }
    const isSmall = snapshotByteLength(patched) <= snapshotByteLength(keyframe) * LARGEST_PATCH_SHARE;
    return isSmall ? patched : undefined;
  }
}
