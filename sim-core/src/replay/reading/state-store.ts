import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { ChunkType } from "../format/chunk.ts";
import { applyPatch } from "../format/keyframe-patch.ts";
import { checkLimit, damaged, MAX_CHAIN_BYTES, MAX_REBUILT_CHUNKS } from "../format/limits.ts";
import { type Sections, toRelativeNumbers } from "../format/relative-numbers.ts";
import { runWhole } from "../format/sliced.ts";
import {
  baseAfter,
  type Chain,
  checkRebuiltBytes,
  type DeltaBase,
  readChain,
  rebuild,
} from "../format/snapshot-chunk.ts";
import type { TickRange } from "../tick-record.ts";
import type { ChunkFile } from "./chunk-file.ts";
import type { LiveEntry } from "./contents.ts";
import { RecentCache } from "./recent-cache.ts";

/** Enough kept states for two seconds of stepping back. A player holds the keyframes that it needs itself. */
const CACHED_STATES = 128;
const CACHED_KEYFRAMES = 2;
// A keyframe comes first: where there is `inspect`, it alone can be restored.
const STATE_CHUNKS = [ChunkType.keyframe, ChunkType.states];

interface Rebuilt {
  snapshot: Snapshot;
  base: DeltaBase;
}

/** The links of one chunk that lead to a state: from `start` up to the one of `tick`. */
interface Leg {
  entry: LiveEntry;
  start: number;
  tick: number;
}

/** A whole keyframe, in the form that patches apply to. */
interface PatchBase {
  hash: number;
  shown: Sections;
  saved: Sections;
}

function sectionsOf(part: Uint8Array): Sections {
  const sections = runWhole(toRelativeNumbers(part));
  if (!sections) throw damaged("another keyframe is a patch on it, but it is too large for that");
  return sections;
}

function checkReference({ reference }: Chain, state: Pick<Snapshot, "hash"> | undefined): void {
  if (reference && reference.hash !== state?.hash)
    throw damaged("it builds on a state that the file does not hold");
}

/**
 * Reads the states that a file holds: its keyframes, and those that `states` kept. To reach one, it follows the
 * chains back to a state that is cached or stored whole, and applies the deltas from there.
 */
export class StateStore {
  private readonly file: ChunkFile;
  private readonly range: TickRange;
  private readonly keyframes = new RecentCache<LiveEntry, Snapshot>(CACHED_KEYFRAMES);
  private readonly patchBases = new RecentCache<LiveEntry, PatchBase>(1);
  private readonly chains = new RecentCache<LiveEntry, Chain>(CACHED_STATES);
  /** The states of states chunks, by tick. */
  private readonly rebuilt = new RecentCache<number, Rebuilt>(CACHED_STATES);

  constructor(file: ChunkFile, range: TickRange) {
    this.file = file;
    this.range = range;
  }

  async at(tick: number): Promise<Snapshot | undefined> {
    const { legs, from } = await this.pathTo(tick);
    let current = from;
    let rebuiltBytes = 0;
    for (const { entry, start, tick: endTick } of legs) {
      const chain = await this.chainOf(entry);
      this.file.decode(entry, () => {
        if (start === 0) checkReference(chain, current?.snapshot);
        let base = start === 0 ? current?.snapshot : current?.base;
        for (const link of chain.links.slice(start, endTick - entry.firstTick + 1)) {
          rebuiltBytes = checkRebuiltBytes(rebuiltBytes + link.byteLength);
          const snapshot = rebuild(link, base);
          base = baseAfter(snapshot, base);
          const weighed = {
            value: { snapshot, base },
            byteLength: snapshotByteLength({ ...snapshot, ...base }),
          };
          current = this.rebuilt.set(link.tick, weighed);
        }
      });
    }
    return current?.snapshot;
  }

  /** After a rewind. The other caches go by chunk, and a chunk that was taken back is not asked for again. */
  dropAfter(tick: number): void {
    this.rebuilt.dropWhere((cachedTick) => cachedTick > tick);
  }

  /** All the snapshots of a writes chunk. */
  async allOf(entry: LiveEntry): Promise<Snapshot[]> {
    const chain = await this.file.read(entry, readChain);
    const byteLength = chain.links.reduce((sum, link) => sum + link.byteLength, 0);
    checkLimit("The size of the states in a chunk", byteLength, MAX_CHAIN_BYTES);
    const referenced = chain.reference && (await this.at(chain.reference.tick));
    return this.file.decode(entry, () => {
      checkReference(chain, referenced);
      if (chain.links.length % 2 !== 0) throw damaged("it holds half of a write");
      let base: DeltaBase | undefined = referenced;
      return chain.links.map((link) => {
        const snapshot = rebuild(link, base);
        base = baseAfter(snapshot, base);
        return snapshot;
      });
    });
  }

