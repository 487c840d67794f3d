// What the scene shows of a game that draws nothing: a dot for each object that has a position, coloured by its kind.
import {
  appendSegment,
  childCount,
  childrenOf,
  describeValue,
  kindOf,
  numericValueOf,
  pathsOfObjects,
  readChild,
  ROOT_PATH,
  type Drawing,
  type PathSegment,
} from "retick";
import type { ShownDrawing } from "../../protocol/packed-drawing.ts";
import { labelOf, walk } from "../values.ts";

const POSITION_FIELDS = ["pos", "position", "translation", "location", "center", "centre"];
/** Vectors under these names have an x and a y, but are not positions. */
const NOT_A_POSITION =
  /^(vel|linvel|angvel|acc|force|gravity|wind|size|scale|dir|heading|facing|normal|input|rotation|speed|quat|orientation|(rot|up|half(extents?)?|extents?)$)/i;
/** The name of a vector's class, or one that a minifier made, says nothing about the object. */
const NOT_A_KIND = /^(Object\b|_?(Vec|Point)(tor)?[234]?D?$|.{0,2}$)/;
/** Such a part only places its owner, and so is labelled with the owner's name. */
const PLACING_PART = /^(.+)\.(transform|body|rigidbody)$/i;
const MAX_PLOTTED_NODES = 500_000;
const MAX_NAME_LENGTH = 32;
const MAX_REMEMBERED_KINDS = 1000;
/**
 * They read in both themes, and none is the colour of the second run or of a difference. A row is used up before the
 * next, so that a few kinds get colours that are far apart.
 */
const COLOURS = [
  ["#3d8fe8", "#2fa866", "#e2603f", "#9a6ae0"],
  ["#a89a1c", "#7d8aa0"],
  ["#1ba8b5", "#b0764c", "#6fb52c", "#5f6cf0"],
];

interface Position {
  x: number;
  y: number;
  z: number | undefined;
}

interface Dot extends Position {
  radius: number;
  path: string;
  kind: string;
  label: string;
}

const capitalisedNames: Record<string, string | undefined> = {};

const exactFieldOf = (value: unknown, name: string): unknown => readChild(value, { kind: "field", name });

/** A dump from C# has `Position`, `X` and `Y`. */
function fieldOf(value: unknown, name: string): unknown {
  if (typeof value !== "object" || value === null || Object.hasOwn(value, name))
    return exactFieldOf(value, name);
  return exactFieldOf(value, (capitalisedNames[name] ??= name[0].toUpperCase() + name.slice(1)));
}

const cellOf = (value: unknown, index: number): number | undefined =>
  numericValueOf(readChild(value, { kind: "index", index }));
const textOf = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value.slice(0, MAX_NAME_LENGTH) : undefined;

function pointOf(value: unknown, takesLists: boolean): Position | undefined {
  const axisOf = (name: string, index: number): number | undefined =>
    numericValueOf(fieldOf(value, name)) ?? (takesLists ? cellOf(value, index) : undefined);
  const x = axisOf("x", 0);
  const y = x === undefined ? undefined : axisOf("y", 1);
  return x === undefined || y === undefined ? undefined : { x, y, z: axisOf("z", 2) };
}

const positionOf = (value: unknown): Position | undefined =>
  POSITION_FIELDS.reduce(
    (found, name) => found ?? pointOf(fieldOf(value, name), true),
    pointOf(value, false),
  );

/** A node of a scene graph that stands at the origin only holds others, whose positions are then the world's. */
const isGroup = (value: unknown, { x, y, z }: Position): boolean =>
  x === 0 && y === 0 && !z && childCount(fieldOf(value, "children")) > 0;

