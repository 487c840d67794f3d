import { useEffect, useRef, type ReactNode } from "react";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { formatCount } from "../../format.ts";
import { contains } from "../../model/playback.ts";
import type { Samples } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { runColour, useSize, useWheel, type Palette } from "../../widgets/canvas.ts";
import { percentOf, tickUnder, wheelTimeline } from "../shared/tick-axis.ts";
import { usePalette } from "../shared/use-palette.ts";
import { columnEdges, resample } from "./resample.ts";

const AREA = { left: 56, top: 8, right: 16, bottom: 20 };
const SHORT_NUMBER = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 5 });
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((power) =>
  [1, 2, 5].map((factor) => factor * 10 ** power),
);

function optionsOf(palette: Palette, marks: string[]): Omit<uPlot.Options, "width" | "height"> {
  const axis = {
    stroke: palette.dim,
    font: `10px ${palette.font}`,
    gap: 4,
    ticks: { show: false },
    grid: { stroke: palette.line, width: 1 },
  };
  const runSeries = marks.map((mark, runIndex) => ({
    stroke: runColour(palette, runIndex),
    width: 1.5,
    dash: runIndex === 0 ? undefined : [4, 3],
    // The second run's points are rings, which show around the first run's.
    points: {
      show: mark === "points",
      size: runIndex === 0 ? 5 : 9,
      width: 1.5,
      fill: runIndex === 0 ? runColour(palette, 0) : "transparent",
    },
    paths: mark === "points" ? () => null : uPlot.paths.stepped?.({ align: 1 }),
  }));
  return {
    padding: [AREA.top, AREA.right, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: { x: { time: false } },
    axes: [
      {
        ...axis,
        size: AREA.bottom,
        space: 70,
        incrs: WHOLE_STEPS,
        values: (_, ticks) => ticks.map(formatCount),
      },
      {
        ...axis,
        size: AREA.left,
        space: 18,
        values: (_, values) => values.map((value) => SHORT_NUMBER.format(value)),
      },
    ],
    series: [{}, ...runSeries],
  };
}

function Playhead(): ReactNode {
  const left = usePart(
    session.playback,
    ({ visible, tick }) => contains(visible, tick) && percentOf(visible, tick),
  );
  return left && <div className="plot-playhead" style={{ left }} />;
}

function describe(expression: string, data: (number | null)[][], isSparse: boolean): string {
  const values = data.flat().filter((value) => value !== null);
  if (values.length === 0) return `Plot of ${expression}, with no numbers`;
  return `Plot of ${expression}, from ${Math.min(...values)} to ${Math.max(...values)}${isSparse ? ", as points" : ""}`;
}

/** A line a run, or points where it has no code, over the ticks that the timeline shows. */
export function Plot({ expression, series }: { expression: string; series: Samples[] }): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const area = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>(undefined);
  const size = useSize(parent);
  const palette = usePalette();
  const visible = usePart(session.playback, (state) => state.visible);
  const marks = series.map(({ isSparse }) => (isSparse ? "points" : "line")).join();
  const edges = columnEdges(visible, size.width - AREA.left - AREA.right);
  const data = series.map((samples) => resample(samples, edges));

  useEffect(() => {
    if (!parent.current || size.width === 0) return;
    chart.current = new uPlot({ ...size, ...optionsOf(palette, marks.split(",")) }, [[]], parent.current);
    return () => {
      chart.current?.destroy();
      chart.current = undefined;
    };
  }, [size, palette, marks]);

  useEffect(() => {
    const ticks = edges.slice(0, -1).flatMap((edge, column) => [edge, (edge + edges[column + 1]) / 2]);
    chart.current?.setData([ticks, ...data], false);
    chart.current?.setScale("x", { min: visible.firstTick, max: visible.lastTick });
  });

  useWheel(area, (event) => event.ctrlKey && area.current && wheelTimeline(event, area.current));

  return (
    <div className="plot">
      <div ref={parent} />
      <div
        ref={area}
        className="plot-area"
        style={AREA}
        role="img"
        aria-label={describe(expression, data, marks.includes("points"))}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          session.playback.seek(tickUnder(event, event.currentTarget, visible));
        }}
        onPointerMove={(event) =>
          event.currentTarget.hasPointerCapture(event.pointerId) &&
          session.playback.seek(tickUnder(event, event.currentTarget, visible))
        }
      >
        <Playhead />
      </div>
    </div>
  );
}
