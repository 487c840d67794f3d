import { formatCount } from "../../format.ts";
import { contains, spanOf } from "../../model/playback.ts";
import { roundStep } from "../../numbers.ts";
import type { TickRange } from "../../protocol/views.ts";
import { runColour, type Palette } from "../../widgets/canvas.ts";
import { indexOfTick, laneHeight, RULER_HEIGHT, type Lane, type Span } from "./lanes.ts";

export interface LaneCanvas {
  context: CanvasRenderingContext2D;
  width: number;
  visible: TickRange;
  palette: Palette;
}

const MIN_LABEL_PIXELS = 84;

const xOf = ({ visible, width }: LaneCanvas, tick: number): number =>
  ((tick - visible.firstTick) / (spanOf(visible) || 1)) * width;

function paintRuler(canvas: LaneCanvas, height: number): void {
  const { context, visible, palette, width } = canvas;
  const step = roundStep(Math.max(1, (spanOf(visible) * MIN_LABEL_PIXELS) / width));
  context.font = `10.5px ${palette.font}`;
  for (let tick = Math.ceil(visible.firstTick / step) * step; tick <= visible.lastTick; tick += step) {
    const x = Math.round(xOf(canvas, tick));
    const label = formatCount(tick + 0);
    context.fillStyle = palette.line;
    context.fillRect(x, 6, 1, height);
    context.fillStyle = palette.dim;
    if (x + 5 + context.measureText(label).width < width) context.fillText(label, x + 5, 15);
  }
}

/** Costs one binary search for each pixel, however many marks there are. A pixel with more marks is darker. */
function paintTicks(canvas: LaneCanvas, ticks: number[], top: number, height: number): void {
  const { context, visible, width } = canvas;
  const ticksPerPixel = (spanOf(visible) || 1) / width;
  const markWidth = ticksPerPixel < 0.2 ? 3 : ticks.length < width / 6 ? 2 : 1;
  let index = indexOfTick(ticks, visible.firstTick);
  while (ticks[index] <= visible.lastTick) {
    const x = Math.floor(xOf(canvas, ticks[index]));
    const next = Math.max(index + 1, indexOfTick(ticks, visible.firstTick + (x + 1) * ticksPerPixel));
    context.globalAlpha =
      markWidth > 1 ? 0.85 : 0.45 + 0.4 * Math.min(1, (next - index) / Math.max(1, ticksPerPixel));
    context.fillRect(Math.min(x, width - markWidth), top, markWidth, height);
    index = next;
  }
  context.globalAlpha = 1;
}

function paintSpans(canvas: LaneCanvas, spans: TickRange[], top: number, height: number): void {
  let [paintedLeft, paintedRight] = [0, 0];
  for (const { firstTick, lastTick } of spans) {
    const left = Math.max(-8, xOf(canvas, firstTick));
    const right = Math.min(canvas.width + 8, xOf(canvas, lastTick));
    // A dump may have a range for each of its lines, of which many share a pixel.
    if (right <= -8 || left > canvas.width || (left >= paintedLeft && right < paintedRight - 1)) continue;
    [paintedLeft, paintedRight] = [left, Math.max(left + 2, right)];
    canvas.context.fillRect(Math.min(left, canvas.width - 2), top, paintedRight - left, height);
  }
}

function paintDiamonds(canvas: LaneCanvas, spans: Span[], middle: number): void {
  const { context, width, visible } = canvas;
  context.beginPath();
  for (const { firstTick } of spans.filter((span) => contains(visible, span.firstTick))) {
    const x = Math.min(xOf(canvas, firstTick), width - 3);
    context.moveTo(x - 5, middle);
    context.lineTo(x, middle - 5);
    context.lineTo(x + 5, middle);
    context.lineTo(x, middle + 5);
  }
  context.fill();
}

function paintDivergence(
  canvas: LaneCanvas,
  lane: Lane & { kind: "divergence" },
  top: number,
  height: number,
): void {
  const { context, visible } = canvas;
  context.fillStyle = canvas.palette.differs;
  context.globalAlpha = 0.16;
  paintSpans(canvas, lane.spans, top, height);
  context.globalAlpha = 1;
  paintSpans(canvas, lane.spans, top + height - 2, 2);
  const shown = lane.counts.filter(([tick]) => contains(visible, tick));
  const most = shown.reduce((highest, [, count]) => Math.max(highest, count), 1);
  context.globalAlpha = 0.7;
  for (const [tick, count] of shown) {
    const barHeight = Math.ceil((count / most) * (height - 2));
    context.fillRect(Math.floor(xOf(canvas, tick)), top + height - 2 - barHeight, 3, barHeight);
  }
  context.globalAlpha = 1;
}

function paintLane(canvas: LaneCanvas, lane: Lane, top: number, height: number): void {
  const { context, palette } = canvas;
  if (lane.kind === "divergence") return paintDivergence(canvas, lane, top, height);
  if (lane.kind === "progress") {
    const share = height / lane.rangesByRun.length;
    return lane.rangesByRun.forEach((ranges, runIndex) => {
      context.fillStyle = runColour(palette, runIndex);
      paintSpans(canvas, ranges, top + (runIndex + 0.5) * share - 1.5, 3);
    });
  }
  if (lane.kind === "ticks") {
    const share = height / lane.ticksByRun.length;
    return lane.ticksByRun.forEach((ticks, runIndex) => {
      context.fillStyle = runColour(palette, runIndex);
      paintTicks(canvas, ticks, top + runIndex * share, share);
    });
  }
  context.fillStyle = lane.kind === "problems" ? palette.danger : palette.text;
  paintSpans(canvas, lane.spans, top + height / 2 - 1.5, 3);
  paintDiamonds(canvas, lane.spans, top + height / 2);
}

export function paintLanes(canvas: LaneCanvas, lanes: Lane[], height: number): void {
  paintRuler(canvas, height);
  let top = RULER_HEIGHT;
  for (const lane of lanes) {
    paintLane(canvas, lane, top + 2, laneHeight(lane) - 4);
    top += laneHeight(lane);
  }
}
