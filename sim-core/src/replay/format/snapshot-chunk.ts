import { BitReader, type BitWriter } from "../../bits/index.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import { readDelta, skipDelta, writeDelta } from "./byte-delta.ts";
import { bytesOf, type Chunk, chunkOfParts } from "./chunk.ts";
import { checkLimit, damaged, MAX_CHUNK_BYTES, MAX_REBUILT_BYTES, MAX_TICKS_PER_CHUNK } from "./limits.ts";
import { pack, readPacked } from "./packed.ts";
import type { Sliced } from "./sliced.ts";

// Keyframes, kept states and outside writes are snapshots in a chain, each a delta from the one before. A chain
// starts from nothing, or from a reference to a state that another chunk holds. A keyframe with a reference holds
// patches where others hold states.

/** What the next snapshot's two deltas build on. */
export type DeltaBase = Pick<Snapshot, "shown" | "saved">;

export function baseAfter(snapshot: Snapshot, base: DeltaBase | undefined): DeltaBase {
  return { shown: snapshot.shown, saved: snapshot.saved ?? base?.saved };
}

/** With no base it does not copy the target, which may be large. */
function encodeDelta(base: Uint8Array | undefined, target: Uint8Array): Uint8Array[] {
  checkLimit("The size of a state or file in a replay", target.length, MAX_CHUNK_BYTES);
  if (base || target.length === 0) return [bytesOf((writer) => writeDelta(writer, base ?? target, target))];
  const size = bytesOf((writer) => writer.writeVarint(target.length));
  return [size, size, target];
}

function writeFacts(
  writer: BitWriter,
  { tick, hash }: Pick<Snapshot, "tick" | "hash">,
  random: bigint,
): void {
  writer.writeVarint(tick);
  writer.writeU32(hash);
  writer.writeU64(random);
}

export function encodeSnapshot(snapshot: Snapshot, base?: DeltaBase): Uint8Array[] {
  const { random, shown, saved } = snapshot;
  return [
    bytesOf((writer) => writeFacts(writer, snapshot, random)),
    ...encodeDelta(base?.shown, shown),
    Uint8Array.of(saved ? 1 : 0),
    ...(saved ? encodeDelta(base?.saved, saved) : []),
  ];
}

/** No generator has the state zero, so that marks a reference. */
export function encodeReference(state: Pick<Snapshot, "tick" | "hash">): Uint8Array {
  return bytesOf((writer) => writeFacts(writer, state, 0n));
}

export function* chainChunk(
  type: number,
  firstTick: number,
  lastTick: number,
  chain: readonly Uint8Array[],
): Sliced<Chunk> {
  return yield* chunkOfParts(type, firstTick, lastTick - firstTick + 1, yield* pack(chain));
}

/** A snapshot whose `shown` and `saved` are still deltas. */
export interface Link extends Snapshot {
  /** Of both parts, once they are rebuilt. */
  byteLength: number;
}

export interface Chain {
  reference: Pick<Snapshot, "tick" | "hash"> | undefined;
  links: Link[];
  /** What it holds in memory. */
  byteLength: number;
}

export function checkRebuiltBytes(byteLength: number): number {
  return checkLimit("The size of the states that build on each other", byteLength, MAX_REBUILT_BYTES);
}

/** Rebuilds no state, since a second of large ones would not fit in memory. */
export function readChain(payload: BitReader): Chain {
  const bytes = readPacked(payload);
  const section = new BitReader(bytes);
  const chain: Chain = { reference: undefined, links: [], byteLength: bytes.length };
  let totalBytes = 0;

  function takeDelta(): Uint8Array {
    const start = section.byteOffset;
    const byteLength = checkLimit("The size of a state", section.readVarint(), MAX_CHUNK_BYTES);
    totalBytes = checkRebuiltBytes(totalBytes + byteLength);
    skipDelta(section, byteLength);
    return bytes.subarray(start, section.byteOffset);
  }

  while (section.remainingBytes > 0) {
    checkLimit("The count of states in a chunk", chain.links.length + 1, 2 * MAX_TICKS_PER_CHUNK);
    const isFirst = section.byteOffset === 0;
    const [tick, hash, random] = [section.readVarint(), section.readU32(), section.readU64()];
    if (random === 0n) {
      if (!isFirst) throw damaged("it holds a generator state of zero");
      chain.reference = { tick, hash };
      continue;
    }
    const bytesBefore = totalBytes;
    const shown = takeDelta();
    const saved = section.readU8() === 0 ? undefined : takeDelta();
    chain.links.push({ tick, hash, random, shown, saved, byteLength: totalBytes - bytesBefore });
  }
  return chain;
}

export function rebuild({ tick, hash, random, shown, saved }: Link, base: DeltaBase | undefined): Snapshot {
  const apply = (delta: Uint8Array, to: Uint8Array = new Uint8Array()): Uint8Array =>
    readDelta(new BitReader(delta), to);
  const snapshot: Snapshot = { tick, hash, random, shown: apply(shown, base?.shown) };
  if (saved) snapshot.saved = apply(saved, base?.saved);
  return snapshot;
}
