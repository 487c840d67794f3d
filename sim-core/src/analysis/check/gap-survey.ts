import { isUnhashed } from "../../replay/unhashed.ts";
import type { Machine } from "../../simulation/machine.ts";
import { decodeInert, isRestorable, type Snapshot } from "../../simulation/snapshot.ts";
import { isPartial } from "../../state/codec/format.ts";
import { findGaps, type Gap } from "../../state/gaps.ts";

/** Gathers, over a live run, what the hash does not cover and what keeps a state from being restored. */
export class GapSurvey {
  /** The states that can be restored, ascending. */
  readonly snapshots: Snapshot[] = [];
  obstacles: Gap[] = [];
  /** Of the first state that cannot be restored. */
  obstacleTick: number | undefined;
  private readonly machine: Machine;
  private readonly ofShown = new Map<string, Gap>();
  private readonly ofSaved = new Map<string, Gap>();
  private gapKindCount = 0;

  constructor(machine: Machine) {
    this.machine = machine;
  }

  get unhashed(): Gap[] {
    return [...this.ofShown.values()].filter(isUnhashed);
  }

  /** Searches the current state if it is wanted as a snapshot, or if its hash has met a new kind of gap. */
  look(isWanted: boolean): void {
    const { machine } = this;
    const { snapshots, inspect } = machine.simulation;
    if (!isWanted && this.gapKindCount === machine.codec.gapKindCount) return;
    // With `inspect`, the checks for side effects must know each tick at which `save` was called.
    const isForRestoring = snapshots !== false && (isWanted || !inspect);
    const snapshot = machine.capture(isForRestoring);
    this.gapKindCount = machine.codec.gapKindCount;
    if (isPartial(snapshot.shown)) findGaps(decodeInert(snapshot.shown), this.ofShown);
    if (!isForRestoring) return;
    if (!isRestorable(snapshot)) {
      this.obstacleTick ??= snapshot.tick;
      this.obstacles = machine.findObstacles(this.ofSaved);
    } else if (isWanted) this.snapshots.push(snapshot);
  }
}
