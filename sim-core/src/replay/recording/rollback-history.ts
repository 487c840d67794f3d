import { LiveAmbient } from "../../simulation/ambient/live.ts";
import { ReplayedAmbient } from "../../simulation/ambient/replayed.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import { ROLLBACK_TICKS } from "../format/limits.ts";
import type { TickRecord } from "../tick-record.ts";
import { dropAfter } from "./pending.ts";

/**
 * What a rollback needs. Until a game shows that it uses rollback, only keyframes and inputs are kept, and
 * the first rollback re-simulates; from then on each tick has a snapshot.
 */
export class RollbackHistory {
  private readonly snapshots: Snapshot[] = [];
  private readonly records: TickRecord[] = [];

  get oldestTick(): number {
    return this.snapshots[0].tick;
  }

  /** A tick with an outside write must be restorable, so that the write's two states need not be held. */
  add(record: TickRecord, restorable: Snapshot | undefined): void {
    this.records.push(record.write ? { ...record, write: undefined } : record);
    if (!restorable) return;
    this.snapshots.push(restorable);
    this.forgetBefore(record.tick - ROLLBACK_TICKS);
  }

  forgetBefore(tick: number): void {
    while (this.snapshots.length > 1 && this.snapshots[1].tick <= tick) this.snapshots.shift();
    this.records.splice(0, this.oldestTick - this.records[0].tick);
  }

  /** Puts the machine back, and says whether its state is again the one that the tick had. */
  rewind(machine: Machine, tick: number): { isExact: boolean } {
    dropAfter(this.snapshots, tick);
    dropAfter(this.records, tick);
    const nearest = this.snapshots[this.snapshots.length - 1];
    machine.restore(nearest, new LiveAmbient(machine.scope, nearest.tick));
    if (nearest.tick === tick && !machine.simulation.load) return { isExact: true };
    for (const record of this.records.slice(nearest.tick + 1 - this.records[0].tick)) {
      machine.step(
        record.input,
        new ReplayedAmbient(machine.scope, record.tick, record.ambient, () => undefined),
      );
    }
    const { hash } = this.records[this.records.length - 1];
    return { isExact: hash === undefined || hash === machine.hash() };
  }
}
