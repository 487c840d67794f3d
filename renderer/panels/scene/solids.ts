// Takes solids apart into what a raster fills and into lines, and finds the solid under a click.
import type { Solid } from "retick";
import type { Point } from "../../geometry.ts";
import {
  add,
  cross,
  dot,
  hullOf,
  normalise,
  radiusOf,
  rotate,
  scale,
  subtract,
  type Vector,
} from "../../space.ts";
import { directionInView, toView, type Lens } from "./lens.ts";
import { NO_SOLID, Raster, type Paint } from "./raster.ts";

/** By the indices of `hullOf`'s corners. */
const BOX_FACES = [
  [0, 2, 6, 4],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 3, 7, 6],
  [0, 1, 3, 2],
  [4, 5, 7, 6],
];
const BOX_EDGES = [
  [0, 1, 3, 2, 0, 4, 5, 7, 6, 4],
  [1, 5],
  [2, 6],
  [3, 7],
];
const AXES = [
  { x: 1, y: 0, z: 0 },
  { x: 0, y: 1, z: 0 },
  { x: 0, y: 0, z: 1 },
];
const SMALLEST_RADIUS_PIXELS = 1;
const CIRCLE_SIDES = { fewest: 6, most: 48 };

export interface Look {
  /** A solid's colour as a pixel of ImageData. */
  colourOf(solid: Solid): number;
  /** The radius in the raster's pixels of a sphere whose own is 0. */
  dotRadius: number;
}

function radiusInView(solid: Solid, depth: number, { focal }: Lens, dotRadius: number): number {
  const pixel = depth / focal;
  return Math.max(radiusOf(solid) || dotRadius * pixel, SMALLEST_RADIUS_PIXELS * pixel);
}

function verticesInView(mesh: Solid & { kind: "mesh" }, lens: Lens): Vector[] {
  const { vertices, position, rotation, scale: factors } = mesh;
  const origin = toView(lens, position);
  const [u, v, w] = AXES.map((axis) =>
    directionInView(lens, rotate(scale(axis, dot(axis, factors)), rotation)),
  );
  const placed: Vector[] = [];
  for (let at = 0; at < vertices.length; at += 3) {
    const x = vertices[at];
    const y = vertices[at + 1];
    const z = vertices[at + 2];
    placed.push({
      x: origin.x + x * u.x + y * v.x + z * w.x,
      y: origin.y + x * u.y + y * v.y + z * w.y,
      z: origin.z + x * u.z + y * v.z + z * w.z,
    });
  }
  return placed;
}

function fillSolid(raster: Raster, solid: Solid, paint: Paint, dotRadius: number): void {
  const { lens } = raster;
  if (solid.kind === "mesh") {
    raster.fillTriangles(verticesInView(solid, lens), solid.indices, paint);
  } else if (solid.kind === "box") {
    const corners = hullOf(solid).map((corner) => toView(lens, corner));
    const centre = toView(lens, solid.position);
    for (const face of BOX_FACES)
      raster.fillFace(
        face.map((index) => corners[index]),
        paint,
        centre,
      );
  } else if (solid.kind !== "line") {
    const [from, to = from] = hullOf(solid).map((end) => toView(lens, end));
    const isChequered = solid.kind === "sphere" && solid.rotation;
    const axes = isChequered
      ? AXES.map((axis) => directionInView(lens, rotate(axis, solid.rotation)))
      : undefined;
    raster.fillCapsule(from, to, radiusInView(solid, from.z, lens, dotRadius), paint, axes);
  }
}

export function fillSolids(raster: Raster, solids: readonly Solid[], { colourOf, dotRadius }: Look): void {
  const translucent: { solid: Solid; paint: Paint; depth: number }[] = [];
  solids.forEach((solid, id) => {
    if (solid.kind === "line") return;
    const colour = colourOf(solid);
    // A solid that has only a stroke is a wireframe, which a click can still hit.
    const opacity = solid.stroke && !solid.fill ? 0 : ((solid.opacity ?? 1) * (colour >>> 24)) / 255;
    const paint = { id, colour: colour | 0xff00_0000, opacity };
    if (opacity < 1) translucent.push({ solid, paint, depth: toView(raster.lens, solid.position).z });
    else fillSolid(raster, solid, paint, dotRadius);
  });
  for (const { solid, paint } of translucent.sort((a, b) => b.depth - a.depth))
    fillSolid(raster, solid, paint, dotRadius);
}

