import { useEffect, useRef, useState, type PointerEvent, type ReactNode } from "react";
import { formatCount, formatTime } from "../../format.ts";
import { contains, spanOf } from "../../model/playback.ts";
import { clamp } from "../../numbers.ts";
import { session, usePart } from "../../session.ts";
import { clearedContext, useSize, useWheel } from "../../widgets/canvas.ts";
import { percentOf, shareOf, rangeStyle, tickUnder, wheelTimeline } from "../shared/tick-axis.ts";
import { usePalette } from "../shared/use-palette.ts";
import { HoverThumbnails } from "./hover-thumbnails.tsx";
import { describeMarks, type Lane } from "./lanes.ts";
import { paintLanes } from "./paint-lanes.ts";

const TIP_REACH_PIXELS = 3;
/** The keys of a slider that the window's commands leave free, in ticks. */
const SLIDER_KEYS: Record<string, number | undefined> = {
  ArrowUp: 1,
  ArrowDown: -1,
  PageUp: 600,
  PageDown: -600,
};

function Tip({ lanes, tick, reach }: { lanes: Lane[]; tick: number; reach: number }): ReactNode {
  const { visible, tickRate } = session.playback.state;
  return (
    <div className="timeline-hover" style={{ left: percentOf(visible, tick) }}>
      <div className="timeline-tip" style={{ translate: `-${percentOf(visible, tick)}` }}>
        <b>{formatCount(tick)}</b> {formatTime(tick, tickRate)}
        {describeMarks(lanes, tick, reach).map((line, index) => (
          <div key={index}>{line}</div>
        ))}
        <HoverThumbnails tick={tick} />
      </div>
    </div>
  );
}

export function Scrubber({ lanes }: { lanes: Lane[] }): ReactNode {
  const { tick, range, visible, loop, tickRate } = usePart(session.playback);
  const canvas = useRef<HTMLCanvasElement>(null);
  const slider = useRef<HTMLDivElement>(null);
  const loopStart = useRef<number>(undefined);
  const [hoverTick, setHoverTick] = useState<number>();
  const size = useSize(slider);
  const palette = usePalette();

  useEffect(() => {
    const context = clearedContext(canvas.current, size);
    if (context) paintLanes({ context, width: size.width, visible, palette }, lanes, size.height);
  }, [lanes, visible, size, palette]);

  useWheel(slider, (event) => slider.current && wheelTimeline(event, slider.current));

  function onPointerMove(event: PointerEvent): void {
    const pointed = Math.round(tickUnder(event, event.currentTarget, visible));
    const dragging = event.currentTarget.hasPointerCapture(event.pointerId);
    setHoverTick(dragging ? undefined : pointed);
    if (!dragging) return;
    if (loopStart.current !== undefined) session.playback.setLoop(loopStart.current, pointed);
    else session.playback.seek(clamp(pointed, Math.ceil(visible.firstTick), Math.floor(visible.lastTick)));
  }

  function onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    loopStart.current = event.shiftKey ? tickUnder(event, event.currentTarget, visible) : undefined;
    onPointerMove(event);
  }

  return (
    <div
      ref={slider}
      className="scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Timeline"
      aria-valuemin={range.firstTick}
      aria-valuemax={range.lastTick}
      aria-valuenow={tick}
      aria-valuetext={`Tick ${tick}, ${formatTime(tick, tickRate)}`}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerLeave={() => setHoverTick(undefined)}
      onKeyDown={({ key }) => SLIDER_KEYS[key] && session.playback.step(SLIDER_KEYS[key])}
    >
      <canvas ref={canvas} />
      {loop && <div className="timeline-loop" style={rangeStyle(visible, loop)} />}
      {hoverTick !== undefined && (
        <Tip lanes={lanes} tick={hoverTick} reach={(TIP_REACH_PIXELS * spanOf(visible)) / size.width} />
      )}
      {contains(visible, tick) && (
        <div className="playhead" style={{ translate: `${shareOf(visible, tick) * size.width}px` }} />
      )}
    </div>
  );
}
