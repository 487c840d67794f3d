import { useMemo, type PointerEvent, type ReactNode } from "react";
import { formatCount } from "../../format.ts";
import { withoutGaps } from "../../model/dumped-ticks.ts";
import { spanOf } from "../../model/playback.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { useLogLines } from "../shared/log-line-row.tsx";
import { rangeStyle, tickUnder } from "../shared/tick-axis.ts";
import { buildLanes, laneHeight, RULER_HEIGHT, type Lane } from "./lanes.ts";
import { RunLanes } from "./run-lanes.tsx";
import { Scrubber } from "./scrubber.tsx";
import { Transport } from "./transport.tsx";

const LANE_HINTS: Record<string, string | undefined> = {
  Inputs: "Ticks at which the input changed",
  Ambient: "Ticks that read a clock, Math.random or another outside value",
  Checkpoints:
    "How far checkpoints have been taken. A jump beyond that point must first simulate the ticks in between",
  Writes: "Writes to the state between ticks",
  Problems: "Broken invariants, errors, mismatches and flagged desyncs",
  Divergence:
    "Ticks at which the runs differ. The bars show how many fields differ, and the number is the highest count",
};

function useLanes(): Lane[] {
  const runs = useShownRuns();
  const scans = usePart(session.scans);
  const checkpointTicks = usePart(session.checkpoints);
  const bookmarks = usePart(session.bookmarks, (state) => state.bookmarks);
  const logLines = useLogLines();
  const logged = usePart(session.logLines);
  const ranges = usePart(session.comparison, (state) => state.ranges);
  const divergentRanges = useMemo(() => withoutGaps(ranges, runs), [ranges, runs]);
  const counts = usePart(session.comparison, (state) => state.counts);
  return useMemo(
    () => buildLanes({ runs, scans, checkpointTicks, bookmarks, logLines, logged, counts, divergentRanges }),
    [runs, scans, checkpointTicks, bookmarks, logLines, logged, counts, divergentRanges],
  );
}

/** Where the zoomed part lies in the whole run. A drag moves it. */
function Overview(): ReactNode {
  const range = usePart(session.playback, (state) => state.range);
  const visible = usePart(session.playback, (state) => state.visible);
  function centre(event: PointerEvent): void {
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    session.playback.pan(
      tickUnder(event, event.currentTarget, range) - visible.firstTick - spanOf(visible) / 2,
    );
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
      {spanOf(visible) < spanOf(range) && <div style={rangeStyle(range, visible)} />}
    </div>
  );
}

export function Timeline(): ReactNode {
  const lanes = useLanes();
  return (
    <section className="timeline" aria-label="Playback">
      <ul className="lane-names" aria-label="Lanes" style={{ paddingTop: RULER_HEIGHT }}>
        {lanes.map((lane, index) => (
          <li key={index} style={{ height: laneHeight(lane) }} title={lane.hint ?? LANE_HINTS[lane.name]}>
            <span className="ellipsis">{lane.name}</span> <span>{lane.summary}</span>
          </li>
        ))}
      </ul>
      <Scrubber lanes={lanes} />
      <Overview />
      <RunLanes />
      {/* Last, so that the buttons stay in place when a lane is added. */}
      <Transport />
    </section>
  );
}
