import type { ReplayEngine } from "#internal";
import { isRetickError, type Frame, type ShownState, type WorkOptions } from "retick";
import { packDrawing, type PackedDrawing } from "../../protocol/packed-drawing.ts";
import { whenIdle } from "../serve.ts";
import { pictureOf } from "./picture.ts";
import type { TableRows } from "./table-rows.ts";
import { TreeRows } from "./tree-rows.ts";

/** One tick, with what has been worked out about it. */
export interface ShownTick {
  frame: Frame;
  /** The state a tick earlier, against which changes are marked. */
  before: ShownState | undefined;
  picture: PackedDrawing;
  tree: TreeRows;
  table?: TableRows;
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
  readonly #engine: ReplayEngine;
  #prefetch: Prefetch | undefined;
  #isSteppingBack = false;
  /** A rollback has undone the tick that is on the screen. */
  #isTakenBack = false;

  constructor(engine: ReplayEngine) {
    this.#engine = engine;
  }

  async show(tick: number, work: WorkOptions): Promise<ShownTick> {
    const before = this.current;
    if (before?.frame.tick === tick && !this.#isTakenBack) return before;
    this.#isSteppingBack = false;
    this.current = (await this.#takePrefetch(tick, work)) ?? (await this.#build(tick, work));
    this.#isSteppingBack = before?.frame.tick === tick + 1;
    this.#isTakenBack = false;
    return this.current;
  }

  dropAfter(tick: number): void {
    this.#isTakenBack ||= this.current !== undefined && this.current.frame.tick > tick;
    if (this.#prefetch && this.#prefetch.tick > tick) this.#prefetch.isDropped = true;
  }

  /** Call it once a view has gone out. `idle` is for the time in which no request waits. */
  prefetchNext(idle: WorkOptions, prepare: (shown: ShownTick) => void): void {
    const tick = (this.current?.frame.tick ?? 0) - 1;
    const engine = this.#engine;
    if (
      !this.#isSteppingBack ||
      this.#prefetch ||
      tick < engine.replay.firstTick ||
      engine.nearestTick(tick) !== tick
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
    const shown = this.#build(tick, work).then((built) => {
      prepare(built);
      return built;
    });
    // The tick is ready without this, so a request for it is answered first.
    const goOn = (): void =>
      whenIdle(() => void engine.prefetchBefore(tick - 1, work).catch(() => undefined));
    shown.then(goOn, () => undefined);
    // A failure happens again, and is reported, if the tick is asked for.
    const prefetch: Prefetch = (this.#prefetch = {
      tick,
      isDropped: false,
      shown: shown.catch(() => undefined),
    });
  }

  async #takePrefetch(tick: number, work: WorkOptions): Promise<ShownTick | undefined> {
    const prefetch = this.#prefetch;
    if (!prefetch) return undefined;
    this.#prefetch = undefined;
    prefetch.isDropped ||= prefetch.tick !== tick;
    prefetch.waiter = work;
    const shown = await prefetch.shown;
    return prefetch.isDropped ? undefined : shown;
  }

  async #build(tick: number, work: WorkOptions): Promise<ShownTick> {
    const previous = await this.#frameBefore(tick, work);
    const { frame } = await this.#engine.frameAt(tick, work);
    // A true state must not be marked against one that did not happen.
    const before = previous?.status === "mismatch" && frame.status !== "mismatch" ? undefined : previous;
    return {
      frame,
      before: before?.shown,
      picture: packDrawing(pictureOf(frame)),
      tree: new TreeRows(frame.shown, before?.shown),
    };
  }

  /** Changes are marked against it. In a dump it is the line before, whatever its tick. */
  async #frameBefore(tick: number, { signal, onProgress }: WorkOptions): Promise<Frame | undefined> {
    const engine = this.#engine;
    if (tick === engine.replay.firstTick) return undefined;
    const before = engine.nearestTick(tick - 1);
    if (before !== tick - 1 && !engine.replay.header.imported) return undefined;
    if (this.current?.frame.tick === before && !this.#isTakenBack) return this.current.frame;
    return engine.frameAt(before, { signal, onProgress, draw: false }).then(
      ({ frame }) => frame,
      (error: unknown) => {
        if (isRetickError(error, "cancelled")) throw error;
        return undefined;
      },
    );
  }
}
