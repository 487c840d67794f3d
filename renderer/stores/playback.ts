import { create } from "zustand";
import { clamp } from "../numbers.ts";
import type { TickRange } from "../protocol/views.ts";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const MIN_VISIBLE_TICKS = 10;

interface PlaybackState {
  /** The playhead: the tick that is wanted. What is shown carries its own tick. */
  tick: number;
  range: TickRange;
  tickRate: number;
  /** The part of the range that the timeline and the plots show. Its ends need not be whole. */
  visible: TickRange;
  loop?: TickRange;
  direction: -1 | 0 | 1;
  speed: number;
}

const NO_TICKS = { firstTick: 0, lastTick: 0 };

export const usePlayback = create<PlaybackState>(() => ({
  tick: 0,
  range: NO_TICKS,
  tickRate: 60,
  visible: NO_TICKS,
  direction: 0,
  speed: 1,
}));

export const spanOf = (range: TickRange): number => range.lastTick - range.firstTick;
export const contains = (range: TickRange, tick: number): boolean =>
  tick >= range.firstTick && tick <= range.lastTick;
export const playhead = (): number => usePlayback.getState().tick;

function placed(range: TickRange, firstTick: number, span: number): TickRange {
  if (span >= spanOf(range)) return range;
  const first = clamp(firstTick, range.firstTick, range.lastTick - span);
  return { firstTick: first, lastTick: first + span };
}

export function movePlayhead(wanted: number): void {
  const { range, visible } = usePlayback.getState();
  const tick = clamp(Math.round(wanted), range.firstTick, range.lastTick);
  const span = spanOf(visible);
  usePlayback.setState({
    tick,
    visible: contains(visible, tick) ? visible : placed(range, tick - span / 2, span),
  });
}

export function seek(tick: number): void {
  usePlayback.setState({ direction: 0 });
  movePlayhead(tick);
}

export function togglePlaying(wanted: -1 | 1): void {
  const { direction, tick, range, loop } = usePlayback.getState();
  if (direction !== 0) return usePlayback.setState({ direction: 0 });
  const bounds = loop ?? range;
  const [start, end] = wanted > 0 ? [bounds.firstTick, bounds.lastTick] : [bounds.lastTick, bounds.firstTick];
  if (tick === end || !contains(bounds, tick)) movePlayhead(start);
  usePlayback.setState({ direction: wanted });
}

export function shiftSpeed(steps: number): void {
  usePlayback.setState(({ speed }) => ({ speed: SPEEDS[SPEEDS.indexOf(speed) + steps] ?? speed }));
}

/** Shows `factor` times as many ticks, and keeps `anchorTick` where it is on the screen. */
export function zoomTimeline(factor: number, anchorTick = playhead()): void {
  const { range, visible } = usePlayback.getState();
  const span = Math.max(MIN_VISIBLE_TICKS, spanOf(visible) * factor);
  const share = (anchorTick - visible.firstTick) / (spanOf(visible) || 1);
  usePlayback.setState({ visible: placed(range, anchorTick - share * span, span) });
}

export function panTimeline(tickCount: number): void {
  usePlayback.setState(({ range, visible }) => ({
    visible: placed(range, visible.firstTick + tickCount, spanOf(visible)),
  }));
}

export function setLoop(oneEnd: number, otherEnd: number): void {
  const { range } = usePlayback.getState();
  const [firstTick, lastTick] = [oneEnd, otherEnd]
    .map((tick) => clamp(Math.round(tick), range.firstTick, range.lastTick))
    .sort((left, right) => left - right);
  usePlayback.setState({ loop: firstTick < lastTick ? { firstTick, lastTick } : undefined });
}

/** Keeps the zoom and the loop where the range stays, as when a branch opens. */
export function setRange(range: TickRange, tickRate: number): void {
  const before = usePlayback.getState().range;
  const same = before.firstTick === range.firstTick && before.lastTick === range.lastTick;
  usePlayback.setState(same ? { tickRate } : { range, tickRate, visible: range, loop: undefined });
  seek(playhead());
}
