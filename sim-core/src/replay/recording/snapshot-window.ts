import { BitReader } from "../../bits/index.ts";
import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";
import { readDelta, writeDelta } from "../format/byte-delta.ts";
import { bytesOf } from "../format/chunk.ts";

/** The newest snapshots stay whole up to this size, so a small state or a short window costs no delta. */
const WHOLE_BYTES = 6 * 1024 * 1024;
/** These deltas are made each tick and never compressed, so speed goes before size. */
const SHORTEST_COPY = 32;

function mapParts(
  snapshot: Snapshot,
  next: Snapshot,
  convert: (part: Uint8Array, base: Uint8Array) => Uint8Array,
): Snapshot {
  const converted = { ...snapshot, shown: convert(snapshot.shown, next.shown) };
  if (snapshot.saved) converted.saved = convert(snapshot.saved, next.saved ?? next.shown);
  return converted;
}

/**
 * Snapshots in the order of their ticks. The newest are whole, and each older one is a delta from the one after
 * it. A short rollback therefore rebuilds little, and the oldest can be dropped for free.
 */
export class SnapshotWindow {
  byteLength = 0;
  private readonly deltas: Snapshot[] = [];
  private readonly whole: Snapshot[] = [];
  private wholeBytes = 0;

  get length(): number {
    return this.deltas.length + this.whole.length;
  }

  /** Infinity if there is none. */
  tickAt(position: number): number {
    return (this.deltas[position] ?? this.whole[position - this.deltas.length])?.tick ?? Infinity;
  }

  tickAtOrBefore(tick: number): number | undefined {
    let position = this.length - 1;
    while (position >= 0 && this.tickAt(position) > tick) position--;
    return position < 0 ? undefined : this.tickAt(position);
  }

  add(snapshot: Snapshot): void {
    this.whole.push(snapshot);
    this.count(snapshot, 1, true);
  }

  /** Turns the oldest whole snapshots into deltas, two at most, if there are too many. */
  compact(): void {
    for (let count = 0; count < 2 && this.whole.length > 1 && this.wholeBytes > WHOLE_BYTES; count++) {
      const oldest = this.whole.shift()!;
      const delta = mapParts(oldest, this.whole[0], (part, base) =>
        bytesOf((writer) => writeDelta(writer, base, part, SHORTEST_COPY)),
      );
      this.count(oldest, -1, true);
      this.count(delta, 1, false);
      this.deltas.push(delta);
    }
  }

  dropOldest(): void {
    const isWhole = this.deltas.length === 0;
    this.count((isWhole ? this.whole : this.deltas).shift()!, -1, isWhole);
  }

  /** Drops the snapshots after this tick, and gives the newest that is left. */
  rewind(tick: number): Snapshot | undefined {
    if (tick < this.tickAt(0)) while (this.length > 0) this.dropOldest();
    while ((this.whole.at(-1)?.tick ?? -1) > tick) {
      const dropped = this.whole.pop()!;
      this.count(dropped, -1, true);
      if (this.whole.length > 0) continue;
      const delta = this.deltas.pop()!;
      this.count(delta, -1, false);
      this.add(mapParts(delta, dropped, (part, base) => readDelta(new BitReader(part), base)));
    }
    return this.whole.at(-1);
  }

  private count(snapshot: Snapshot, sign: 1 | -1, isWhole: boolean): void {
    const change = sign * snapshotByteLength(snapshot);
    this.byteLength += change;
    if (isWhole) this.wholeBytes += change;
  }
}
