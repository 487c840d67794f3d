// Where only dumps are shown, the playhead keeps to the ticks that one of them has.
import { countBelow } from "../numbers.ts";
import type { TickRange } from "../protocol/views.ts";
import type { Run } from "./runs.ts";

export const dumpedCountOf = (ranges: TickRange[]): number =>
  ranges.reduce((count, { firstTick, lastTick }) => count + lastTick + 1 - firstTick, 0);

function overlapOf(a: TickRange[], b: TickRange[]): TickRange[] {
  const shared: TickRange[] = [];
  for (let inA = 0, inB = 0; inA < a.length && inB < b.length;) {
    const firstTick = Math.max(a[inA].firstTick, b[inB].firstTick);
    const lastTick = Math.min(a[inA].lastTick, b[inB].lastTick);
    if (firstTick <= lastTick) shared.push({ firstTick, lastTick });
    if (a[inA].lastTick === lastTick) inA++;
    else inB++;
  }
  return shared;
}

/** Cuts the gaps of these runs out of rising ranges, since nothing is known about a tick that a dump lacks. */
export const withoutGaps = (ranges: TickRange[], runs: Pick<Run, "info">[]): TickRange[] =>
  runs.reduce((kept, { info }) => (info.dumpedRanges ? overlapOf(kept, info.dumpedRanges) : kept), ranges);

/** The tick itself, unless it lies in a gap of every run. Then it is the ticks before and after that gap. */
export function ticksAround(runs: Run[], tick: number): [before: number, after: number] {
  let [before, after] = [-Infinity, Infinity];
  for (const { info } of runs) {
    const ranges = info.dumpedRanges;
    if (!ranges) return [tick, tick];
    const index = countBelow(ranges.length, (at) => ranges[at].lastTick, tick);
    if (index > 0) before = Math.max(before, ranges[index - 1].lastTick);
    if (index < ranges.length) after = Math.min(after, ranges[index].firstTick);
  }
  return after > tick && Number.isFinite(after - before) ? [before, after] : [tick, tick];
}

export function nearestTickOf(runs: Run[], tick: number): number {
  const [before, after] = ticksAround(runs, tick);
  return tick - before <= after - tick ? before : after;
}
