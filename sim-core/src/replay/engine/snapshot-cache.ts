import { drawingByteLength } from "../../simulation/drawing.ts";
import type { Drawing } from "../../simulation/scene.ts";
import { type Snapshot, snapshotByteLength } from "../../simulation/snapshot.ts";

export interface CachedState {
  snapshot: Snapshot;
  /** Kept where a state cannot be restored to be drawn again. */
  drawing?: Drawing;
}

const LEAST_BUDGET_BYTES = 16 * 1024 * 1024;
const MOST_BUDGET_BYTES = 96 * 1024 * 1024;
const STATES_WORTH_KEEPING = 96;
const ENTRY_BYTES = 512;
const FILL_AFTER_EVICTION = 0.75;

const weightOf = ({ snapshot, drawing }: CachedState): number =>
  ENTRY_BYTES + snapshotByteLength(snapshot) + (drawing ? drawingByteLength(drawing) : 0);

/** The largest power of two that divides the tick. */
const roundness = (tick: number): number => (tick & -tick) >>> 0 || Infinity;

/** Re-simulated states under a byte budget: dense near the playhead, and sparse far from it. */
export class SnapshotCache {
  /** The weight of the state that was added last. */
  typicalBytes = ENTRY_BYTES;
  private readonly states = new Map<number, CachedState>();
  private usedBytes = 0;

  private readonly chosenBudgetBytes: number | undefined;
  /** Where going back means starting again, a kept state saves far more work. */
  isOnlyWayBack = false;

  constructor(budgetBytes: number | undefined) {
    this.chosenBudgetBytes = budgetBytes;
  }

  get budgetBytes(): number {
    const wanted = this.isOnlyWayBack ? MOST_BUDGET_BYTES : this.typicalBytes * STATES_WORTH_KEEPING;
    return this.chosenBudgetBytes ?? Math.min(MOST_BUDGET_BYTES, Math.max(LEAST_BUDGET_BYTES, wanted));
  }

  get byteLength(): number {
    return this.usedBytes;
  }

  at(tick: number): CachedState | undefined {
    return this.states.get(tick);
  }

  /** The latest state from `earliestTick` to `latestTick`. */
  latest(earliestTick: number, latestTick: number): CachedState | undefined {
    for (let tick = latestTick; tick >= earliestTick; tick--) {
      const state = this.states.get(tick);
      if (state) return state;
    }
    return undefined;
  }

  add(state: CachedState, playheadTick: number): void {
    this.remove(state.snapshot.tick);
    this.states.set(state.snapshot.tick, state);
    this.usedBytes += this.typicalBytes = weightOf(state);
    if (this.usedBytes > this.budgetBytes) this.evict(playheadTick);
  }

  dropAfter(lastTick: number): void {
    for (const tick of this.states.keys()) if (tick > lastTick) this.remove(tick);
  }

  clear(): void {
    this.states.clear();
    this.usedBytes = 0;
  }

  /** Rounder ticks outlast their neighbours, so the gaps grow in step with the distance. */
  private evict(playheadTick: number): void {
    const remoteness = (tick: number): number => Math.abs(tick - playheadTick) / roundness(tick);
    for (const tick of [...this.states.keys()].sort((a, b) => remoteness(b) - remoteness(a))) {
      if (this.usedBytes <= this.budgetBytes * FILL_AFTER_EVICTION) return;
      this.remove(tick);
    }
  }

  private remove(tick: number): void {
    const state = this.states.get(tick);
    if (!state) return;
    this.usedBytes -= weightOf(state);
    this.states.delete(tick);
  }
}
