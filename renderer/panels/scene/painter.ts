// What the 2D and the 3D view paint alike: dots, and the marks around objects.
import type { Box } from "../../geometry.ts";
import type { Palette } from "../../widgets/canvas.ts";

export type Context = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

export interface Surface {
  context: Context;
  palette: Palette;
}

const SMALLEST_MARK_PIXELS = 6;
const MARK_GAP_PIXELS = 1.5;
/** Dots shrink as they grow many, so that they do not run together. */
const DOT_RADII = [
  { upTo: 300, pixels: 4 },
  { upTo: 3000, pixels: 2.5 },
  { upTo: Infinity, pixels: 1.25 },
];

export const dotRadiusFor = (dotCount: number): number =>
  DOT_RADII.find(({ upTo }) => dotCount <= upTo)!.pixels;

function traceBoxes(context: Context, boxes: Iterable<Box>, gap: number): void {
  context.beginPath();
  for (const box of boxes) {
    const [width, height] = [box.width, box.height].map(
      (side) => Math.max(side, SMALLEST_MARK_PIXELS) + 2 * gap,
    );
    context.roundRect(box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width, height, 2);
  }
}

/** Light on dark, so that it reads on any background that a game chooses. */
export function strokeHighlight(context: Context): void {
  for (const [colour, lineWidth] of [
    ["#000a", 3.5],
    ["#fff", 1.5],
  ] as const) {
    context.strokeStyle = colour;
    context.lineWidth = lineWidth;
    context.stroke();
  }
}

/** The boxes are on the screen, here and below. */
export function markDiffering({ context, palette }: Surface, boxes: Box[]): void {
  traceBoxes(context, boxes, MARK_GAP_PIXELS);
  context.strokeStyle = palette.differs;
  context.lineWidth = 1;
  context.stroke();
}

export function markSelected({ context }: Surface, boxes: Box[]): void {
  traceBoxes(context, boxes, 3 * MARK_GAP_PIXELS);
  strokeHighlight(context);
}
