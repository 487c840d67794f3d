// A path such as `jobs[3].cost` names a place, and another job comes to that place when an earlier one is removed. A
// route is a path whose positions can be worked out anew in another state, so that it keeps to its object.
import { elementsOf, entriesOf } from "../state/collections.ts";
import { idOf } from "../state/ids.ts";
import { isObject, kindOf } from "../state/kinds.ts";
import { ABSENT, readChild } from "../state/paths/read-path.ts";
import type { PathSegment } from "../state/paths/segments.ts";
import { leavesHashedState } from "../state/paths/unhashed-paths.ts";
import { alignLists } from "./align/align-lists.ts";
import { hasHoles } from "./align/in-place.ts";
import { longestAscending } from "./align/in-order.ts";
import { nodesFrom } from "./lists.ts";

type List = readonly unknown[];

/** Some plain steps, and then one that goes by position: an index, or a count of steps along a link. */
export interface Leg {
  approach: PathSegment[];
  step: PathSegment;
}

/** A single step is taken for one along a linked list only by its name, since `target` is none. */
const LINK_NAME = /next|prev/i;
/** In a list that kept its length, this many neighbours to each side show whether an element stayed. */
const NEIGHBOURHOOD = 16;

const read = (value: unknown, segments: readonly PathSegment[]): unknown => segments.reduce(readChild, value);

/** The list that a leg's position counts in. */
export function listOf(container: unknown, { step }: Leg): List {
  const kind = kindOf(container);
  if (step.kind === "field") return nodesFrom(container, step.name);
  if (step.kind !== "index") return kind === "map" ? entriesOf(container as object).keys : [];
  const elements = kind === "array" || kind === "set" ? elementsOf(container as object) : [];
  return hasHoles(elements) ? [] : elements;
}

/** How many steps from `depth` on make one position, and that position. */
function positionAt(
  parent: unknown,
  segments: readonly PathSegment[],
  depth: number,
): [number, number] | undefined {
  const step = segments[depth];
  if (step.kind === "field") {
    let count = 1;
    while ((segments[depth + count] as typeof step | undefined)?.name === step.name) count++;
    if (count === 1 && !LINK_NAME.test(step.name)) return undefined;
    return count < nodesFrom(parent, step.name).length ? [count, count] : undefined;
  }
  if (!("index" in step)) return undefined;
  return isObject(listOf(parent, { approach: [], step })[step.index]) ? [1, step.index] : undefined;
}

export class Route {
  readonly legs: Leg[] = [];
  /** The positions in the state that the route was made in. */
  readonly positions: number[] = [];
  /** The steps after the last leg. */
  readonly rest: PathSegment[] = [];

  constructor(data: unknown, segments: readonly PathSegment[]) {
    // What no hash covers is not in a shown state, so it cannot be read along the way.
    const isShown = !leavesHashedState(data, segments);
    for (let [depth, value] = [0, data]; depth < segments.length;) {
      const [count, position] = (isShown ? positionAt(value, segments, depth) : undefined) ?? [1];
      if (position === undefined) this.rest.push(segments[depth]);
      else {
        this.legs.push({ approach: this.rest.splice(0), step: segments[depth] });
        this.positions.push(position);
      }
      value = read(value, segments.slice(depth, (depth += count)));
    }
  }

  /** The path to the object that the last leg leads to. */
  segmentsToObject(positions: readonly number[]): PathSegment[] {
    return this.legs.flatMap((leg, level) => [...leg.approach, ...stepsOf(leg, positions[level])]);
  }

  segmentsAt(positions: readonly number[]): PathSegment[] {
    return [...this.segmentsToObject(positions), ...this.rest];
  }

  /** The list of each leg, and the value at the end. `start` is what the first leg's approach leads to. */
  walk(start: unknown, positions: readonly number[]): { lists: List[]; value: unknown } {
    let value = start;
    const lists = this.legs.map((leg, level) => {
      const container = level === 0 ? value : read(value, leg.approach);
      value = read(container, stepsOf(leg, positions[level]));
      return listOf(container, leg);
    });
    return { lists, value: read(value, this.rest) };
  }

