import { BitReader } from "../../bits/index.ts";
import type { MathCalls } from "../../simulation/ambient/handler.ts";
import { LiveAmbient } from "../../simulation/ambient/live.ts";
import { ReplayedAmbient } from "../../simulation/ambient/replayed.ts";
import type { Machine } from "../../simulation/machine.ts";
import { isRestorable, type Snapshot } from "../../simulation/snapshot.ts";
import { readReads, ReadsEncoder } from "../format/ambient-section.ts";
import { ROLLBACK_TICKS } from "../format/limits.ts";
import type { TickRecord } from "../tick-record.ts";
import { dropAfter } from "./pending.ts";
import { SnapshotWindow } from "./snapshot-window.ts";

const DENSE_BYTES = 24 * 1024 * 1024;
/** However large they are, since most rollbacks are this short. */
const FEWEST_DENSE = 16;
const SPARSE_INTERVAL = 64;

/** What it takes to step a tick again. */
interface KeptTick extends Pick<TickRecord, "tick" | "input" | "hash"> {
  math: MathCalls[] | undefined;
  /** Encoded, which takes a small part of the memory. */
  reads: Uint8Array | undefined;
}

/**
 * What a rollback needs. Until a game shows that it uses rollback, only keyframes and inputs are kept, and the
 * first rollback re-simulates. From then on each tick has a snapshot, as far back as the memory budget goes. A
 * rollback beyond those re-simulates from the sparse snapshots.
 */
export class RollbackHistory {
  private readonly dense = new SnapshotWindow();
  private readonly sparse = new SnapshotWindow();
  private readonly ticks: KeptTick[] = [];
  /** The last snapshot that cannot be restored. */
  private unrestorable: Snapshot | undefined;

  get oldestTick(): number {
    return this.sparse.tickAt(0);
  }

  /** A tick with an outside write must be restorable, since re-simulating it would lose the write. */
  add(record: TickRecord, restorable: Snapshot | undefined, usesRollback: boolean): void {
    const { dense, sparse } = this;
    const { tick, input, hash, ambient, write } = record;
    const reads = ambient?.reads.length ? new ReadsEncoder().encode(ambient.reads) : undefined;
    this.ticks.push({ tick, input, hash, math: ambient?.math, reads });
    if (restorable) {
      if (!isRestorable(restorable)) this.unrestorable = restorable;
      if (usesRollback) dense.add(restorable);
      if (!usesRollback || write || sparse.length === 0 || tick % SPARSE_INTERVAL === 0)
        sparse.add(restorable);
      this.forgetBefore(tick - ROLLBACK_TICKS);
    }
    // A delta at each keyframe alone would make that tick stand out.
    if (!usesRollback && !write) return;
    dense.compact();
    sparse.compact();
    while (dense.byteLength > DENSE_BYTES && dense.length > FEWEST_DENSE) dense.dropOldest();
  }

  /** That snapshot, if a rollback to this tick would start from it or from before it. */
  unrestorableAt(tick: number): Snapshot | undefined {
    const baseTick = this.dense.tickAtOrBefore(tick) ?? this.sparse.tickAtOrBefore(tick) ?? tick;
    return this.unrestorable && baseTick <= this.unrestorable.tick ? this.unrestorable : undefined;
  }

  forgetBefore(tick: number): void {
    while (this.dense.tickAt(0) < tick) this.dense.dropOldest();
    while (this.sparse.tickAt(1) <= tick) this.sparse.dropOldest();
    this.ticks.splice(0, this.oldestTick - this.ticks[0].tick);
  }

  /** Puts the machine back, and says whether its state is again the one that the tick had. */
  rewind(machine: Machine, tick: number): { isExact: boolean } {
    const { scope } = machine;
    const sparse = this.sparse.rewind(tick)!;
    const nearest = this.dense.rewind(tick) ?? sparse;
    dropAfter(this.ticks, tick);
    machine.restore(nearest, new LiveAmbient(scope, nearest.tick));
    if (nearest.tick === tick && !machine.simulation.load) return { isExact: true };
    for (const kept of this.ticks.slice(nearest.tick + 1 - this.ticks[0].tick)) {
      const ambient = kept.math && {
        math: kept.math,
        reads: kept.reads ? readReads(new BitReader(kept.reads), 1)[0] : [],
      };
      machine.step(kept.input, new ReplayedAmbient(scope, kept.tick, ambient, () => undefined));
    }
    const { hash } = this.ticks[this.ticks.length - 1];
    return { isExact: hash === undefined || hash === machine.hash() };
  }
}
