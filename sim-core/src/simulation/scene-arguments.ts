// Checks what `draw` hands to the scene, and copies it as plain data, since the state goes on changing. An argument of
// the wrong kind is refused by name. NaN is let through: it is a fault in the game's state, and the rest must still show.
import { RetickError } from "../errors.ts";
import { toNumber as fixedToNumber } from "../math/fixed/representation.ts";
import { previewOf } from "../state/describe.ts";
import { isObject, kindOf } from "../state/kinds.ts";
import type {
  Coordinate,
  DrawnGrid,
  DrawnImage,
  DrawnRotation,
  DrawnVector,
  ImageStyle,
  Scene,
} from "./scene.ts";

type Method = keyof Scene;

const MAX_GRID_CELLS = 4096 * 4096;
const MAX_PALETTE_COLOURS = 65_536;

export function refuse(method: Method, argument: string, expected: string, found: unknown): never {
  throw new RetickError(
    "misuse",
    `scene.${method}: \`${argument}\` must be ${expected}, but is ${previewOf(found)}.`,
  );
}

export const toNumber = (value: Coordinate): number =>
  typeof value === "object" ? fixedToNumber(value) : Number(value);

const isCoordinate = (value: unknown): value is Coordinate =>
  typeof value === "number" || typeof value === "bigint" || kindOf(value) === "fixed";

const isList = (value: unknown): value is ArrayLike<unknown> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

export function numberOf(value: unknown, method: Method, argument: string): number {
  return isCoordinate(value) ? toNumber(value) : refuse(method, argument, "a number or a Fixed", value);
}

export function positiveOf(value: unknown, method: Method, argument: string): number {
  const number = numberOf(value, method, argument);
  return number > 0 && number < Infinity ? number : refuse(method, argument, "above 0", value);
}

export function choiceOf<Choice extends string>(
  value: unknown,
  choices: Choice[],
  method: Method,
  argument: string,
): Choice {
  const expected = (): string => choices.map((choice) => `"${choice}"`).join(" or ");
  return choices.find((choice) => choice === value) ?? refuse(method, argument, expected(), value);
}

/** A number is 0xRRGGBB, as three.js and Phaser write colours. */
export const colourOf = (value: unknown): string =>
  typeof value === "number" ? `#${(value & 0xff_ffff).toString(16).padStart(6, "0")}` : String(value);

function componentsOf(value: unknown): unknown[] {
  if (isList(value)) return [value[0], value[1], value[2], value[3]];
  const { x, y, z, w } = (value ?? {}) as Record<string, unknown>;
  return [x, y, z, w];
}

export function vectorOf(value: unknown, method: Method, argument: string): DrawnVector {
  const [x, y, z] = componentsOf(value);
  return isCoordinate(x) && isCoordinate(y) && isCoordinate(z)
    ? { x: toNumber(x), y: toNumber(y), z: toNumber(z) }
    : refuse(method, argument, "{ x, y, z } or [x, y, z]", value);
}

export function vectorsOf(value: unknown, method: Method, argument: string): DrawnVector[] {
  if (!isList(value)) refuse(method, argument, "a list of vectors", value);
  return Array.from(value, (vector, index) => vectorOf(vector, method, `${argument}[${index}]`));
}

/** One number stands for all three sides. */
export const sizeOf = (value: unknown, method: Method, argument: string): DrawnVector =>
  vectorOf(isCoordinate(value) ? [value, value, value] : value, method, argument);

export function rotationOf(value: unknown, method: Method): DrawnRotation | undefined {
  if (value === undefined) return undefined;
  const components = componentsOf(value);
  if (!components.every(isCoordinate))
    refuse(method, "rotation", "a quaternion, { x, y, z, w } or [x, y, z, w]", value);
  const [x, y, z, w] = components.map(toNumber);
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  // A solid whose rotation has gone wrong is still shown where it is.
  return length > 0 && length < Infinity
    ? { x: x / length, y: y / length, z: z / length, w: w / length }
    : undefined;
}

