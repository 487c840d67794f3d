import { countBelow } from "../../numbers.ts";
import type { Samples, TickRange } from "../../protocol/views.ts";

/** The ticks at which each of at most `columnCount` columns starts, and one past the last column. */
export function columnEdges(visible: TickRange, columnCount: number): number[] {
  const first = Math.floor(visible.firstTick);
  const tickCount = Math.ceil(visible.lastTick) - first + 1;
  const count = Math.max(1, Math.min(tickCount, Math.floor(columnCount)));
  return Array.from({ length: count + 1 }, (_, column) => first + Math.floor((column * tickCount) / count));
}

/** Two values a column, its extremes in the order they came, so that a spike of one tick still shows. */
export function resample({ ticks, values, isSparse }: Samples, edges: number[]): (number | null)[] {
  const resampled: (number | null)[] = [];
  const lastTick = ticks.at(-1) ?? -Infinity;
  let next = countBelow(ticks.length, (index) => ticks[index], edges[0]);
  for (let column = 1; column < edges.length; column++) {
    const start = edges[column - 1];
    let low = ticks[next] === start || start > lastTick ? null : (values[next - 1] ?? null);
    let high = low;
    let rises = true;
    for (; ticks[next] < edges[column]; next++) {
      const value = values[next];
      if (value === null) continue;
      if (low === null || value < low) [low, rises] = [value, false];
      if (high === null || value > high) [high, rises] = [value, true];
    }
    const isOnePoint = isSparse && low === high;
    resampled.push(rises ? low : high, isOnePoint ? null : rises ? high : low);
  }
  return resampled;
}
