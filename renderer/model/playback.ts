import { clamp } from "../numbers.ts";
import type { TickRange } from "../protocol/views.ts";
import { nearestTickOf, ticksAround } from "./dumped-ticks.ts";
import type { RunGrowth } from "./live.ts";
import { Part } from "./part.ts";
import type { Run, ShownChange } from "./runs.ts";
import type { Session } from "./session.ts";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const MIN_VISIBLE_TICKS = 10;
const NO_TICKS = { firstTick: 0, lastTick: 0 };

interface PlaybackState {
  /** The playhead: the tick that is wanted. What is shown carries its own tick. */
  tick: number;
  /** From the first tick of any shown run to the last. */
  range: TickRange;
  tickRate: number;
  /** The part of the range that the timeline and the plots show. Its ends need not be whole. */
  visible: TickRange;
  loop?: TickRange;
  direction: -1 | 0 | 1;
  speed: number;
  /** The playhead goes along when a run that is being written grows. Moving it back ends that. */
  staysAtNewest: boolean;
  /** Changes when a run has gained the playhead's tick, or a rollback has given it another state there. */
  revision: number;
}

type Needs = "runs" | "live" | "toasts";

export const spanOf = (range: TickRange): number => range.lastTick - range.firstTick;
export const contains = (range: TickRange, tick: number): boolean =>
  tick >= range.firstTick && tick <= range.lastTick;

/** The part of `range` of that span which starts nearest to `firstTick`. */
function fitInto(range: TickRange, firstTick: number, span: number): TickRange {
  if (span >= spanOf(range)) return range;
  const first = clamp(firstTick, range.firstTick, range.lastTick - span);
  return { firstTick: first, lastTick: first + span };
}

const rangeOf = (runs: Run[]): TickRange => ({
  firstTick: Math.min(...runs.map(({ info }) => info.firstTick)),
  lastTick: Math.max(...runs.map(({ info }) => info.lastTick)),
});

const noSuchTick = (tick: number, { firstTick, lastTick }: TickRange): string =>
  `There is no tick ${tick}: the ticks go from ${firstTick} to ${lastTick}.`;

/** The playhead that all shown runs share, and the timeline's zoom and loop. */
export class Playback extends Part<PlaybackState, Needs> {
  /** While playing: how many ticks have gone by in the gap of a dump that lies ahead. */
  #waitedTicks = 0;

