// Which parts of a state cost most to hash and to copy. It is read from recorded states, so no code runs, and the cost
// is a count of work. Each object is charged to its shortest path, with the elements of a collection taken together.
import { equalBytes } from "../bits/equal-bytes.ts";
import { decodeInert, encodeInert } from "../simulation/snapshot.ts";
import { findIgnored, type Ignored } from "../state/codec/ignored.ts";
import { isDictionary } from "../state/codec/format.ts";
import { isObject, kindOf, storedKindOf } from "../state/kinds.ts";
import { listChildren } from "../state/paths/children.ts";
import { createFilter } from "../state/paths/ignore.ts";
import { appendSegment, segmentOfKey } from "../state/paths/segments.ts";
import type { Replay } from "./reading/replay.ts";

export interface CostlyPath {
  path: string;
  /** Of the work of hashing the state, from 0 to 1. */
  share: number;
  objectCount: number;
  /** In typed arrays, buffers and strings. */
  byteCount: number;
  /** Whether the first and the last recorded state hold the same there. Absent if there is only one. */
  isUnchanged?: boolean;
  /** What to put in `ignore`: this path and the others to the same objects. Empty if that would save little, because further paths lead there. */
  ignore: string[];
}

/** Relative to hashing one number. */
const COST = { object: 8, character: 1 / 4, byte: 1 / 8 };
/** A cheaper state, such as a few hundred units, is hashed in well under a millisecond, and should be hashed whole. */
const LEAST_STATE_COST = 30_000;
const LONG_TEXT_LENGTH = 4000;
const LEAST_SHARE = 0.1;
/** A path's costly children are listed in its place if they make up this much of it. */
const SHARE_OF_CHILDREN = 0.75;
const MAX_DEPTH = 8;
const MAX_OTHER_PATHS = 8;

class Part {
  readonly path: string;
  readonly parent: Part | undefined;
  readonly depth: number;
  readonly children = new Map<string, Part>();
  /** The objects at this very path. The counts include those below it. */
  readonly objects: object[] = [];
  readonly otherPaths = new Set<string>();
  /** All that is below it counts as its own. */
  isLeaf: boolean;
  cost = 0;
  objectCount = 0;
  byteCount = 0;

  constructor(path: string, parent?: Part) {
    this.path = path;
    this.parent = parent;
    this.depth = (parent?.depth ?? -1) + 1;
    this.isLeaf = this.depth === MAX_DEPTH;
  }

  isWithin(other: Part): boolean {
    return this === other || (this.parent?.isWithin(other) ?? false);
  }

  charge(cost: number, byteCount: number): void {
    this.cost += cost;
    this.byteCount += byteCount;
    this.objectCount++;
    this.parent?.charge(cost, byteCount);
  }
}

/** The values in an object, each with its key or position. `keys` is absent where they are elements. */
function membersOf(object: object): { values: unknown[]; keys?: string[] } {
  if (storedKindOf(object) === "object") return { values: Object.values(object), keys: Object.keys(object) };
  const { count, valueAt } = listChildren(object);
  return { values: Array.from({ length: count }, (_, position) => valueAt(position)) };
}

function measure(state: unknown, ignored?: Ignored): Part {
  const root = new Part("");
  const owners = new Map<object, Part>(isObject(state) ? [[state, root]] : []);
  // The map grows meanwhile, which makes this a breadth-first walk.
  for (const [object, part] of owners) {
    if (object instanceof String) {
      part.charge(object.length * COST.character, object.length);
      continue;
    }
    if (kindOf(object) === "binary") {
      const { byteLength } = object as ArrayBuffer;
      part.charge(COST.object + byteLength * COST.byte, byteLength);
      continue;
    }
    const { values, keys } = membersOf(object);
    const hasFields = keys !== undefined && !isDictionary(keys);
    // What is inside one of sim-core's collections has no paths of its own to ignore.
    if (keys && kindOf(object) !== "object") part.isLeaf = true;
    const { isLeaf } = part;
    const left = ignored?.get(object);
    let characterCount = 0;
    values.forEach((value, position) => {
      if (left?.has(keys?.[position] ?? position)) return;
      const isLongText = typeof value === "string" && value.length >= LONG_TEXT_LENGTH;
      if (typeof value === "string" && !isLongText) characterCount += value.length;
      // A long text gets a path of its own, as a typed array does.
      if (isLongText) value = Object(value);
      if (!isObject(value)) return;
      const key = hasFields ? keys[position] : "*";
      const pathTo = (): string =>
        hasFields ? appendSegment(part.path, segmentOfKey(key)) : `${part.path}[*]`;
      const owner = owners.get(value);
      if (owner) {
        if (!isLeaf && owner.otherPaths.size <= MAX_OTHER_PATHS && !part.isWithin(owner))
          owner.otherPaths.add(pathTo());
        return;
      }
      if (isLeaf) return void owners.set(value, part);
      if (!part.children.has(key)) part.children.set(key, new Part(pathTo(), part));
      part.children.get(key)!.objects.push(value);
      owners.set(value, part.children.get(key)!);
    });
    part.charge(COST.object + values.length + characterCount * COST.character, characterCount);
  }
  return root;
}

/** The deepest parts that each account for a tenth of the state. */
function costlyParts(part: Part, totalCost: number): Part[] {
  const children = [...part.children.values()].filter(({ cost }) => cost >= totalCost * LEAST_SHARE);
  const below = children.flatMap((child) => costlyParts(child, totalCost));
  if (!part.parent) return below;
  const isBelow = below.reduce((sum, { cost }) => sum + cost, 0) >= part.cost * SHARE_OF_CHILDREN;
  // A list is a better answer than "each element of it".
  return isBelow ? below : part.path.endsWith("[*]") ? [] : [part];
}

function partAt(part: Part | undefined, path: string): Part | undefined {
  if (!part || part.path === path) return part;
  return [...part.children.values()]
    .map((child) => (path.startsWith(child.path) ? partAt(child, path) : undefined))
    .find(Boolean);
}

/** In the last recorded state, the costliest first. A small state has none. */
export async function findCostlyPaths(replay: Replay): Promise<CostlyPath[]> {
  const stateAt = async (tick: number | undefined): Promise<unknown> => {
    const snapshot = tick === undefined ? undefined : await replay.recordedState(tick);
    return snapshot && decodeInert(snapshot.shown);
  };
  const lastTick = replay.recordedTickAtOrBefore(replay.lastTick);
  const state = await stateAt(lastTick);
  const root = measure(state);
  if (root.cost < LEAST_STATE_COST) return [];
  const first = lastTick === replay.firstTick ? undefined : measure(await stateAt(replay.firstTick));
  return costlyParts(root, root.cost)
    .sort((a, b) => b.cost - a.cost)
    .map(({ path, cost, objectCount, byteCount, objects, otherPaths }) => {
      const ignore = [...new Set([path, ...otherPaths])];
      const saved = root.cost - measure(state, findIgnored(state, createFilter(ignore))).cost;
      const isUnchanged =
        first && equalBytes(encodeInert(partAt(first, path)?.objects), encodeInert(objects));
      const isWorthIgnoring = saved >= cost / 2 && otherPaths.size <= MAX_OTHER_PATHS;
      return {
        path,
        share: cost / root.cost,
        objectCount,
        byteCount,
        isUnchanged,
        ignore: isWorthIgnoring ? ignore : [],
      };
    });
}
