// Paints a 3D drawing. Solids go through a raster. Lines are stroked on the canvas, which smooths and dashes them, and
// the raster's depths say which of their parts are hidden. Marks lie over all, so a buried object can still be found.
import type { Solid } from "retick";
import type { Box } from "../../geometry.ts";
import { clamp, roundStep } from "../../numbers.ts";
import {
  add,
  fromUpright,
  ORIGIN,
  positionOf,
  solidBodiesOf,
  type Orbit,
  type UpAxis,
  type Vector,
} from "../../space.ts";
import { runColour, type Size } from "../../widgets/canvas.ts";
import { paintLabels } from "./labels.ts";
import { directionInView, boxAround, toView, type Lens } from "./lens.ts";
import type { SceneLayers } from "./paint-scene.ts";
import { dotRadiusFor, markDiffering, markSelected, strokeHighlight, type Surface } from "./painter.ts";
import { drawPixels, pixelOf } from "./pixels.ts";
import { Raster } from "./raster.ts";
import { fillSolids, outlinesOf } from "./solids.ts";

/** A small scene is filled at up to twice its size, which smooths the edges. */
const RASTER_PIXELS = 700_000;
const GROUND_LINES_EACH_SIDE = 10;
const HIDDEN_LINE_OPACITY = 0.35;
const MAX_STALKS = 100;
/** Among more solids than this, most are a few pixels wide, and would be all outline. */
const MAX_OUTLINED_SOLIDS = 3000;
const INK = { onDark: "#a3adbb", onLight: "#3f4753" };
const COMPASS = { margin: 30, armPixels: 16 };

export interface Viewpoint {
  size: Size;
  orbit: Orbit;
  up: UpAxis;
  lens: Lens;
}

interface SpacePainter extends Surface, Viewpoint {
  raster: Raster;
  /** Raster pixels in one of the screen. */
  density: number;
  /** For the ground, the compass and the like. */
  ink: string;
}

/** A scene and its thumbnails are painted in turn, and each keeps its size. */
let rasters: Raster[] = [];

function rasterFor({ size, lens }: Viewpoint): Pick<SpacePainter, "raster" | "density"> {
  const density = clamp(Math.sqrt(RASTER_PIXELS / (size.width * size.height)), 1, 2);
  const [width, height] = [size.width, size.height].map((side) => Math.max(2, Math.ceil(side * density)));
  const raster =
    rasters.find((each) => each.width === width && each.height === height) ?? new Raster(width, height);
  rasters = [raster, ...rasters.filter((each) => each !== raster).slice(0, 1)];
  raster.clear({
    ...lens,
    focal: lens.focal * density,
    centre: { x: lens.centre.x * density, y: lens.centre.y * density },
  });
  return { raster, density };
}

/** A game's background is light or dark whatever the theme is. */
function inkOn(background: string | undefined): string | undefined {
  const pixel = pixelOf(background ?? "transparent");
  const [red, green, blue, alpha] = [0, 8, 16, 24].map((shift) => (pixel >>> shift) & 0xff);
  if (alpha < 128) return undefined;
  return 0.3 * red + 0.6 * green + 0.1 * blue < 128 ? INK.onDark : INK.onLight;
}

/** Strokes lines in view space by calling `stroke`. Their hidden parts are left out, or with `hiddenOpacity` are faint. */
function strokeLines(
  { context, raster, density }: SpacePainter,
  lines: Vector[][],
  stroke: () => void,
  hiddenOpacity = 0,
): void {
  const opacity = context.globalAlpha;
  for (const wantsHidden of hiddenOpacity > 0 ? [true, false] : [false]) {
    context.beginPath();
    let pen = { x: NaN, y: NaN };
    for (const line of lines)
      for (let index = 1; index < line.length; index++)
        raster.traceSegment(line[index - 1], line[index], (from, to, isHidden) => {
          if (isHidden !== wantsHidden) return;
          if (!(Math.hypot(from.x - pen.x, from.y - pen.y) < 0.01))
            context.moveTo(from.x / density, from.y / density);
          context.lineTo(to.x / density, to.y / density);
          pen = to;
        });
    context.globalAlpha = wantsHidden ? opacity * hiddenOpacity : opacity;
    stroke();
  }
}

const pen =
  ({ context }: Surface, colour: string, lineWidth = 1, dashes: number[] = []) =>
  (): void => {
    context.strokeStyle = colour;
    context.lineWidth = lineWidth;
    context.setLineDash(dashes);
    context.stroke();
    context.setLineDash([]);
  };

const groundStepOf = ({ distance }: Orbit): number => roundStep(distance / GROUND_LINES_EACH_SIDE / 2);

function paintGround(painter: SpacePainter, height: number): void {
  const { orbit, up, lens, context } = painter;
  const step = groundStepOf(orbit);
  const snap = (value: number): number => Math.round(value / step) * step;
  const middle = { x: snap(orbit.target.x), y: snap(orbit.target.y), z: snap(orbit.target.z), [up]: height };
  const at = (x: number, z: number): Vector =>
    toView(lens, add(middle, fromUpright({ x, y: 0, z }, up), step));
  const reach = GROUND_LINES_EACH_SIDE;
  const lines: Vector[][] = [];
  for (let line = -reach; line <= reach; line++)
    lines.push([at(line, -reach), at(line, reach)], [at(-reach, line), at(reach, line)]);
  context.globalAlpha = 0.3;
  strokeLines(painter, lines, pen(painter, painter.ink));
  context.globalAlpha = 1;
}