  constructor(session: Pick<Session, Needs>) {
    super(session, {
      tick: 0,
      range: NO_TICKS,
      tickRate: 60,
      visible: NO_TICKS,
      direction: 0,
      speed: 1,
      staysAtNewest: false,
      revision: 0,
    });
    session.runs.onShownChange((change) => this.#followRuns(change));
    session.live.onGrowth((growth) => this.#followGrowth(growth));
  }

  get tick(): number {
    return this.state.tick;
  }

  /** Whether the playhead is moving along with a running game. */
  get isWatchingLive(): boolean {
    const { runs, live } = this.session;
    return this.state.staysAtNewest && runs.shown.some((run) => live.isRunning(run));
  }

  /** The playhead, or the run's nearer end where it lies outside the run. */
  tickIn({ info }: Run): number {
    return clamp(this.tick, info.firstTick, info.lastTick);
  }

  /** Pauses, and moves the playhead to the nearest tick that there is. */
  seek(tick: number): void {
    this.#move(tick, 0);
  }

  /** Whether the playhead is to stay at the newest tick, and a game has gone on since. */
  get isBehindGame(): boolean {
    const { runs, live } = this.session;
    const hasGrown = runs.shown.some(({ id }) => live.state[id]?.hasGrown);
    return this.state.staysAtNewest && hasGrown && this.tick !== this.#newestTick();
  }

  goToNewest(): void {
    this.seek(this.#newestTick());
  }

  /** Seeks to a tick as the user typed it, and says so if there is no such tick. */
  seekTyped(text: string): void {
    const { toasts } = this.session;
    const digits = text.replace(/[,_\s]/g, "");
    if (!/^\d+$/.test(digits)) return toasts.inform(`"${text}" is not a tick. Type a whole number.`);
    const tick = Number(digits);
    if (!contains(this.state.range, tick)) toasts.inform(noSuchTick(tick, this.state.range));
    this.#mentionGap(tick);
    this.seek(tick);
  }

  /** Moves so many ticks, and on to the far side of a gap. */
  step(tickCount: number): void {
    const [before, after] = ticksAround(this.session.runs.shown, this.tick + tickCount);
    this.seek(tickCount > 0 ? after : before);
  }

  togglePlaying(wanted: -1 | 1): void {
    const { direction, tick, range, loop } = this.state;
    if (direction !== 0) return this.set({ direction: 0 });
    if (wanted > 0 && this.isWatchingLive) return this.set({ staysAtNewest: false });
    const bounds = loop ?? range;
    const [start, end] =
      wanted > 0 ? [bounds.firstTick, bounds.lastTick] : [bounds.lastTick, bounds.firstTick];
    this.#move(tick === end || !contains(bounds, tick) ? start : tick, wanted);
  }

  /** Plays this many ticks. It goes round in a loop, pauses at an end, and spends at most a second on a gap. */
  advance(tickCount: number): void {
    const { tick, direction, range, loop, tickRate } = this.state;
    const { firstTick, lastTick } = loop ?? range;
    const wanted = tick + direction * (tickCount + this.#waitedTicks);
    const around = ticksAround(contains(loop ?? range, wanted) ? this.session.runs.shown : [], wanted);
    const [passed, ahead] = direction > 0 ? around : around.toReversed();
    const next = Math.abs(wanted - passed) > tickRate ? ahead : passed;
    const length = lastTick - firstTick + 1;
    if (loop) this.#move(firstTick + ((((next - firstTick) % length) + length) % length), direction);
    else this.#move(next, next <= firstTick || next >= lastTick ? 0 : direction);
    if (this.tick === passed) this.#waitedTicks = Math.abs(wanted - passed);
  }

  setSpeed(speed: number): void {
    this.set({ speed });
  }

  shiftSpeed(steps: number): void {
    this.setSpeed(SPEEDS[SPEEDS.indexOf(this.state.speed) + steps] ?? this.state.speed);
  }

  /** Shows `factor` times as many ticks, and keeps `anchorTick` where it is on the screen. */
  zoom(factor: number, anchorTick = this.tick): void {
    const { range, visible } = this.state;
    const span = Math.max(MIN_VISIBLE_TICKS, spanOf(visible) * factor);
    const share = (anchorTick - visible.firstTick) / (spanOf(visible) || 1);
    this.set({ visible: fitInto(range, anchorTick - share * span, span) });
  }

  zoomToAll(): void {
    this.set({ visible: this.state.range });
  }

  pan(tickCount: number): void {
    const { range, visible } = this.state;
    this.set({ visible: fitInto(range, visible.firstTick + tickCount, spanOf(visible)) });
  }

  setLoop(oneEnd: number, otherEnd: number): void {
    const { range } = this.state;
    const [firstTick, lastTick] = [oneEnd, otherEnd]
      .map((tick) => clamp(Math.round(tick), range.firstTick, range.lastTick))
      .map((tick) => nearestTickOf(this.session.runs.shown, tick))
      .sort((left, right) => left - right);
    this.set({ loop: firstTick < lastTick ? { firstTick, lastTick } : undefined });
  }

  /** Loops the visible range, or stops looping. */
  toggleLoop(): void {
    const { loop, visible } = this.state;
    if (loop) this.set({ loop: undefined });
    else this.setLoop(visible.firstTick, visible.lastTick);
  }

  #mentionGap(tick: number): void {
    const [before, after] = ticksAround(this.session.runs.shown, tick);
    if (before < after)
      this.session.toasts.inform(
        `Tick ${tick} is not in the dump. The nearest ticks are ${before} and ${after}.`,
      );
  }

  #move(wanted: number, direction: PlaybackState["direction"]): void {
    const { range, visible } = this.state;
    const tick = nearestTickOf(
      this.session.runs.shown,
      clamp(Math.round(wanted), range.firstTick, range.lastTick),
    );
    const span = spanOf(visible);
    this.#waitedTicks = 0;
    this.set({
      tick,
      direction,
      staysAtNewest: direction === 0 && (tick === range.lastTick || tick === this.#newestTick()),
      visible: contains(visible, tick) ? visible : fitInto(range, tick - span / 2, span),
    });
  }

  /** Of two games that are running, the last tick that both have reached, so that there are two states to compare. */
  #newestTick(): number {
    const { runs, live } = this.session;
    const running = runs.shown.filter((run) => live.isRunning(run));
    if (running.length > 0) return Math.min(...running.map(({ info }) => info.lastTick));
    const followed = runs.shown.filter(({ id }) => live.state[id]?.hasGrown);
    return followed.length > 0 ? rangeOf(followed).lastTick : this.state.range.lastTick;
  }

  /** A timeline that showed all ticks goes on doing so, and a zoomed one moves only with the playhead. */
  #followGrowth({ run: { id }, keptTick }: RunGrowth): void {
    const { shown } = this.session.runs;
    if (!shown.some((run) => run.id === id)) return;
    const { range: before, visible, loop, revision } = this.state;
    const range = rangeOf(shown);
    const tick = Math.min(range.lastTick, this.tick);
    const span = spanOf(visible) < spanOf(before) ? spanOf(visible) : Infinity;
    this.set({
      range,
      tick,
      visible: fitInto(range, visible.firstTick, span),
      revision: revision + Number(keptTick < tick),
    });
    if (loop && loop.lastTick > range.lastTick) this.setLoop(loop.firstTick, loop.lastTick);
  }

  /** Keeps the zoom and the loop where the range stays the same, as when a branch opens. */
  #followRuns({ isFresh, tick }: ShownChange): void {
    const { shown } = this.session.runs;
    if (isFresh || shown.length === 0) this.reset();
    if (shown.length === 0) return;
    const range = rangeOf(shown);
    // A run starts at its first tick, and goes to the newest only once its file is seen to grow.
    const staysAtNewest = tick === undefined && (isFresh || this.state.staysAtNewest);
    const before = this.state.range;
    const isSame = before.firstTick === range.firstTick && before.lastTick === range.lastTick;
    this.set({
      tickRate: shown[0].info.tickRate,
      ...(!isSame && { range, visible: range, loop: undefined }),
    });
    this.seek(tick ?? this.tick);
    this.set({ staysAtNewest });
    if (tick !== undefined && !contains(range, tick))
      this.session.toasts.showError(noSuchTick(tick, range), shown[0]);
    if (tick !== undefined) this.#mentionGap(tick);
  }
}
