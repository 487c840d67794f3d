import { isRetickError, RetickError } from "../../errors.ts";
import type { Code } from "../../simulation/code-source.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { StateStatus } from "../../state/index.ts";
import type { ReplaySource } from "../reading/byte-source.ts";
import { Replay } from "../reading/replay.ts";
import type { TickRecord } from "../tick-record.ts";
import type { WorkOptions } from "../work.ts";
import { type Frame, makeFrame } from "./frame.ts";
import { codeFor, isSimulationFault } from "./resimulation.ts";
import { Seeker } from "./seeker.ts";
import { type CachedState, SnapshotCache } from "./snapshot-cache.ts";

export interface PlayerOptions {
  /** Used in place of the replay's own code. */
  code?: Code;
  /** Runs the simulation's `draw` for each frame. */
  draw?: boolean;
  /** With `false`, code runs only where data alone is not enough, and `state` may be undefined. */
  liveState?: boolean;
  /** For the states kept between keyframes. Without it, 16 to 96 MiB, by the size of a state. */
  snapshotBudgetBytes?: number;
  /** Later ticks are a branch: no run that happened has them, so they are shown as unverified. */
  unverifiedAfter?: number;
}

export interface SeekOptions extends WorkOptions {
  /** With `false`, a player that draws may leave this frame's drawing out, which is quicker. */
  draw?: boolean;
}

type Reached = CachedState & { state?: unknown };

/** Seeks through a replay. Calls that overlap take turns. */
export class Player<State = unknown> {
  readonly replay: Replay;
  private readonly options: PlayerOptions;
  private readonly cache: SnapshotCache;
  private seeker: Seeker | undefined;
  private shownFrame!: Frame;
  private liveState: unknown;
  private turn: Promise<unknown> = Promise.resolve();

  private constructor(replay: Replay, options: PlayerOptions) {
    this.replay = replay;
    this.options = options;
    this.cache = new SnapshotCache(options.snapshotBudgetBytes);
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
    return this.options.code !== undefined || this.replay.hasCode;
  }

  /** How many steps this player has simulated. */
  get stepCount(): number {
    return this.seeker?.traveller.stepCount ?? 0;
  }

  get cachedBytes(): number {
    return this.cache.byteLength;
  }

  seek(tick: number, options?: SeekOptions): Promise<Frame> {
    return this.inTurn(() => tick, options);
  }

  /** Stays put at the last tick. */
  step(): Promise<Frame> {
    return this.inTurn(() => Math.min(this.tick + 1, this.replay.lastTick));
  }

  /** Stays put at the first tick. */
  stepBack(): Promise<Frame> {
    return this.inTurn(() => Math.max(this.tick - 1, this.replay.firstTick));
  }

  private inTurn(target: () => number, work?: SeekOptions): Promise<Frame> {
    const frame = this.turn.then(async () => (this.shownFrame = await this.find(target(), work)));
    this.turn = frame.catch(() => undefined);
    return frame;
  }

  private async find(tick: number, work?: SeekOptions): Promise<Frame> {
    const { replay, options } = this;
    const record = await replay.record(tick);
    const recorded = await replay.recordedState(tick);
    const hasCode = this.canSimulate;
    const draws = options.draw === true && work?.draw !== false;
    if (!hasCode && !recorded) throw this.notRecorded(tick);
    this.liveState = undefined;
    if (recorded && (!hasCode || (options.liveState === false && !draws)))
      return this.frameOf(record, recorded, undefined, []);

    const seeker = (this.seeker ??= new Seeker(
      replay,
      await codeFor(replay, options.code),
      this.cache,
      options.draw ?? false,
    ));
    try {
      const reached =
        (options.liveState === false ? seeker.cachedAt(tick, draws) : undefined) ??
        (await seeker.reach(tick, recorded, draws, work));
      const expectedHash = recorded?.hash ?? record.hash;
      return this.frameOf(record, recorded, reached, seeker.notices(reached.snapshot.hash !== expectedHash));
    } catch (error) {
      const cannotLoad = isRetickError(error, "bad-simulation") || isRetickError(error, "newer-format");
      if (!recorded || !(cannotLoad || isSimulationFault(error))) throw error;
      return this.frameOf(record, recorded, undefined, [(error as RetickError).message]);
    }
  }

  /** A recorded state always wins. What the code gave comes along only if it is that same state. */
  private frameOf(
    record: TickRecord,
    recorded: Snapshot | undefined,
    reached: Reached | undefined,
    notices: string[],
  ): Frame {
    const snapshot = recorded ?? (reached as Reached).snapshot;
    const same = reached?.snapshot.hash === snapshot.hash ? reached : undefined;
    const isFirst = record.tick === this.replay.firstTick;
    this.liveState = same?.state;
    const status = this.statusOf(record, recorded, snapshot);
    return makeFrame(
      { status, snapshot, drawing: same?.drawing, notices },
      isFirst ? undefined : record.input,
    );
  }

  private statusOf(
    { tick, hash }: TickRecord,
    recorded: Snapshot | undefined,
    snapshot: Snapshot,
  ): StateStatus {
    if (!recorded && hash !== undefined && hash !== snapshot.hash) return "mismatch";
    if (tick > (this.options.unverifiedAfter ?? Infinity)) return "unverified";
    if (recorded) return "recorded";
    return hash === undefined ? "unverified" : "verified";
  }

  private notRecorded(tick: number): RetickError {
    const nearest = [this.replay.recordedTickAtOrBefore(tick), this.replay.recordedTickAfter(tick)].filter(
      (near) => near !== undefined,
    );
    return new RetickError(
      "no-code",
      `The replay holds no code, and not the state of tick ${tick}; the nearest that it holds: ${nearest.join(" and ")}. ` +
        "Pass the simulation with --sim, or add it with `retick attach`.",
      { tick },
    );
  }
}
