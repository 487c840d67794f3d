import { isRetickError, type Frame, type WorkOptions } from "retick";
import { packDrawing, type PackedDrawing } from "../../protocol/packed-drawing.ts";
import type { WatchValue } from "../../protocol/views.ts";
import type { OpenPlayer } from "../replays.ts";
import { pictureOf } from "./picture.ts";
import type { TableRows } from "./table-rows.ts";
import { TreeRows } from "./tree-rows.ts";

/** The player leaves a checkpoint at the multiples of this on its way back. */
const CHECKPOINT_INTERVAL = 16;

/** One tick, with what has been worked out about it. */
export interface ShownTick {
  frame: Frame;
  picture: PackedDrawing;
  tree: TreeRows;
  table?: TableRows;
  watches?: { key: string; values: WatchValue[] };
}

/** A tick that is being made ready before it is asked for. */
interface Prefetch {
  tick: number;
  shown: Promise<ShownTick | undefined>;
  isDropped: boolean;
  /** The request that has come for it meanwhile. */
  waiter?: WorkOptions;
}

/** Keeps the tick that is on the screen. While the user steps back, it also makes the next one ready. */
export class ShownTicks {
  current: ShownTick | undefined;
  readonly #opened: OpenPlayer;
  #prefetch: Prefetch | undefined;
  #isSteppingBack = false;

  constructor(opened: OpenPlayer) {
    this.#opened = opened;
  }

  async show(tick: number, work: WorkOptions): Promise<ShownTick> {
    const before = this.current;
    if (before?.frame.tick === tick) return before;
    this.#isSteppingBack = false;
    this.current = (await this.#takePrefetch(tick, work)) ?? (await this.#build(tick, work));
    this.#isSteppingBack = before?.frame.tick === tick + 1;
    return this.current;
  }

  /** Call it once a view has gone out. `idle` is for the time in which no request waits. */
  prefetchNext(idle: WorkOptions, prepare: (shown: ShownTick) => void): void {
    const tick = (this.current?.frame.tick ?? 0) - 1;
    const { player, nearestTick } = this.#opened;
    if (
      !this.#isSteppingBack ||
      this.#prefetch ||
      tick < player.replay.firstTick ||
      nearestTick(tick) !== tick
    )
      return;
    const work: WorkOptions = {
      signal: {
        get aborted() {
          return prefetch.isDropped || prefetch.waiter?.signal?.aborted === true;
        },
      },
      onProgress: (done, total) => (prefetch.waiter ?? idle).onProgress?.(done, total),
    };
    const shown = this.#build(tick, work).then(async (built) => {
      prepare(built);
      await this.#prefetchEarlierState(tick - 1, work);
      return built;
    });
    // A failure comes again, and is told, if the tick is asked for.
    const prefetch: Prefetch = (this.#prefetch = {
      tick,
      isDropped: false,
      shown: shown.catch(() => undefined),
    });
  }

  /**
   * On reaching a range that it has not kept, the player simulates all of it at once. So for each tick of this
   * range, one of the range before it is simulated now, in rising order.
   */
  async #prefetchEarlierState(tick: number, work: WorkOptions): Promise<void> {
    const { player, nearestTick } = this.#opened;
    const earlier = tick - 2 * (tick % CHECKPOINT_INTERVAL) - 1;
    if (earlier < player.replay.firstTick || nearestTick(earlier) !== earlier) return;
    await player.seek(earlier, { ...work, draw: false });
  }

  async #takePrefetch(tick: number, work: WorkOptions): Promise<ShownTick | undefined> {
    const prefetch = this.#prefetch;
    if (!prefetch) return undefined;
    this.#prefetch = undefined;
    prefetch.isDropped = prefetch.tick !== tick;
    prefetch.waiter = work;
    const shown = await prefetch.shown;
    return prefetch.isDropped ? undefined : shown;
  }

  async #build(tick: number, work: WorkOptions): Promise<ShownTick> {
    const previous = await this.#frameBefore(tick, work);
    const frame = await this.#opened.player.seek(tick, work);
    // A true state must not be marked against one that did not happen.
    const before = previous?.status === "mismatch" && frame.status !== "mismatch" ? undefined : previous;
    return { frame, picture: packDrawing(pictureOf(frame)), tree: new TreeRows(frame.shown, before?.shown) };
  }

  /** Changes are marked against it. */
  async #frameBefore(tick: number, { signal, onProgress }: WorkOptions): Promise<Frame | undefined> {
    const { player, nearestTick } = this.#opened;
    if (tick === player.replay.firstTick || nearestTick(tick - 1) !== tick - 1) return undefined;
    if (this.current?.frame.tick === tick - 1) return this.current.frame;
    return player.seek(tick - 1, { signal, onProgress, draw: false }).catch((error: unknown) => {
      if (isRetickError(error, "cancelled")) throw error;
      return undefined;
    });
  }
}
