// Two runs that are still being written are compared a range at a time. Each range ends on a tick that is final and has
// a hash in both, so its result holds, and the next range begins on that same tick.
import { withoutNoticesOnEnds } from "../replay/compare.ts";
import type { TickRange } from "../replay/index.ts";
import type { RunPair } from "../replay/narrow-comparison.ts";
import { RewindWatch } from "../replay/reading/rewind-watch.ts";
import { lastSettledTick, type LiveOptions } from "../replay/settled-tick.ts";
import { type Differences, findDifferences, type FindDifferencesOptions } from "./compare-runs.ts";

function joinRanges(earlier: readonly TickRange[], later: readonly TickRange[]): TickRange[] {
  const [last, first] = [earlier.at(-1), later.at(0)];
  if (!last || !first || first.firstTick > last.lastTick) return [...earlier, ...later];
  return [...earlier.slice(0, -1), { ...last, lastTick: first.lastTick }, ...later.slice(1)];
}

function join(earlier: Differences, later: Differences): Differences {
  // The caveats that matter are those on the first divergence. A range of one tick has nothing to add.
  const { verdict, caveats } =
    earlier.verdict === "different" || later.verdict === "nothing-compared" ? earlier : later;
  return {
    ...later,
    verdict,
    caveats,
    ranges: joinRanges(earlier.ranges, later.ranges),
    comparedTickCount: earlier.comparedTickCount + Math.max(0, later.comparedTickCount - 1),
    isIdentical: earlier.isIdentical && (later.isIdentical || later.verdict === "nothing-compared"),
  };
}

/** `findDifferences` for replays that may still be written to. Each call compares only what the last had not settled. */
export class DifferenceFinder {
  readonly runs: RunPair;
  private readonly rewinds: RewindWatch[];
  private settled: { lastTick: number; differences: Differences } | undefined;

  constructor(runs: RunPair) {
    this.runs = runs;
    this.rewinds = runs.map(({ engine }) => new RewindWatch(engine.replay));
  }

  async find(options: FindDifferencesOptions & LiveOptions = {}): Promise<Differences> {
    const { runs } = this;
    // A game's first rollback may reach ticks that counted as final until then.
    if (Math.min(...this.rewinds.map((watch) => watch.take())) < (this.settled?.lastTick ?? 0))
      this.settled = undefined;
    const earlier = this.settled?.differences;
    const firstTick = this.settled?.lastTick ?? 0;
    const lastTick = options.isLive
      ? Math.max(firstTick, await lastSettledTick(runs.map(({ engine }) => engine.replay)))
      : Infinity;
    const later = await findDifferences(runs, {
      ...options,
      range: { firstTick, lastTick },
      onFound: (ranges) => options.onFound?.(earlier ? joinRanges(earlier.ranges, ranges) : ranges),
    });
    const [a, b] = runs.map(({ engine }) => engine.replay);
    if (options.isLive) later.notices = withoutNoticesOnEnds(later.notices, a, b);
    const differences = earlier ? join(earlier, later) : later;
    const hasThrown = runs.some(({ engine }) => engine.replay.failure);
    if (options.isLive && !hasThrown && later.verdict !== "nothing-compared" && later.comparedTickCount > 1)
      this.settled = { lastTick, differences };
    return differences;
  }
}
