import { idOf } from "../collections.ts";
import { isObject, kindOf } from "../kinds.ts";
import { presentIndexes } from "../sparse.ts";
import { listChildren, type ChildList } from "./children.ts";
import { appendSegment, formatPath, ROOT_PATH, type PathSegment } from "./segments.ts";

/** The one place that stands for an object, of all that refer to it. The root has no parent. */
export interface Home {
  value: unknown;
  parent: Home | undefined;
  siblings: ChildList | undefined;
  position: number;
}

/**
 * Visits the places of a graph in the order that decides where a shared object is at home: shallow places first,
 * except that a field which holds an object with an id (`selected`, `target`) waits until the collections are
 * done. So a unit is at home in `units`. Paths, JSON and the diff all go in this order.
 */
export class PlaceQueue<Place> {
  private readonly near: Place[] = [];
  private readonly waiting: Place[] = [];
  private nearCursor = 0;
  private waitingCursor = 0;

  add(place: Place, value: unknown, isField: boolean): void {
    (isField && idOf(value) !== undefined ? this.waiting : this.near).push(place);
  }

  get hasNear(): boolean {
    return this.nearCursor < this.near.length;
  }

  take(): Place | undefined {
    if (this.hasNear) return this.near[this.nearCursor++];
    return this.waitingCursor < this.waiting.length ? this.waiting[this.waitingCursor++] : undefined;
  }
}

/** Finds the homes of all objects, or stops once it has those of the `wanted` values, which may be of any type. */
export function findHomes(root: unknown, wanted?: ReadonlySet<unknown>): Map<unknown, Home> {
  const homes = new Map<unknown, Home>();
  const queue = new PlaceQueue<Home>();
  let missingCount = wanted?.size ?? Infinity;
  // A level is listed only once the one above it has been searched in vain.
  const unlisted: Home[] = [];
  const nextPlace = (): Home | undefined => {
    if (!queue.hasNear) for (const parent of unlisted.splice(0)) tryToAddChildren(parent, queue, wanted);
    return queue.take();
  };
  let home: Home | undefined = { value: root, parent: undefined, siblings: undefined, position: 0 };
  for (; home !== undefined && missingCount > 0; home = nextPlace()) {
    if (homes.has(home.value)) continue;
    homes.set(home.value, home);
    if (wanted?.has(home.value) && --missingCount === 0) break;
    unlisted.push(home);
  }
  return homes;
}

function tryToAddChildren(parent: Home, queue: PlaceQueue<Home>, wanted?: ReadonlySet<unknown>): void {
  try {
    addChildren(parent, queue, wanted);
  } catch {
    // A getter in live state may throw. The codec reports the getter; here it only hides what is behind it.
  }
}

function addChildren(parent: Home, queue: PlaceQueue<Home>, wanted: ReadonlySet<unknown> | undefined): void {
  const kind = kindOf(parent.value);
  if (kind === "binary" || kind === "table") return;
  const siblings = listChildren(parent.value);
  const add = (position: number): void => {
    const value = siblings.valueAt(position);
    if (isObject(value) || wanted?.has(value))
      queue.add({ value, parent, siblings, position }, value, kind === "object");
  };
  if (siblings.elements) for (const position of presentIndexes(siblings.elements)) add(position);
  else for (let position = 0; position < siblings.count; position++) add(position);
}

export function segmentsOfHome(home: Home): PathSegment[] {
  const segments: PathSegment[] = [];
  for (let link = home; link.parent; link = link.parent)
    segments.push(link.siblings!.segmentAt(link.position));
  return segments.reverse();
}

/** The path of each of `objects` that is in `data`, which may be live state. */
export function pathsOfObjects(data: unknown, objects: ReadonlySet<object>): Map<object, string> {
  const homes = findHomes(data, objects);
  const paths = new Map<object, string>();
  let last: { parent: Home; path: string } | undefined;
  for (const object of objects) {
    const home = homes.get(object);
    if (!home) continue;
    const { parent, siblings, position } = home;
    if (parent && parent !== last?.parent) last = { parent, path: formatPath(segmentsOfHome(parent)) };
    paths.set(object, last && siblings ? appendSegment(last.path, siblings.segmentAt(position)) : ROOT_PATH);
  }
  return paths;
}
