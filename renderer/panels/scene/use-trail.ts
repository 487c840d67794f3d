import { useEffect, useMemo, useState } from "react";
import type { TrailPoint } from "../../protocol/views.ts";
import { runJob } from "../../session/jobs.ts";
import type { Run } from "../../stores/runs.ts";

const TRAIL_TICKS = 240;
/** Scrubbing passes through many stretches; only the one where it rests is worth a worker. */
const SETTLE_MS = 120;

/** Where a drawn object has been in the ticks up to `tick`. It is fetched a stretch at a time. */
export function useTrail(run: Run, path: string | undefined, tick: number): TrailPoint[] {
  const [trail, setTrail] = useState<{ key: string; lastTick: number; points: TrailPoint[] }>();
  const stretch = Math.floor(tick / TRAIL_TICKS);
  const key = `${run.id} ${path}`;

  useEffect(() => {
    if (path === undefined || !run.usesCode || run.problem) return;
    const stop = new AbortController();
    const range = { firstTick: (stretch - 1) * TRAIL_TICKS, lastTick: (stretch + 2) * TRAIL_TICKS };
    const timer = setTimeout(async () => {
      const job = { label: "Tracing the trail", runs: [run], signal: stop.signal };
      const outcome = await runJob(job, "trail", { replay: run.source.ref, path, range });
      if (outcome.state === "done") setTrail({ key, lastTick: range.lastTick, points: outcome.value });
    }, SETTLE_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [run, path, stretch, key]);

  return useMemo(
    () =>
      // An earlier stretch would end short of the object, as if it were another's trail.
      trail?.key === key && tick <= trail.lastTick
        ? trail.points.filter((point) => point.tick <= tick && point.tick > tick - TRAIL_TICKS)
        : [],
    [trail, key, tick],
  );
}
