import type { StateStatus } from "../state/index.ts";
import { type EngineOptions, ReplayEngine } from "./engine/engine.ts";
import type { Frame } from "./engine/frame.ts";
import type { ReplaySource } from "./reading/byte-source.ts";
import { Replay } from "./reading/replay.ts";
import { serialQueue, type WorkOptions } from "./work.ts";

export interface PlayerOptions extends Pick<
  EngineOptions,
  "code" | "draw" | "snapshotBudgetBytes" | "unverifiedAfter"
> {
  /** With `false`, code runs only where data alone is not enough, and `state` may be undefined. */
  liveState?: boolean;
}

export interface SeekOptions extends WorkOptions {
  /** With `false`, a player that draws may leave this frame's drawing out, which is quicker. */
  draw?: boolean;
}

const engines = /* @__PURE__ */ new WeakMap<Player, ReplayEngine>();

export function engineOf(player: Player): ReplayEngine {
  return engines.get(player)!;
}

/**
 * A playhead on a replay. Calls that overlap take turns.
 *
 * ```ts
 * const player = await Player.open(bytes, { tick: 4800 });
 * const { shown, status } = await player.stepBack();
 * ```
 */
export class Player<State = unknown> {
  readonly replay: Replay;
  private readonly needsLiveState: boolean;
  private readonly inTurn = serialQueue();
  private shownFrame!: Frame;
  private liveState: unknown;

  private constructor(replay: Replay, options: PlayerOptions) {
    this.replay = replay;
    this.needsLiveState = options.liveState !== false;
    engines.set(this, new ReplayEngine(replay, { ...options, goesBack: true }));
  }

  /** Opens a replay at its first tick, or at `options.tick`. Its code runs in this realm, with all its rights. */
  static async open<State = unknown>(
    source: Replay | ReplaySource,
    options: PlayerOptions & { tick?: number } = {},
  ): Promise<Player<State>> {
    const replay =
      "header" in Object(source) ? (source as Replay) : await Replay.open(source as ReplaySource);
    const player = new Player<State>(replay, options);
    await player.seek(options.tick ?? replay.firstTick);
    return player;
  }

  get frame(): Frame {
    return this.shownFrame;
  }

  get tick(): number {
    return this.shownFrame.tick;
  }

  get status(): StateStatus {
    return this.shownFrame.status;
  }

  /**
   * The simulation's own state object for this frame, to read and not to change. The next seek reuses it.
   * Undefined where the code does not give this frame's state, or `draw` has changed it.
   */
  get state(): State | undefined {
    return this.liveState as State | undefined;
  }

  /** False for a replay with no code, of which only the recorded states can be shown. */
  get canSimulate(): boolean {
    return engineOf(this).canSimulate;
  }

  /** How many steps this player has simulated. */
  get stepCount(): number {
    return engineOf(this).stepCount;
  }

  get cachedBytes(): number {
    return engineOf(this).cachedBytes;
  }

  seek(tick: number, options?: SeekOptions): Promise<Frame> {
    return this.move(() => tick, options);
  }

  /** Stays put at the last tick. */
  step(): Promise<Frame> {
    return this.move(() => Math.min(this.tick + 1, this.replay.lastTick));
  }

  /** Stays put at the first tick. */
  stepBack(): Promise<Frame> {
    return this.move(() => Math.max(this.tick - 1, this.replay.firstTick));
  }

  private move(target: () => number, options?: SeekOptions): Promise<Frame> {
    return this.inTurn(async () => {
      const tick = target();
      this.replay.assertTick(tick);
      this.liveState = undefined;
      const { frame, machine } = await engineOf(this).frameAt(tick, {
        ...options,
        live: this.needsLiveState,
      });
      this.liveState = machine?.state;
      return (this.shownFrame = frame);
    });
  }
}