export function meshOf(
  given: unknown,
  givenIndices: unknown,
): { vertices: Float64Array; indices: Uint32Array } {
  if (!isList(given))
    refuse("mesh", "vertices", "a list of vectors, or a flat list of x, y and z values", given);
  const vertices =
    isObject(given[0]) && !isCoordinate(given[0])
      ? new Float64Array(vectorsOf(given, "mesh", "vertices").flatMap(({ x, y, z }) => [x, y, z]))
      : copyOfNumbers(given, "mesh", "vertices");
  const vertexCount = vertices.length / 3;
  if (!Number.isInteger(vertexCount)) refuse("mesh", "vertices.length", "a multiple of 3", vertices.length);
  const listed = givenIndices ?? new Uint32Array(vertexCount).map((_, index) => index);
  if (!isList(listed)) refuse("mesh", "indices", "a list with three indices for each triangle", listed);
  if (listed.length % 3 !== 0)
    refuse(
      "mesh",
      givenIndices ? "indices.length" : "vertices",
      "enough for whole triangles",
      givenIndices ? listed.length : given,
    );
  const indices = new Uint32Array(listed.length);
  for (let at = 0; at < indices.length; at++) {
    const index = listed[at];
    if (typeof index !== "number" || index >>> 0 !== index || index >= vertexCount)
      refuse("mesh", `indices[${at}]`, `the index of one of the ${vertexCount} vertices`, index);
    indices[at] = index;
  }
  return { vertices, indices };
}

function copyOfNumbers(list: ArrayLike<unknown>, method: Method, argument: string): Float64Array {
  const numbers = new Float64Array(list.length);
  for (let at = 0; at < numbers.length; at++) {
    const value = list[at];
    numbers[at] =
      typeof value === "number" || (typeof value === "boolean" && method === "grid")
        ? Number(value)
        : numberOf(value, method, `${argument}[${at}]`);
  }
  return numbers;
}

export function imageOf(name: unknown, { source, flipX, flipY }: ImageStyle = {}): DrawnImage {
  if (typeof name !== "string" || name === "")
    refuse("image", "name", "an asset's name or an imported image", name);
  const image: DrawnImage = { name };
  if (source)
    image.source = {
      x: numberOf(source.x, "image", "source.x"),
      y: numberOf(source.y, "image", "source.y"),
      width: positiveOf(source.width, "image", "source.width"),
      height: positiveOf(source.height, "image", "source.height"),
    };
  if (flipX) image.flipX = true;
  if (flipY) image.flipY = true;
  return image;
}

export function gridOf(cells: unknown, columns: number, palette: unknown, range: unknown): DrawnGrid {
  if (!isList(cells)) refuse("grid", "cells", "a typed array or an array of numbers", cells);
  if (isList(cells[0])) refuse("grid", "cells", "one flat list, row after row", cells);
  if (cells.length > MAX_GRID_CELLS)
    refuse("grid", "cells.length", `at most ${MAX_GRID_CELLS}`, cells.length);
  if (!Number.isInteger(columns) || columns < 1 || cells.length % columns !== 0)
    refuse("grid", "columns", `a whole number that divides the ${cells.length} cells`, columns);
  if (!isList(palette) || palette.length === 0 || palette.length > MAX_PALETTE_COLOURS)
    refuse("grid", "palette", `a list of 1 to ${MAX_PALETTE_COLOURS} colours`, palette);
  const isTyped = ArrayBuffer.isView(cells) && typeof cells[0] === "number";
  return {
    // Node's Buffer has a `slice` that does not copy.
    cells: isTyped ? Uint8Array.prototype.slice.call(cells) : copyOfNumbers(cells, "grid", "cells"),
    columns,
    palette: Array.from(palette, (colour, index) =>
      isObject(colour)
        ? refuse("grid", `palette[${index}]`, "a CSS colour or 0xRRGGBB", colour)
        : colourOf(colour ?? "transparent"),
    ),
    range: range === undefined ? undefined : rangeOf(range),
  };
}

function rangeOf(range: unknown): [number, number] {
  const [first, last] = componentsOf(range).map((end) => (isCoordinate(end) ? toNumber(end) : NaN));
  return Number.isNaN(last - first) ? refuse("grid", "range", "[first, last]", range) : [first, last];
}
