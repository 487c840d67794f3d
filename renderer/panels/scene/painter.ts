// What the 2D and the 3D view paint alike: the marks around objects, and their labels.
import type { Box } from "../../geometry.ts";
import type { Palette, Size } from "../../widgets/canvas.ts";

export type Context = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

export interface Surface {
  context: Context;
  palette: Palette;
}

const SMALLEST_MARK_PIXELS = 6;
const MARK_GAP_PIXELS = 1.5;
const LABEL = { pixels: 11, gap: 4 };
/** A scene has room for a label in about this many square pixels. With more objects in view, labels would hide them. */
const PIXELS_PER_LABEL = 3000;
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

const overlap = (a: Box, b: Box): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Writes the labels that do not run into each other. In a crowd, only the selection keeps its label. */
export function paintLabels<Drawn extends { label?: string; path?: string }>(
  { context, palette }: Surface,
  size: Size,
  drawn: readonly Drawn[],
  boxOf: (each: Drawn) => Box | undefined,
  selectedPath: string | undefined,
): void {
  const screen = { x: 0, y: 0, ...size };
  const room = (size.width * size.height) / PIXELS_PER_LABEL;
  function inView(candidates: readonly Drawn[]): { label: string; box: Box }[] {
    const found: { label: string; box: Box }[] = [];
    for (const each of candidates) {
      const box = each.label ? boxOf(each) : undefined;
      if (box && overlap(box, screen) && found.push({ label: each.label!, box }) > room) return [];
    }
    return found;
  }
  const selected = selectedPath === undefined ? [] : drawn.filter(({ path }) => path === selectedPath);
  const written: Box[] = [];
  context.save();
  Object.assign(context, {
    font: `${LABEL.pixels}px ${palette.font}`,
    textAlign: "left",
    textBaseline: "top",
  });
  Object.assign(context, {
    fillStyle: palette.text,
    strokeStyle: palette.panel,
    lineWidth: 3,
    lineJoin: "round",
  });
  for (const { label, box } of [...inView(selected), ...inView(drawn)]) {
    const { width } = context.measureText(label);
    const [middle, reach] = [
      box.x + box.width / 2,
      Math.max(box.width / 2, SMALLEST_MARK_PIXELS) + LABEL.gap,
    ];
    const x = middle + reach + width > size.width ? middle - reach - width : middle + reach;
    const place = { x, y: box.y + (box.height - LABEL.pixels) / 2, width, height: LABEL.pixels };
    if (written.some((other) => overlap(place, other))) continue;
    written.push(place);
    context.strokeText(label, place.x, place.y);
    context.fillText(label, place.x, place.y);
  }
  context.restore();
}
