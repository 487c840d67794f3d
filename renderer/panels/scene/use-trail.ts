import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { ShownRun } from "../../model/runs.ts";
import type { TickRange, TrailPoint } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";

const TRAIL_TICKS = 240;
/** Scrubbing passes through many ranges; only the one where it stops is worth a worker. */
const SETTLE_MS = 120;

/** Where a drawn object has been in the ticks up to `tick`. It is fetched a range at a time. */
export function useTrail(run: ShownRun, path: string | undefined, tick: number): TrailPoint[] {
  const [trail, setTrail] = useState<{ key: string; lastTick: number; points: TrailPoint[] }>();
  const rangeIndex = Math.floor(tick / TRAIL_TICKS);
  // A followed object is the same under each of its paths, for as long as it stays selected.
  const selectionId = usePart(
    session.selection,
    ({ followed, revealCount }) => Object.hasOwn(followed, run.id) && revealCount,
  );
  const viewHash = usePart(session.pictures, (state) => state.view?.build?.hash);
  const key = path && `${run.id} ${viewHash} ${selectionId || path}`;
  const trace = useEffectEvent((range: TickRange, signal: AbortSignal) =>
    session.queries.traceTrail(run, { path: path!, tick, view: session.pictures.viewBundle }, range, signal),
  );
  // Each write of a running game would start the work again.
  const canTrace = run.usesCode && !run.problem && !session.playback.isWatchingLive;
  const lastTick = Math.min((rangeIndex + 2) * TRAIL_TICKS, run.info.lastTick);

  useEffect(() => {
    if (key === undefined || !canTrace) return;
    const stop = new AbortController();
    const range = { firstTick: (rangeIndex - 1) * TRAIL_TICKS, lastTick };
    const timer = setTimeout(async () => {
      const points = await trace(range, stop.signal);
      if (points) setTrail({ key, lastTick: range.lastTick, points });
    }, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [run.player, canTrace, rangeIndex, lastTick, key]);

  return useMemo(
    () =>
      // The points of an earlier range would stop short of the object, and look like another object's trail.
      trail && trail.key === key && tick <= trail.lastTick
        ? trail.points.filter((point) => point.tick <= tick && point.tick > tick - TRAIL_TICKS)
        : [],
    [trail, key, tick],
  );
}
