// The 3D view needs no GPU: solids are filled into plain arrays, with a depth for each pixel. Sorting whole faces would
// be simpler, but goes wrong where one solid pierces another, which is just what a physics bug looks like. Flat faces
// are filled row by row. Spheres and capsules are found by a ray through each pixel, so they are round at any zoom.
// A pixel's depth is kept as its "nearness", 1 / z, which changes linearly across a flat face, and is 0 for nothing.
import type { Point } from "../../geometry.ts";
import { cross, dot, lengthOf, normalise, subtract, type Vector } from "../../space.ts";
import { atNearPlane, toScreen, type Lens } from "./lens.ts";

/** In view space: from above, and a little from the left and from behind the camera. */
const LIGHT = normalise({ x: -0.35, y: -0.8, z: -0.5 });
const SHADE = { middle: 0.66, swing: 0.34, chequer: 0.75, outline: 0.62 };
/** Of two faces in one plane, the later is seen, whichever way their depths were rounded. */
const TIE = 1 + 1e-6;
/** A line that lies on a face must not sink into it. */
const LINE_LIFT = 1.002;
const LINE_STEP_PIXELS = 2;
export const NO_SOLID = -1;

export interface Paint {
  /** The solid's position in the drawing. */
  id: number;
  /** As a pixel of ImageData: red is the lowest byte. */
  colour: number;
  opacity: number;
}

function shaded(colour: number, shade: number): number {
  const factor = (shade * 256) | 0;
  const redAndBlue = (Math.imul(colour & 0xff_00ff, factor) >>> 8) & 0xff_00ff;
  return redAndBlue | ((((colour & 0xff00) * factor) >>> 8) & 0xff00) | (colour & 0xff00_0000);
}

function blended(under: number, over: number, opacity: number): number {
  const alpha = opacity + ((under >>> 24) / 255) * (1 - opacity);
  const share = opacity / alpha;
  return ((shaded(over, share) & 0xff_ffff) + (shaded(under, 1 - share) & 0xff_ffff)) | ((alpha * 255) << 24);
}

const normalOf = (a: Vector, b: Vector, c: Vector): Vector => cross(subtract(b, a), subtract(c, a));

/** Whether the middle of one of `count` rows or columns lies among three coordinates. */
const spansAPixel = (a: number, b: number, c: number, count: number): boolean =>
  Math.max(0, Math.ceil(Math.min(a, b, c) - 0.5)) < Math.min(count, Math.ceil(Math.max(a, b, c) - 0.5));

export class Raster {
  readonly width: number;
  readonly height: number;
  readonly colours: Int32Array<ArrayBuffer>;
  /** Which solid each pixel shows. */
  readonly ids: Int32Array;
  readonly #nearness: Float32Array;
  /** In this raster's pixels. */
  lens!: Lens;

  constructor(width: number, height: number) {
    this.width = width;
    this.height = height;
    this.colours = new Int32Array(width * height);
    this.ids = new Int32Array(width * height);
    this.#nearness = new Float32Array(width * height);
  }

  clear(lens: Lens): void {
    this.lens = lens;
    this.colours.fill(0);
    this.ids.fill(NO_SOLID);
    this.#nearness.fill(0);
  }

  /** Translucent solids do not write depth, so they must be drawn after all opaque ones. */
  #set(at: number, nearness: number, colour: number, { id, opacity }: Paint): void {
    if (opacity < 1) {
      if (opacity > 0) this.colours[at] = blended(this.colours[at], colour, opacity);
      if (this.#nearness[at] === 0 || opacity >= 0.5) this.ids[at] = id;
      return;
    }
    this.#nearness[at] = nearness;
    this.colours[at] = colour;
    this.ids[at] = id;
  }

  /** A flat, convex face in view space. With `inside`, a point within its solid, the face is left out if it looks away. */
  fillFace(corners: Vector[], paint: Paint, inside?: Vector): void {
    const { lens } = this;
    const normal = normalOf(corners[0], corners[1], corners[2]);
    const offset = dot(normal, corners[0]);
    if (inside && (dot(normal, inside) - offset) * offset < 0) return;
    const points: Point[] = [];
    for (let index = 0; index < corners.length; index++) {
      const from = corners[index];
      const to = corners[(index + 1) % corners.length];
      if (from.z >= lens.near) points.push(toScreen(lens, from));
      if (from.z >= lens.near !== to.z >= lens.near) points.push(toScreen(lens, atNearPlane(lens, from, to)));
    }
    this.#fillPolygon(points, normal, offset, paint);
  }