/** A line from each object straight to the ground shows its height. It is dashed below the ground. */
function paintStalks(painter: SpacePainter, solids: readonly Solid[], height: number): void {
  const { up, lens, context, palette } = painter;
  const positions = solids.flatMap((solid) => positionOf(solid) ?? []);
  for (const isBelow of [false, true]) {
    const lines = positions
      .filter((position) => position[up] < height === isBelow)
      .map((position) => [toView(lens, position), toView(lens, { ...position, [up]: height })]);
    context.globalAlpha = isBelow ? 1 : 0.6;
    strokeLines(
      painter,
      lines,
      isBelow ? pen(painter, palette.warning, 1, [4, 3]) : pen(painter, painter.ink),
      HIDDEN_LINE_OPACITY,
    );
  }
  context.globalAlpha = 1;
}

/** Which way the axes point, and how wide a square of the ground is. */
function paintCompass(painter: SpacePainter, hasGround: boolean): void {
  const { context, palette, lens, size, orbit } = painter;
  const [x, y] = [size.width - COMPASS.margin, size.height - COMPASS.margin];
  Object.assign(context, {
    font: `10px ${palette.font}`,
    textAlign: "center",
    textBaseline: "middle",
    fillStyle: painter.ink,
  });
  context.beginPath();
  for (const axis of ["x", "y", "z"]) {
    const arm = directionInView(lens, { ...ORIGIN, [axis]: COMPASS.armPixels });
    context.moveTo(x, y);
    context.lineTo(x + arm.x, y + arm.y);
    context.fillText(axis, x + arm.x * 1.4, y + arm.y * 1.4);
  }
  pen(painter, painter.ink)();
  context.textAlign = "right";
  if (hasGround)
    context.fillText(
      `grid ${Number(groundStepOf(orbit).toPrecision(1))}`,
      x - COMPASS.margin,
      size.height - 10,
    );
}

function paintStrokes(
  painter: SpacePainter,
  solids: readonly Solid[],
  accent: string,
  dotRadius: number,
): void {
  const { context, lens } = painter;
  for (const solid of solids) {
    const colour = solid.kind === "line" ? (solid.stroke ?? solid.fill ?? accent) : solid.stroke;
    if (!colour) continue;
    // The edges of a translucent solid stay clear.
    context.globalAlpha = solid.kind === "line" || !solid.fill ? (solid.opacity ?? 1) : 1;
    strokeLines(painter, outlinesOf(solid, lens, dotRadius), pen(painter, colour, solid.lineWidth));
  }
  context.globalAlpha = 1;
}

/** With `hidesShapes`, the game's own picture is on the canvas already, and gets only the marks. */
export function paintSpace(surface: Surface, viewpoint: Viewpoint, layers: SceneLayers): void {
  const { context, palette } = surface;
  const { size, lens } = viewpoint;
  const { picture, differing, selectedPath, trail, hidesShapes, isBare } = layers;
  const { solids = [], view3d: { ground = 0, background } = {} } = picture;
  const ink = inkOn(background) ?? palette.dim;
  const painter = { ...surface, ...viewpoint, ...rasterFor(viewpoint), ink };
  const { raster, density } = painter;
  const accent = runColour(palette, layers.runIndex);
  const dotRadius = dotRadiusFor(solids.length);
  const bodies = (isWanted: (path: string) => boolean): Solid[] => solidBodiesOf(solids, isWanted);
  const boxesOf = (marked: Solid[]): Box[] => marked.flatMap((solid) => boxAround(lens, solid) ?? []);
  const selected = selectedPath === undefined ? [] : bodies((path) => path === selectedPath);

  context.lineJoin = "round";
  if (!hidesShapes || trail.length > 0)
    fillSolids(raster, solids, {
      colourOf: ({ fill }) => pixelOf(fill ?? accent),
      dotRadius: dotRadius * density,
    });
  if (!hidesShapes) {
    context.fillStyle = background ?? "transparent";
    context.fillRect(0, 0, size.width, size.height);
    if (solids.length <= MAX_OUTLINED_SOLIDS) raster.outline();
    drawPixels(context, raster.colours, raster.width, {
      x: 0,
      y: 0,
      width: raster.width / density,
      height: raster.height / density,
    });
    if (ground !== false) {
      paintGround(painter, ground);
      paintStalks(painter, picture.legend && solids.length <= MAX_STALKS ? solids : selected, ground);
    }
    paintStrokes(painter, solids, accent, dotRadius);
    if (!isBare) paintCompass(painter, ground !== false);
  }
  if (layers.ghost?.solids && !hidesShapes) {
    // A solid that names no object is scenery, as in 2D.
    const objects = layers.ghost.solids.filter(({ path }) => path !== undefined);
    const outlines = (objects.length > 0 ? objects : layers.ghost.solids).flatMap((solid) =>
      outlinesOf(solid, lens, dotRadius, true),
    );
    strokeLines(painter, outlines, pen(painter, runColour(palette, 1), 1, [3, 2]), HIDDEN_LINE_OPACITY);
  }
  if (differing.size > 0) markDiffering(surface, boxesOf(bodies((path) => differing.has(path))));
  markSelected(surface, boxesOf(selected));
  const trailInView = trail.map(({ x, y, z = 0 }) => toView(lens, { x, y, z }));
  strokeLines(painter, [trailInView], () => strokeHighlight(context), HIDDEN_LINE_OPACITY);
  if (!isBare && !hidesShapes)
    paintLabels(surface, size, solids, (solid) => boxAround(lens, solid), selectedPath);
}
