// Where a re-simulation may start. A restore is only as good as the game's snapshots: state in a module variable,
// or a `load` that loses a field, makes a restored run diverge. So there are several strategies, from the
// cheapest to the surest, and the recorded hashes decide which one a game needs.
import { isRestorable, type Snapshot } from "../../simulation/snapshot.ts";
import type { Replay } from "../reading/replay.ts";
import { type Checkpoint, Checkpoints } from "./checkpoints.ts";
import { type Script, scriptOf } from "./script.ts";
import type { SnapshotCache } from "./snapshot-cache.ts";

const STRATEGIES = [
  // The nearest state, restored into the module instance that is running.
  "in-place",
  // The nearest state, in a fresh module instance, like all below.
  "fresh-instance",
  // No snapshot is restored. Checkpoints of the heap, taken on the way, give the way back.
  "from-start",
  // As a run under rollback does, which the file does not note tick by tick.
  "saving-each-tick",
] as const;

export type Strategy = (typeof STRATEGIES)[number];

export interface RestorePoint {
  strategy: Strategy;
  script: Script;
  /** Undefined for the replay's own beginning. */
  snapshot: Snapshot | undefined;
  /** Saves simulating from the beginning. */
  checkpoint?: Checkpoint;
}

export class RestorePoints {
  readonly script: Script;
  /** The cheapest strategy that has not failed. */
  strategy: Strategy;
  readonly checkpoints: Checkpoints;
  /** Checkpoints cost a rewrite and a slower run, so none are taken until this is set. */
  expectsToGoBack = false;
  /** Whether the rewritten code is wanted even at the first tick. */
  needsHeap = false;
  private hasGivenUpCheckpoints = false;
  private readonly replay: Replay;
  private readonly cache: SnapshotCache;

  constructor(replay: Replay, cache: SnapshotCache, budgetBytes: number | undefined) {
    this.checkpoints = new Checkpoints(budgetBytes);
    this.replay = replay;
    this.cache = cache;
    this.script = scriptOf(replay);
    this.strategy = replay.header.snapshots ? "in-place" : "from-start";
  }

  get usesCheckpoints(): boolean {
    return this.expectsToGoBack && !this.hasGivenUpCheckpoints && !restoresAnyState(this.strategy);
  }

  giveUpCheckpoints(): void {
    this.hasGivenUpCheckpoints = true;
    this.checkpoints.reset();
  }

  /** The nearest point that leads to `tick`. It is the beginning where no state lies after `afterTick`. */
  async nearest(tick: number, afterTick = -1, strategy = this.strategy): Promise<RestorePoint> {
    const script = strategy === "saving-each-tick" ? { ...this.script, wasSavedAt: () => true } : this.script;
    if (restoresAnyState(strategy)) {
      const snapshot = await this.latestState(afterTick, tick);
      if (!snapshot || isRestorable(snapshot)) return { strategy, script, snapshot };
      strategy = this.giveUpSnapshots();
    }
    return { strategy, script, snapshot: undefined, checkpoint: this.checkpoints.latest(afterTick, tick) };
  }

  /** For a state that cannot be restored, which may first come in mid-run. */
  giveUpSnapshots(): Strategy {
    if (!restoresAnyState(this.strategy)) return "from-start";
    // These were kept to be restored, so they have no drawings.
    this.cache.clear();
    return (this.strategy = "from-start");
  }

  /**
   * The points to try in turn, each in a fresh module instance. After an attempt that failed, they begin with its
   * very snapshot, so that the instance is all that has changed.
   */
  async *fallbacks(tick: number, failed?: RestorePoint): AsyncGenerator<RestorePoint> {
    const wasFresh = failed?.strategy !== "in-place" && failed?.snapshot?.tick !== this.replay.firstTick;
    let triedTick = wasFresh ? failed?.snapshot?.tick : undefined;
    for (const strategy of STRATEGIES.slice(Math.max(1, STRATEGIES.indexOf(this.strategy)))) {
      const point = { ...(await this.nearest(tick, -1, strategy)), checkpoint: undefined };
      if (point.strategy === "fresh-instance" && failed?.snapshot) point.snapshot = failed.snapshot;
      // `init` leaves module variables as the recorded run had them, which a restore of its state may not.
      if (point.snapshot?.tick === this.replay.firstTick) point.snapshot = undefined;
      const startTick = point.snapshot?.tick ?? -1;
      if (strategy === "saving-each-tick" ? await this.mayHaveSavedEachTick() : startTick !== triedTick)
        yield point;
      triedTick = startTick;
    }
  }

  async isRestorable(recorded: Snapshot): Promise<boolean> {
    return isRestorable(recorded) && (recorded.saved !== undefined || !(await this.hasSavedPart()));
  }

  /** Whether restoring takes more than what is shown, which is all that the states between keyframes hold. */
  private async hasSavedPart(keyframeTick = this.replay.firstTick): Promise<boolean> {
    return (await this.replay.recordedState(keyframeTick))?.saved !== undefined;
  }

  private async mayHaveSavedEachTick(): Promise<boolean> {
    return "confirm" in this.replay.sizeByChunkType() && this.hasSavedPart();
  }

  private async latestState(afterTick: number, tick: number): Promise<Snapshot | undefined> {
    const { replay } = this;
    const keyframeTick = replay.keyframeTickAtOrBefore(tick);
    const cached = this.cache.latest(Math.max(afterTick + 1, keyframeTick ?? 0), tick)?.snapshot;
    const recordedTick = replay.recordedTickAtOrBefore(tick) ?? -1;
    const isNearer = recordedTick > Math.max(afterTick, keyframeTick ?? -1, cached?.tick ?? -1);
    if (isNearer && !(await this.hasSavedPart(keyframeTick))) return replay.recordedState(recordedTick);
    return (
      cached ??
      (keyframeTick !== undefined && keyframeTick > afterTick
        ? replay.recordedState(keyframeTick)
        : undefined)
    );
  }
}

/** Under the other strategies, a cached state can be shown but not restored. */
export function restoresAnyState(strategy: Strategy): boolean {
  return strategy === "in-place" || strategy === "fresh-instance";
}