  /** Most triangles of a large mesh are off the raster or between its pixels, and are skipped at little cost. */
  fillTriangles(vertices: Vector[], indices: Uint32Array, paint: Paint): void {
    const { lens, width, height } = this;
    const points = vertices.map((vertex) => toScreen(lens, vertex));
    for (let at = 0; at < indices.length; at += 3) {
      const a = vertices[indices[at]];
      const b = vertices[indices[at + 1]];
      const c = vertices[indices[at + 2]];
      if (Math.min(a.z, b.z, c.z) < lens.near) {
        if (Math.max(a.z, b.z, c.z) >= lens.near) this.fillFace([a, b, c], paint);
        continue;
      }
      const p = points[indices[at]];
      const q = points[indices[at + 1]];
      const r = points[indices[at + 2]];
      if (!spansAPixel(p.y, q.y, r.y, height) || !spansAPixel(p.x, q.x, r.x, width)) continue;
      const normal = normalOf(a, b, c);
      this.#fillPolygon([p, q, r], normal, dot(normal, a), paint);
    }
  }

  /** `points` are on the raster. In view space, the face is where `dot(normal, point)` is `offset`. */
  #fillPolygon(points: Point[], normal: Vector, offset: number, paint: Paint): void {
    if (!offset || !Number.isFinite(offset)) return;
    const { lens, width } = this;
    let top = Infinity;
    let bottom = -Infinity;
    for (let index = 0; index < points.length; index++) {
      top = Math.min(top, points[index].y);
      bottom = Math.max(bottom, points[index].y);
    }
    const light = (dot(normal, LIGHT) / lengthOf(normal)) * -Math.sign(offset);
    const colour = shaded(paint.colour, SHADE.middle + SHADE.swing * light);
    const perX = normal.x / offset / lens.focal;
    const perY = normal.y / offset / lens.focal;
    const atOrigin = normal.z / offset + perX * (0.5 - lens.centre.x) + perY * (0.5 - lens.centre.y);
    const depths = this.#nearness;
    const endRow = Math.min(this.height, Math.ceil(bottom - 0.5));
    for (let row = Math.max(0, Math.ceil(top - 0.5)); row < endRow; row++) {
      let left = Infinity;
      let right = -Infinity;
      for (let index = 0, from = points[points.length - 1]; index < points.length; from = points[index++]) {
        const to = points[index];
        if (from.y > row + 0.5 === to.y > row + 0.5) continue;
        const x = from.x + ((row + 0.5 - from.y) / (to.y - from.y)) * (to.x - from.x);
        left = Math.min(left, x);
        right = Math.max(right, x);
      }
      const start = Math.min(width, Math.max(0, Math.ceil(left - 0.5))) | 0;
      const end = (row * width + Math.max(0, Math.min(width, Math.ceil(right - 0.5)))) | 0;
      let nearness = atOrigin + perY * row + perX * start;
      for (let at = (row * width + start) | 0; at < end; at++, nearness += perX)
        if (nearness * TIE >= depths[at]) this.#set(at, nearness, colour, paint);
    }
  }

  /** All within `radius` of a segment in view space. With `axes`, it is chequered by the planes across them. */
  fillCapsule(from: Vector, to: Vector, radius: number, paint: Paint, axes?: Vector[]): void {
    const { centre, focal, near } = this.lens;
    const nearest = Math.max(near, Math.min(from.z, to.z) - radius);
    const farthest = Math.max(from.z, to.z) + radius;
    if (!(farthest > near)) return;
    const firstPixel = (side: number, middle: number): number =>
      Math.max(0, Math.floor(middle + (focal * side) / (side < 0 ? nearest : farthest)));
    const endPixel = (side: number, middle: number, count: number): number =>
      Math.min(count, Math.ceil(middle + (focal * side) / (side > 0 ? nearest : farthest)));
    const firstColumn = firstPixel(Math.min(from.x, to.x) - radius, centre.x);
    const endColumn = endPixel(Math.max(from.x, to.x) + radius, centre.x, this.width);
    const endRow = endPixel(Math.max(from.y, to.y) + radius, centre.y, this.height);
    const length = lengthOf(subtract(to, from));
    const axis = normalise(subtract(to, from));
    const fromAlong = dot(from, axis);
    const fromAcross = dot(from, from) - fromAlong * fromAlong - radius * radius;

    for (let row = firstPixel(Math.min(from.y, to.y) - radius, centre.y); row < endRow; row++) {
      const v = (row + 0.5 - centre.y) / focal;
      for (let column = firstColumn; column < endColumn; column++) {
        // The ray is z * (u, v, 1). Where it meets the endless cylinder says which of the spheres along the segment it hits.
        const u = (column + 0.5 - centre.x) / focal;
        const raySquare = u * u + v * v + 1;
        let along = 0;
        if (length > 0) {
          const rayAlong = u * axis.x + v * axis.y + axis.z;
          const square = Math.max(1e-12, raySquare - rayAlong * rayAlong);
          const half = u * from.x + v * from.y + from.z - rayAlong * fromAlong;
          const root = half * half - square * fromAcross;
          if (root < 0) continue;
          along = Math.max(0, Math.min(length, ((half - Math.sqrt(root)) / square) * rayAlong - fromAlong));
        }
        const x = from.x + axis.x * along;
        const y = from.y + axis.y * along;
        const z = from.z + axis.z * along;
        const half = u * x + v * y + z;
        const root = half * half - raySquare * (x * x + y * y + z * z - radius * radius);
        if (root < 0) continue;
        const depth = (half - Math.sqrt(root)) / raySquare;
        const at = row * this.width + column;
        if (!(depth >= near && TIE / depth >= this.#nearness[at])) continue;
        const normal = { x: u * depth - x, y: v * depth - y, z: depth - z };
        let shade = SHADE.middle + (SHADE.swing * dot(normal, LIGHT)) / radius;
        if (axes && dot(normal, axes[0]) * dot(normal, axes[1]) * dot(normal, axes[2]) < 0)
          shade *= SHADE.chequer;
        this.#set(at, 1 / depth, shaded(paint.colour, shade), paint);
      }
    }
  }

  /** Darkens the pixels at which one solid borders on another, or crates of one colour would run together. */
  outline(): void {
    const { ids, colours, width } = this;
    for (let at = 0, end = ids.length - width; at < end; at++) {
      const id = ids[at];
      if (id === NO_SOLID) continue;
      const beside = ids[at + 1];
      const below = ids[at + width];
      if ((beside !== id && beside !== NO_SOLID) || (below !== id && below !== NO_SOLID))
        colours[at] = shaded(colours[at], SHADE.outline);
    }
  }

  /** Calls `visit` with each part of a segment in view space that is on the raster, and whether a solid hides it. */
  traceSegment(from: Vector, to: Vector, visit: (from: Point, to: Point, isHidden: boolean) => void): void {
    const { lens, width, height } = this;
    if (from.z < lens.near && to.z < lens.near) return;
    if (from.z < lens.near) from = atNearPlane(lens, from, to);
    else if (to.z < lens.near) to = atNearPlane(lens, from, to);
    const [start, end] = [toScreen(lens, from), toScreen(lens, to)];
    const [dx, dy] = [end.x - start.x || 1e-9, end.y - start.y || 1e-9];
    if (!Number.isFinite(start.x + start.y + end.x + end.y)) return;
    const [left, right, top, bottom] = [
      -start.x / dx,
      (width - start.x) / dx,
      -start.y / dy,
      (height - start.y) / dy,
    ];
    const first = Math.max(0, Math.min(left, right), Math.min(top, bottom));
    const last = Math.min(1, Math.max(left, right), Math.max(top, bottom));
    if (!(first < last)) return;
    const pointAt = (share: number): Point => ({ x: start.x + dx * share, y: start.y + dy * share });
    const stepCount = Math.min(
      width + height,
      Math.ceil((Math.hypot(dx, dy) * (last - first)) / LINE_STEP_PIXELS),
    );
    const step = (last - first) / stepCount;
    let partStart = first;
    let wasHidden = false;
    for (let index = 0; index < stepCount; index++) {
      const share = first + (index + 0.5) * step;
      const nearness = (1 - share) / from.z + share / to.z;
      const isHidden = this.#hides(start.x + dx * share, start.y + dy * share, nearness * LINE_LIFT);
      if (index > 0 && isHidden !== wasHidden)
        visit(pointAt(partStart), pointAt((partStart = share - step / 2)), wasHidden);
      wasHidden = isHidden;
    }
    visit(pointAt(partStart), pointAt(last), wasHidden);
  }

  /** A face's depth at a point lies among those of the four pixels around it. */
  #hides(x: number, y: number, nearness: number): boolean {
    const { width } = this;
    const depths = this.#nearness;
    const column = Math.max(0, Math.min(width - 2, Math.floor(x - 0.5)));
    const at = Math.max(0, Math.min(this.height - 2, Math.floor(y - 0.5))) * width + column;
    return nearness < Math.min(depths[at], depths[at + 1], depths[at + width], depths[at + width + 1]);
  }
}
