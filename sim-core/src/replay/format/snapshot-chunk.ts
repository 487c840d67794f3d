import type { BitReader } from "../../bits/index.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import { readDelta, writeDelta } from "./byte-delta.ts";
import { buildChunk, type Chunk } from "./chunk.ts";
import { checkLimit, damaged, MAX_CHAIN_BYTES, MAX_CHUNK_BYTES, MAX_TICKS_PER_CHUNK } from "./limits.ts";
import { readSection, writeSection } from "./packed.ts";

/** Keyframes, kept states and outside writes: snapshots in a chain, each a delta from the one before. */
export function snapshotChunk(
  type: number,
  firstTick: number,
  lastTick: number,
  snapshots: readonly Snapshot[],
): Chunk {
  return buildChunk(type, firstTick, lastTick - firstTick + 1, (writer) =>
    writeSection(writer, (section) => {
      let shownBase: Uint8Array = new Uint8Array();
      let savedBase = shownBase;
      for (const { tick, hash, random, shown, saved } of snapshots) {
        section.writeVarint(tick);
        section.writeU32(hash);
        section.writeU64(random);
        writeDelta(section, shownBase, shown);
        section.writeU8(saved ? 1 : 0);
        if (saved) writeDelta(section, savedBase, saved);
        shownBase = shown;
        savedBase = saved ?? savedBase;
      }
    }),
  );
}

export function readSnapshots(payload: BitReader): Snapshot[] {
  const section = readSection(payload);
  const snapshots: Snapshot[] = [];
  let shownBase: Uint8Array = new Uint8Array();
  let savedBase = shownBase;
  let totalBytes = 0;
  const claim = (byteLength: number): void => {
    totalBytes += checkLimit("The size of a state", byteLength, MAX_CHUNK_BYTES);
    checkLimit("The size of the states in a chunk", totalBytes, MAX_CHAIN_BYTES);
  };
  while (section.remainingBytes > 0) {
    checkLimit("The count of states in a chunk", snapshots.length + 1, 2 * MAX_TICKS_PER_CHUNK);
    const [tick, hash, random] = [section.readVarint(), section.readU32(), section.readU64()];
    if (random === 0n) throw damaged("it holds a generator state of zero");
    const snapshot: Snapshot = {
      tick,
      hash,
      random,
      shown: (shownBase = readDelta(section, shownBase, claim)),
    };
    if (section.readU8() !== 0) snapshot.saved = savedBase = readDelta(section, savedBase, claim);
    snapshots.push(snapshot);
  }
  return snapshots;
}