/** The name of the last field in a path: `units` for `world.units[id=3]`, and `player` for `world.player`. */
function collectionOf(path: string): string {
  const end = path.search(/(\[[^[]*\]|\.(get|has)\(.*\))*$/);
  const name = path.slice(path.lastIndexOf(".", end - 1) + 1, end);
  return name === "" || name === ROOT_PATH ? "state" : name.slice(0, MAX_NAME_LENGTH);
}

const classNames = new WeakMap<object, string | undefined>();

function classNameOf(object: object): string | undefined {
  const prototype = (Object.getPrototypeOf(object) as object | null) ?? Object.prototype;
  if (!classNames.has(prototype)) {
    const { type } = describeValue(object, 0);
    classNames.set(prototype, NOT_A_KIND.test(type) ? undefined : textOf(type));
  }
  return classNames.get(prototype);
}

function dotOf(object: object, position: Position, path: string, segment: PathSegment | undefined): Dot {
  const tags = [fieldOf(object, "kind"), fieldOf(object, "type")];
  const code = tags.find((tag) => typeof tag === "number");
  const ownerPath = segment?.kind === "field" ? PLACING_PART.exec(path)?.[1] : undefined;
  const family = (): string =>
    ownerPath ? collectionOf(ownerPath) : (classNameOf(object) ?? collectionOf(path));
  const kind =
    textOf(tags[0]) ?? textOf(tags[1]) ?? (code === undefined ? family() : `${family()} (type ${code})`);
  const id = fieldOf(object, "id");
  const key =
    typeof id === "number"
      ? id
      : (textOf(id) ?? (segment && segment.kind !== "field" ? textOf(labelOf(segment)) : undefined));
  const name = textOf(fieldOf(object, "name")) ?? textOf(fieldOf(object, "label"));
  const label =
    name ??
    ownerPath?.slice(ownerPath.lastIndexOf(collectionOf(ownerPath))).slice(0, MAX_NAME_LENGTH) ??
    (key !== undefined
      ? `${kind} ${key}`
      : segment?.kind === "field"
        ? segment.name.slice(0, MAX_NAME_LENGTH)
        : kind);
  const radius = numericValueOf(fieldOf(object, "radius")) ?? 0;
  return { x: position.x, y: position.y, z: position.z, radius, path, kind, label };
}

/** Positions that are kept as an `x` column and a `y` column, and perhaps a `z` column. */
function columnDotsOf(value: unknown, path: string): Dot[] {
  const [xs, ys, zs] = [exactFieldOf(value, "x"), exactFieldOf(value, "y"), exactFieldOf(value, "z")];
  if (childCount(ys) === 0) return [];
  const xPath = appendSegment(path, { kind: "field", name: "x" });
  const kind = collectionOf(path);
  return childrenOf(xs, 0, MAX_PLOTTED_NODES).flatMap(({ segment, value: cell }, index) => {
    const [x, y, z] = [numericValueOf(cell), cellOf(ys, index), cellOf(zs, index)];
    return x === undefined || y === undefined
      ? []
      : { x, y, z, radius: 0, path: appendSegment(xPath, segment), kind, label: `${kind} ${index}` };
  });
}

function findDots(data: unknown): Dot[] {
  const found = new Map<object, { position: Position; path: string; segment?: PathSegment }>();
  const columnDots = [columnDotsOf(data, ROOT_PATH)];
  const rootPosition = kindOf(data) === "object" ? positionOf(data) : undefined;
  if (rootPosition) found.set(data as object, { position: rootPosition, path: ROOT_PATH });
  const groupOrigins = new Set<unknown>();
  let nodeCount = 0;
  const isVector = (name: string): boolean =>
    NOT_A_POSITION.test(name) || (rootPosition !== undefined && POSITION_FIELDS.includes(name.toLowerCase()));
  for (const { value, path, segment } of walk(
    data,
    (node) => !found.has(node.value as object) && kindOf(node.value) !== "binary",
  )) {
    if (++nodeCount > MAX_PLOTTED_NODES) break;
    if (kindOf(value) !== "object" || (segment.kind === "field" && isVector(segment.name))) continue;
    const position = positionOf(value);
    if (!position) columnDots.push(columnDotsOf(value, path));
    else if (isGroup(value, position)) groupOrigins.add(fieldOf(value, "position"));
    else if (groupOrigins.has(value)) continue;
    else if (!found.has(value as object) || segment.kind !== "field")
      found.set(value as object, { position, path, segment });
  }
  // An object that several fields refer to has the same path as in the diff.
  const paths = pathsOfObjects(data, new Set(found.keys()));
  const dots = Array.from(found, ([object, { position, path, segment }]) =>
    dotOf(object, position, paths.get(object) ?? path, segment),
  );
  return dots.concat(columnDots.flat());
}

const knownColours = new Map<string, string>();

/** A kind's name chooses its colour, so two runs agree. It takes the next if that is taken, and then keeps it. */
function colourOf(kind: string, shown: ReadonlySet<string>): string {
  let hash = 0;
  for (const letter of kind) hash = (hash * 31 + letter.codePointAt(0)!) % 1_000_003;
  const choices = COLOURS.flatMap((row) => row.map((_, step) => row[(hash + step) % row.length]));
  const free = choices.filter((choice) => !shown.has(choice));
  if (free.length === 0) return knownColours.get(kind) ?? choices[hash % choices.length];
  const everShown = new Set(knownColours.values());
  return free.find((choice) => !everShown.has(choice)) ?? free[0];
}

function legendOf(dots: Dot[]): NonNullable<ShownDrawing["legend"]> {
  const counts = new Map<string, number>();
  for (const { kind } of dots) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const colours = new Map<string, string>();
  const shown = new Set<string>();
  const give = (kind: string, colour: string): void => {
    colours.set(kind, colour);
    shown.add(colour);
    if (knownColours.size < MAX_REMEMBERED_KINDS) knownColours.set(kind, colour);
  };
  // A kind that comes back may find its colour lent to another.
  for (const [kind, colour] of knownColours) if (counts.has(kind) && !shown.has(colour)) give(kind, colour);
  for (const kind of counts.keys()) if (!colours.has(kind)) give(kind, colourOf(kind, shown));
  return Array.from(counts, ([name, count]) => ({ name, count, colour: colours.get(name)! })).sort(
    (a, b) => b.count - a.count,
  );
}

/** The dots are in 3D where `view3d` is given, or where at least half of them have a z. */
export function plotPositions(data: unknown, view3d?: Drawing["view3d"]): ShownDrawing {
  const dots = findDots(data);
  const legend = legendOf(dots);
  const fills = new Map(legend.map(({ name, colour }) => [name, colour]));
  const withZ = dots.filter(({ z }) => z !== undefined).length;
  if (!view3d && (withZ === 0 || 2 * withZ < dots.length)) {
    const shapes = dots.map(({ x, y, radius, path, kind, label }) => ({
      kind: "circle" as const,
      x,
      y,
      radius,
      path,
      label,
      fill: fills.get(kind),
    }));
    return { shapes, legend };
  }
  const solids = dots.map(({ x, y, z = 0, radius, path, kind, label }) => ({
    kind: "sphere" as const,
    position: { x, y, z },
    radius,
    path,
    label,
    fill: fills.get(kind),
  }));
  return { shapes: [], solids, view3d, legend };
}