  /** The positions in the state `to` of the objects that are at `positions` in `from`, unless one is not there. */
  follow(from: unknown, positions: readonly number[], to: unknown): number[] | undefined {
    const found: number[] = [];
    let values = [from, to];
    for (const [level, leg] of this.legs.entries()) {
      const containers = values.map((value) => read(value, leg.approach));
      if (containers[1] === ABSENT) return undefined;
      const [before, after] = containers.map((container) => listOf(container, leg));
      const position = positions[level];
      found.push(targetsOf(before, after, leg, position)?.[position] ?? position);
      if (found[level] < 0) return undefined;
      values = containers.map((container, side) =>
        read(container, stepsOf(leg, [positions, found][side][level])),
      );
    }
    return found;
  }
}

function stepsOf({ step }: Leg, position: number): PathSegment[] {
  return "index" in step ? [{ ...step, index: position }] : Array<PathSegment>(position).fill(step);
}

/**
 * For each element of `from`, its index in `to` or -1; undefined where the one at `position` plainly stayed. Objects
 * that both lists hold, as in a live game, are matched by that. The others go by their ids or their contents.
 */
export function targetsOf(from: List, to: List, { step }: Leg, position: number): Int32Array | undefined {
  const hasSameLength = from.length === to.length;
  if (hasSameLength && from.every((element, index) => element === to[index])) return undefined;
  // The rows of a board, and buffers that take turns, are places and not things.
  if (hasSameLength && kindOf(from[position]) !== "object") return undefined;
  const link = step.kind === "field" ? step.name : undefined;
  const align = (a: List, b: List, nameOf?: (object: object) => number | undefined): Int32Array => {
    return alignLists(a, b, { link, nameOf, isShared: sharedIn(a, b) }).targets;
  };

  const indexes = new Map(to.map((element, index) => [element, index]));
  const known = Int32Array.from(from, (element, index) =>
    element === to[index] ? index : isObject(element) ? (indexes.get(element) ?? -1) : -1,
  );
  if (known.every((target) => target >= 0)) return known;
  const kept = new Set(from.filter((element) => isObject(element) && indexes.has(element)));
  if (kept.size === 0) {
    const start = Math.max(0, position - NEIGHBOURHOOD);
    const near = (list: List): List => list.slice(start, position + NEIGHBOURHOOD);
    const mayStay = hasSameLength && from.length > 4 * NEIGHBOURHOOD;
    return mayStay && stayed(near(from), near(to), position - start, link) ? undefined : align(from, to);
  }
  // A new object stands for one that is gone only in its very place, as after an immutable update.
  const aligned = align(from, to, (object) => (kept.has(object) ? indexes.get(object) : undefined));
  for (const index of longestAscending(aligned))
    if (known[index] < 0 && !kept.has(to[aligned[index]])) known[index] = aligned[index];
  return known;
}

/** For each element of an array or a Set without ids, its index in an earlier one. Undefined where none moved. */
export function sourcesOf(list: unknown, earlier: unknown): Int32Array | undefined {
  const leg: Leg = { approach: [], step: { kind: "index", index: 0 } };
  const [now, before] = [listOf(list, leg), listOf(earlier, leg)];
  return isObject(now[0]) && before.length > 0 ? targetsOf(now, before, leg, 0) : undefined;
}

/** A guess that reads only the lists, since finding all that is shared would read the whole state at each tick. */
function sharedIn(a: List, b: List): (object: object) => boolean {
  const shared = new Set([...a, ...b, ...heldByBoth(a[0], a[1]), ...heldByBoth(b[0], b[1])]);
  return (object) => shared.has(object) || idOf(object) !== undefined;
}

/** What two elements both refer to, such as their world. */
function heldByBoth(first: unknown, second: unknown): unknown[] {
  if (kindOf(first) !== "object" || kindOf(second) !== "object") return [];
  const held = new Set(Object.values(first as object));
  return Object.values(second as object).filter((value) => held.has(value));
}

function stayed(from: List, to: List, position: number, link: string | undefined): boolean {
  const { targets, isSure } = alignLists(from, to, { link, isShared: sharedIn(from, to) });
  return isSure[position] === 1 && targets.every((target, index) => target === index);
}
