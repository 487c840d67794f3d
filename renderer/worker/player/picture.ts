import {
  appendSegment,
  childCount,
  childrenOf,
  indexOfChild,
  kindOf,
  numericValueOf,
  parsePath,
  pathsOfObjects,
  readChild,
  ROOT_PATH,
  type Drawing,
  type Frame,
  type Shape,
} from "retick";
import { walk } from "../values.ts";

const POSITION_FIELDS = ["pos", "position", "translation", "location", "center", "centre"];
/** Vectors under these names have an x and a y, but are not positions. */
const NOT_A_POSITION =
  /^(vel|linvel|angvel|acc|force|gravity|wind|size|scale|dir|heading|facing|normal|input|rotation|speed)/i;
const MAX_PLOTTED_NODES = 500_000;

const fieldOf = (value: unknown, name: string): unknown => readChild(value, { kind: "field", name });
const cellOf = (value: unknown, index: number): number | undefined =>
  numericValueOf(readChild(value, { kind: "index", index }));

function pointOf(value: unknown, takesPairs: boolean): { x: number; y: number } | undefined {
  const x = numericValueOf(fieldOf(value, "x")) ?? (takesPairs ? cellOf(value, 0) : undefined);
  const y = numericValueOf(fieldOf(value, "y")) ?? (takesPairs ? cellOf(value, 1) : undefined);
  return x === undefined || y === undefined ? undefined : { x, y };
}

function dotOf(value: unknown, path: string): Shape | undefined {
  if (kindOf(value) !== "object") return undefined;
  const point = POSITION_FIELDS.reduce(
    (found, name) => found ?? pointOf(fieldOf(value, name), true),
    pointOf(value, false),
  );
  const radius = numericValueOf(fieldOf(value, "radius")) ?? 0;
  return point && { kind: "circle", ...point, radius, path };
}

/** Positions that are kept as an `x` column and a `y` column. */
function columnDotsOf(value: unknown, path: string): Shape[] {
  const [xs, ys] = [fieldOf(value, "x"), fieldOf(value, "y")];
  const xPath = appendSegment(path, { kind: "field", name: "x" });
  return childrenOf(xs, 0, childCount(ys) && MAX_PLOTTED_NODES).flatMap(({ segment, value: cell }, index) => {
    const [x, y] = [numericValueOf(cell), cellOf(ys, index)];
    return x === undefined || y === undefined
      ? []
      : { kind: "circle", x, y, radius: 0, path: appendSegment(xPath, segment) };
  });
}

/** A dot for each object that has a position. */
export function plotPositions(data: unknown): Shape[] {
  const dots = new Map<object, Shape>();
  const columnDots = [columnDotsOf(data, ROOT_PATH)];
  const rootDot = dotOf(data, ROOT_PATH);
  if (rootDot) dots.set(data as object, rootDot);
  let nodeCount = 0;
  const isVector = (name: string): boolean =>
    NOT_A_POSITION.test(name) || (rootDot !== undefined && POSITION_FIELDS.includes(name));
  for (const { value, path, segment } of walk(
    data,
    (node) => !dots.has(node.value as object) && kindOf(node.value) !== "binary",
  )) {
    if (++nodeCount > MAX_PLOTTED_NODES) break;
    if (kindOf(value) !== "object" || (segment.kind === "field" && isVector(segment.name))) continue;
    const dot = dotOf(value, path);
    if (dot) dots.set(value as object, dot);
    else columnDots.push(columnDotsOf(value, path));
  }
  // An object that several fields refer to goes by the same path as in the diff.
  for (const [object, path] of pathsOfObjects(data, new Set(dots.keys())))
    (dots.get(object) as Shape).path = path;
  return [...dots.values(), ...columnDots.flat()];
}

/** The path as the tree and the diff write it: by id, where `draw` gave an index. Undefined if it is no path. */
export function treePathOf(data: unknown, path: string, keys?: readonly string[]): string | undefined {
  if (!keys && /^[\w$]+\[id=\d+\]$/.test(path)) return path;
  try {
    let value = data;
    return parsePath(path).reduce((outer, segment) => {
      const position = segment.kind === "index" || segment.kind === "id" ? indexOfChild(value, segment) : -1;
      const named = position < 0 ? segment : childrenOf(value, position, 1)[0].segment;
      value = readChild(value, segment);
      return appendSegment(outer, named);
    }, ROOT_PATH);
  } catch {
    return undefined;
  }
}

export function pictureOf({ drawing, shown }: Frame): Drawing {
  if (!drawing) return { shapes: plotPositions(shown.data) };
  const shapes = drawing.shapes.map((shape) => {
    const path = shape.path === undefined ? undefined : treePathOf(shown.data, shape.path, shown.keys);
    return path === shape.path ? shape : { ...shape, path };
  });
  return { ...drawing, shapes };
}
