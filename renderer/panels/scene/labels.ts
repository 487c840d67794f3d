import { centreOf, type Box } from "../../geometry.ts";
import type { Size } from "../../widgets/canvas.ts";
import type { Surface } from "./painter.ts";

const LABEL = { pixels: 11, gap: 4, leastReach: 6 };
/** A scene has room for a label in about this many square pixels. With more objects in view, labels would hide them. */
const PIXELS_PER_LABEL = 3000;

interface Labelled {
  label: string;
  /** Around the object, on the screen. */
  box: Box;
  isSelected?: boolean;
}

const overlap = (a: Box, b: Box): boolean =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** Where a label can stand: to the right of a box, to its left, above it or below it. */
function placesBeside(box: Box, width: number): Box[] {
  const { x, y } = centreOf(box);
  const height = LABEL.pixels;
  const [across, down] = [box.width, box.height].map(
    (side) => Math.max(side / 2, LABEL.leastReach) + LABEL.gap,
  );
  return [
    { x: x + across, y: y - height / 2, width, height },
    { x: x - across - width, y: y - height / 2, width, height },
    { x: x - width / 2, y: y - down - height, width, height },
    { x: x - width / 2, y: y + down, width, height },
  ];
}

/** The labels that find a place on the screen where they cover no other label and no dot. The selection always has its label. */
export function placeLabels(
  size: Size,
  labelled: readonly Labelled[],
  widthOf: (label: string) => number,
): { label: string; place: Box }[] {
  const isOnScreen = ({ x, y, width, height }: Box): boolean =>
    x >= 0 && y >= 0 && x + width <= size.width && y + height <= size.height;
  const taken = labelled
    .filter(({ box }) => Math.max(box.width, box.height) <= LABEL.pixels)
    .map(({ box }) => centreOf(box))
    .map(({ x, y }) => ({ x: x - LABEL.gap, y: y - LABEL.gap, width: 2 * LABEL.gap, height: 2 * LABEL.gap }));
  return labelled.flatMap(({ label, box, isSelected }) => {
    const places = placesBeside(box, widthOf(label)).filter(isOnScreen);
    const place =
      places.find((each) => !taken.some((other) => overlap(each, other))) ?? (isSelected && places.at(0));
    if (!place) return [];
    taken.push(place);
    return { label, place };
  });
}

/** In a crowd, only the selection keeps its label. */
export function paintLabels<Drawn extends { label?: string; path?: string }>(
  { context, palette }: Surface,
  size: Size,
  drawn: readonly Drawn[],
  boxOf: (each: Drawn) => Box | undefined,
  selectedPath: string | undefined,
): void {
  const screen = { x: 0, y: 0, ...size };
  const room = (size.width * size.height) / PIXELS_PER_LABEL;
  function inView(isSelected: boolean): Labelled[] {
    const found: Labelled[] = [];
    for (const each of drawn) {
      const { label, path } = each;
      if (!label || (path !== undefined && path === selectedPath) !== isSelected) continue;
      const box = boxOf(each);
      if (box && overlap(box, screen) && found.push({ label, box, isSelected }) > room) return [];
    }
    return found;
  }
  context.save();
  Object.assign(context, {
    font: `${LABEL.pixels}px ${palette.font}`,
    textAlign: "left",
    textBaseline: "top",
    fillStyle: palette.text,
    strokeStyle: palette.panel,
    lineWidth: 3,
    lineJoin: "round",
  });
  const widthOf = (label: string): number => context.measureText(label).width;
  for (const { label, place } of placeLabels(size, [...inView(true), ...inView(false)], widthOf)) {
    context.strokeText(label, place.x, place.y);
    context.fillText(label, place.x, place.y);
  }
  context.restore();
}