/** The lines in view space that show a solid's form. A mesh gives its triangles, or with `isRough` the box around them. */
export function outlinesOf(solid: Solid, lens: Lens, dotRadius: number, isRough = false): Vector[][] {
  if (solid.kind === "mesh" && !isRough) {
    const vertices = verticesInView(solid, lens);
    return Array.from({ length: solid.indices.length / 3 }, (_, triangle) =>
      [0, 1, 2, 0].map((corner) => vertices[solid.indices[3 * triangle + corner]]),
    );
  }
  const hull = hullOf(solid).map((point) => toView(lens, point));
  if (solid.kind === "line" || hull.length === 0) return [hull];
  if (solid.kind === "box" || solid.kind === "mesh")
    return BOX_EDGES.map((edges) => edges.map((index) => hull[index]));
  const [from, to = from] = hull;
  const radius = radiusInView(solid, from.z, lens, dotRadius);
  const sides = Math.max(
    CIRCLE_SIDES.fewest,
    Math.min(CIRCLE_SIDES.most, Math.round((lens.focal * radius) / from.z)),
  );
  // Half a circle around each end, which faces the eye.
  const across = scale(normalise(cross(from, from === to ? AXES[1] : subtract(to, from))), radius);
  const halves = [from, to].flatMap((end, half) => {
    const outward = scale(normalise(cross(end, across)), radius);
    return Array.from({ length: sides + 1 }, (_, side) => {
      const angle = (half + side / sides) * Math.PI;
      return add(add(end, across, Math.cos(angle)), outward, Math.sin(angle));
    });
  });
  return [[...halves, halves[0]]];
}

/** The object that is seen at a point of the screen, or nearest to it within `reach` pixels. */
export function solidPathAt(
  solids: readonly Solid[],
  lens: Lens,
  point: Point,
  reach: number,
  dotRadius: number,
): string | undefined {
  const side = 2 * reach + 1;
  const raster = new Raster(side, side);
  const centre = { x: lens.centre.x - point.x + side / 2, y: lens.centre.y - point.y + side / 2 };
  raster.clear({ ...lens, centre });
  fillSolids(raster, solids, { colourOf: () => -1, dotRadius });
  const seen = new Map<number, { distance: number; isSmall: boolean }>();
  raster.ids.forEach((id, at) => {
    if (id === NO_SOLID) return;
    const [x, y] = [(at % side) - reach, Math.floor(at / side) - reach];
    const { distance = Infinity, isSmall = true } = seen.get(id) ?? {};
    const isOnBorder = Math.max(Math.abs(x), Math.abs(y)) === reach;
    seen.set(id, { distance: Math.min(distance, Math.hypot(x, y)), isSmall: isSmall && !isOnBorder });
  });
  solids.forEach((solid, id) => {
    if (solid.kind !== "line" || solid.path === undefined) return;
    const points = solid.points.map((end) => toView(raster.lens, end));
    for (let index = 1; index < points.length; index++)
      raster.traceSegment(points[index - 1], points[index], (from, to, isHidden) => {
        const distance = Math.hypot(from.x + to.x - side, from.y + to.y - side) / 2;
        if (!isHidden) seen.set(id, { distance, isSmall: distance <= reach / 2 });
      });
  });
  // A click that just misses a small solid in front of a large one still picks the small one.
  const [nearest] = [...seen]
    .filter(([id]) => solids[id].path !== undefined)
    .sort(([, a], [, b]) => Number(b.isSmall) - Number(a.isSmall) || a.distance - b.distance);
  return nearest && solids[nearest[0]].path;
}
