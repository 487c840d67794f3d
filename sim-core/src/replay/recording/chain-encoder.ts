import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { type Chunk, ChunkType } from "../format/chunk.ts";
import { MAX_REBUILT_BYTES } from "../format/limits.ts";
import { byteLengthOf, type Sliced } from "../format/sliced.ts";
import {
  baseAfter,
  chainChunk,
  type DeltaBase,
  encodeReference,
  encodeSnapshot,
} from "../format/snapshot-chunk.ts";

/** Of the latest snapshots, this much is held whole, so that a chain can go on after a rollback. */
const HELD_BYTES = 8 * 1024 * 1024;
/** A smaller state starts each chunk whole, which costs little and lets the chunk stand alone. */
const SMALLEST_REFERENCED_BYTES = 1024;
/** The most chunks that a seek reads on its way back to a keyframe, and the most within one second. */
const LONGEST_PATH = 64;

/** A state that deltas can build on. */
export interface Base extends DeltaBase, Pick<Snapshot, "tick" | "hash"> {
  /** The tick of the whole state that it builds on in the end. */
  rootTick: number;
  /** What a reader rebuilds on the way from there. */
  rebuiltBytes: number;
}

interface PendingLink {
  tick: number;
  parts: Uint8Array[];
  /** Both count the links before it too. */
  byteLength: number;
  stateBytes: number;
  /** Set on the first link of a chain. */
  rootTick: number | undefined;
  last: Base | undefined;
}

export function keyframeBase(keyframe: Snapshot): Base | undefined {
  const rebuiltBytes = snapshotByteLength(keyframe);
  return rebuiltBytes < SMALLEST_REFERENCED_BYTES
    ? undefined
    : { ...keyframe, rootTick: keyframe.tick, rebuiltBytes };
}

/** Turns snapshots into deltas as they come, and those into chunks of one type. */
export class ChainEncoder {
  private readonly type: number;
  private links: PendingLink[] = [];

  constructor(type: number) {
    this.type = type;
  }

  /** Of the deltas, before compression. */
  get byteLength(): number {
    return this.links.at(-1)?.byteLength ?? 0;
  }

  get firstByteLength(): number {
    return this.links[0]?.byteLength ?? 0;
  }

  /** Of the states that the deltas stand for. */
  get stateBytes(): number {
    return this.links.at(-1)?.stateBytes ?? 0;
  }

  /** The end of the open chain, if it can go on. */
  get last(): Base | undefined {
    return this.links.at(-1)?.last;
  }

  /** Goes on from `last`. Any other base starts a new chain, with a reference to it. */
  add(tick: number, snapshots: readonly Snapshot[], from: Base | undefined): Base {
    const startsChain = !from || from !== this.last;
    const parts = from && startsChain ? [encodeReference(from)] : [];
    const rootTick = from?.rootTick ?? tick;
    let last = from;
    let { stateBytes } = this;
    for (const snapshot of snapshots) {
      parts.push(...encodeSnapshot(snapshot, last));
      stateBytes += snapshotByteLength(snapshot);
      const rebuiltBytes = (last?.rebuiltBytes ?? 0) + snapshotByteLength(snapshot);
      last = {
        ...baseAfter(snapshot, last),
        tick: snapshot.tick,
        hash: snapshot.hash,
        rootTick,
        rebuiltBytes,
      };
    }
    const byteLength = this.byteLength + byteLengthOf(parts);
    this.links.push({
      tick,
      parts,
      byteLength,
      stateBytes,
      rootTick: startsChain ? rootTick : undefined,
      last,
    });
    for (const link of this.links) {
      if (stateBytes - link.stateBytes < HELD_BYTES) break;
      link.last = undefined;
    }
    return last!;
  }

  dropAfter(tick: number): void {
    while ((this.links.at(-1)?.tick ?? -1) > tick) this.links.pop();
  }

  /** A chunk for each chain so far. */
  take(): Sliced<Chunk>[] {
    const chains: PendingLink[][] = [];
    for (const link of this.links.splice(0)) {
      link.last = undefined;
      if (link.rootTick === undefined) chains[chains.length - 1].push(link);
      else chains.push([link]);
    }
    return chains.map((links) => this.chunkOf(links));
  }

  private *chunkOf(links: readonly PendingLink[]): Sliced<Chunk> {
    const [{ tick, rootTick }] = links;
    const parts = links.flatMap((link) => link.parts);
    return { ...(yield* chainChunk(this.type, tick, links[links.length - 1].tick, parts)), rootTick };
  }
}

/**
 * The states of `states: "all"`, none of which is stored whole. Within a second each builds on the one before.
 * The first of a second, its anchor, builds on the anchor before, so that a seek skips the ticks between. Once
 * that path would cost a seek more than a whole state, or there is a newer keyframe, an anchor builds on the keyframe.
 */
export class StatesEncoder {
  readonly chain = new ChainEncoder(ChunkType.states);
  private readonly anchorInterval: number;
  private previous: Base | undefined;
  private anchor: Base | undefined;
  private anchorCount = 0;
  /** What the deltas since the last anchor on a keyframe add up to. */
  private pathBytes = 0;

  constructor(ticksPerChunk: number) {
    this.anchorInterval = Math.min(ticksPerChunk, LONGEST_PATH);
  }

  add(state: Snapshot, keyframe: Base | undefined): void {
    const { chain, anchor } = this;
    const byteLength = snapshotByteLength(state);
    const isLarge = byteLength >= SMALLEST_REFERENCED_BYTES;
    const fitting = (base: Base | undefined): Base | undefined =>
      base && base.rebuiltBytes + byteLength <= MAX_REBUILT_BYTES ? base : undefined;
    const isAnchorRecent = isLarge && anchor !== undefined && state.tick - anchor.tick < this.anchorInterval;
    let from = fitting(chain.last ?? (isAnchorRecent ? this.previous : undefined));
    const isAnchor = !from;
    if (isAnchor) {
      const isPathShort = this.anchorCount++ < LONGEST_PATH && this.pathBytes < byteLength;
      if (isLarge && isPathShort && anchor && anchor.rootTick >= (keyframe?.tick ?? 0))
        from = fitting(anchor);
      if (!from) [from, this.anchorCount, this.pathBytes] = [keyframe, 0, 0];
    }
    const bytesBefore = chain.byteLength;
    this.previous = chain.add(state.tick, [state], from);
    if (from) this.pathBytes += chain.byteLength - bytesBefore;
    if (isAnchor) this.anchor = this.previous;
  }

  dropAfter(tick: number): void {
    this.chain.dropAfter(tick);
    if ((this.previous?.tick ?? -1) > tick) this.previous = this.chain.last;
    if ((this.anchor?.tick ?? -1) > tick) this.anchor = undefined;
  }
}