  tickAtOrBefore(tick: number, types: readonly number[] = STATE_CHUNKS): number | undefined {
    const latest = Math.min(tick, this.range.lastTick);
    const found = types.map((type) =>
      Math.min(latest, this.file.contents.atOrBefore(type, latest)?.lastTick ?? -1),
    );
    return this.ifInRange(Math.max(...found));
  }

  tickAfter(tick: number): number | undefined {
    const next = Math.max(tick + 1, this.range.firstTick);
    if (this.tickAtOrBefore(next) === next) return next;
    return this.ifInRange(
      Math.min(...STATE_CHUNKS.map((type) => this.file.contents.after(type, next)?.firstTick ?? Infinity)),
    );
  }

  private ifInRange(tick: number): number | undefined {
    return tick >= this.range.firstTick && tick <= this.range.lastTick ? tick : undefined;
  }

  /** The legs come in the order in which to apply them. */
  private async pathTo(targetTick: number): Promise<{ legs: Leg[]; from?: Rebuilt }> {
    const legs: Leg[] = [];
    for (let next: number | undefined = targetTick; next !== undefined;) {
      const tick: number = next;
      // A chunk builds only on chunks before it, so there are no circles.
      const endOffset = legs[0]?.entry.byteOffset ?? Infinity;
      const entry = STATE_CHUNKS.flatMap((type) => this.file.contents.overlapping(type, tick, tick)).find(
        ({ byteOffset }) => byteOffset < endOffset,
      );
      if (!entry) break;
      if (entry.type === ChunkType.keyframe) {
        const snapshot = await this.keyframeOf(entry);
        return { legs, from: { snapshot, base: snapshot } };
      }
      for (let cachedTick = tick; cachedTick >= entry.firstTick; cachedTick--) {
        const from = this.rebuilt.peek(cachedTick);
        if (!from) continue;
        if (cachedTick < tick) legs.unshift({ entry, start: cachedTick - entry.firstTick + 1, tick });
        return { legs, from };
      }
      const chunkCount = legs.unshift({ entry, start: 0, tick });
      checkLimit("The count of chunks that build on each other", chunkCount, MAX_REBUILT_CHUNKS);
      next = (await this.chainOf(entry)).reference?.tick;
    }
    return { legs };
  }

  private keyframeOf(entry: LiveEntry): Promise<Snapshot> {
    return this.keyframes.get(entry, async () => {
      const chain = await this.readChainOf(entry);
      const base = chain.reference && (await this.patchBaseAt(chain.reference.tick));
      return this.file.decode(entry, () => {
        checkReference(chain, base);
        const snapshot = rebuild(chain.links[0], undefined);
        if (base) snapshot.shown = applyPatch(base.shown, snapshot.shown);
        if (base && snapshot.saved) snapshot.saved = applyPatch(base.saved, snapshot.saved);
        return { value: snapshot, byteLength: snapshotByteLength(snapshot) };
      });
    });
  }

  private async patchBaseAt(tick: number): Promise<PatchBase | undefined> {
    const [entry] = this.file.contents.overlapping(ChunkType.keyframe, tick, tick);
    if (!entry) return undefined;
    return this.patchBases.get(entry, async () => {
      const { reference, links } = await this.readChainOf(entry);
      return this.file.decode(entry, () => {
        if (reference) throw damaged("another keyframe is a patch on it, but it is a patch itself");
        const { hash, shown, saved = new Uint8Array() } = rebuild(links[0], undefined);
        const value = { hash, shown: sectionsOf(shown), saved: sectionsOf(saved) };
        return { value, byteLength: shown.length + saved.length };
      });
    });
  }

  private chainOf(entry: LiveEntry): Promise<Chain> {
    return this.chains.get(entry, async () => {
      const chain = await this.readChainOf(entry);
      return { value: chain, byteLength: chain.byteLength };
    });
  }

  private readChainOf(entry: LiveEntry): Promise<Chain> {
    return this.file.read(entry, (payload) => {
      const chain = readChain(payload);
      const { links } = chain;
      const fits =
        links.length === entry.tickCount &&
        (entry.type !== ChunkType.keyframe || links.length === 1) &&
        links.every(({ tick }, at) => tick === entry.firstTick + at);
      if (!fits) throw damaged("its states do not match its range of ticks");
      return chain;
    });
  }
}
