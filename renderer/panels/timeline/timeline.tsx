import { useMemo, type PointerEvent, type ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { useComparison } from "../../stores/comparison.ts";
import { valueOf } from "../../stores/jobs.ts";
import { useMarks } from "../../stores/marks.ts";
import { useBookmarks } from "../../stores/notes.ts";
import { panTimeline, spanOf, usePlayback } from "../../stores/playback.ts";
import { useRuns } from "../../stores/runs.ts";
import { buildLanes, laneHeight, RULER_HEIGHT, type Lane } from "./lanes.ts";
import { Scrubber, stretchOver, tickUnder } from "./scrubber.tsx";
import { Transport } from "./transport.tsx";

const LANE_HINTS: Record<string, string | undefined> = {
  Inputs: "Ticks at which the input changed",
  Ambient: "Ticks that read a clock, Math.random or another outside value",
  Writes: "Writes to the state between ticks",
  Problems: "Broken invariants, errors, mismatches and flagged desyncs",
  Divergence: "Where the runs differ. The bars count the differing fields; this is the highest count",
};

function useLanes(): Lane[] {
  const runs = useRuns((state) => state.runs);
  const marks = useMarks();
  const bookmarks = useBookmarks((state) => state.bookmarks);
  const divergence = useComparison((state) => valueOf(state.divergence));
  const counts = useComparison((state) => state.counts);
  return useMemo(
    () => buildLanes({ runs, marks, bookmarks, counts, divergentRanges: divergence?.ranges ?? [] }),
    [runs, marks, bookmarks, counts, divergence],
  );
}

/** Where the zoomed part lies in the whole run. A drag moves it. */
function Overview(): ReactNode {
  const range = usePlayback((state) => state.range);
  const visible = usePlayback((state) => state.visible);
  function centre(event: PointerEvent): void {
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    panTimeline(tickUnder(event, event.currentTarget, range) - visible.firstTick - spanOf(visible) / 2);
  }
  const label = `Showing ticks ${formatCount(Math.ceil(visible.firstTick))} to ${formatCount(Math.floor(visible.lastTick))}`;
  return (
    <div
      className="overview"
      role="img"
      aria-label={label}
      title={label}
      onPointerDown={centre}
      onPointerMove={centre}
    >
      {spanOf(visible) < spanOf(range) && <div style={stretchOver(range, visible)} />}
    </div>
  );
}

export function Timeline(): ReactNode {
  const lanes = useLanes();
  return (
    <section className="timeline" aria-label="Playback">
      <Transport />
      <ul className="lane-names" aria-label="Lanes" style={{ paddingTop: RULER_HEIGHT }}>
        {lanes.map((lane) => (
          <li key={lane.name} style={{ height: laneHeight(lane) }} title={LANE_HINTS[lane.name]}>
            {lane.name} <span>{lane.summary}</span>
          </li>
        ))}
      </ul>
      <Scrubber lanes={lanes} />
      <Overview />
    </section>
  );
}
