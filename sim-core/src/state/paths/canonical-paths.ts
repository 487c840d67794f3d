// A state is a graph, so several paths can lead to one object. One of them is its canonical path, under which the
// object is printed, converted to JSON and compared: the shortest, except that a field which holds an object with
// an id (`selected`, `target`) is followed only when no other way is left. So a unit's path goes through `units`.
// A breadth-first search with a second queue for those fields meets each object first on its canonical path.
import { isDataField } from "../classes.ts";
import { idOf } from "../ids.ts";
import { isObject, kindOf } from "../kinds.ts";
import { presentIndexes } from "../sparse.ts";
import { listChildren, type ChildList } from "./children.ts";
import { BUILT_ROOT, extendPath, type BuiltPath } from "./long-paths.ts";
import type { PathSegment } from "./segments.ts";

/** The last step of a canonical path. The root has no parent. */
export interface PathNode {
  value: unknown;
  parent: PathNode | undefined;
  siblings: ChildList | undefined;
  position: number;
}

/** The queue of that search. Paths, JSON and the diff all use it, so they agree on where an object is. */
export class CanonicalQueue<Item> {
  private readonly ready: Item[] = [];
  private readonly deferred: Item[] = [];
  private readyCursor = 0;
  private deferredCursor = 0;

  add(item: Item, value: unknown, isField: boolean): void {
    (isField && idOf(value) !== undefined ? this.deferred : this.ready).push(item);
  }

  get hasReady(): boolean {
    return this.readyCursor < this.ready.length;
  }

  take(): Item | undefined {
    if (this.hasReady) return this.ready[this.readyCursor++];
    return this.deferredCursor < this.deferred.length ? this.deferred[this.deferredCursor++] : undefined;
  }
}

/** Finds the paths of all objects, or stops once it has those of the `wanted` values, which may be of any type. */
export function findCanonicalPaths(root: unknown, wanted?: ReadonlySet<unknown>): Map<unknown, PathNode> {
  const nodes = new Map<unknown, PathNode>();
  const queue = new CanonicalQueue<PathNode>();
  let missingCount = wanted?.size ?? Infinity;
  // Children are listed as late as possible, since the search may end on their parents' level.
  const unlisted: PathNode[] = [];
  const nextNode = (): PathNode | undefined => {
    if (!queue.hasReady) for (const parent of unlisted.splice(0)) addChildren(parent, queue, wanted);
    return queue.take();
  };
  let node: PathNode | undefined = { value: root, parent: undefined, siblings: undefined, position: 0 };
  for (; node !== undefined && missingCount > 0; node = nextNode()) {
    if (nodes.has(node.value)) continue;
    nodes.set(node.value, node);
    if (wanted?.has(node.value) && --missingCount === 0) break;
    unlisted.push(node);
  }
  return nodes;
}

function addChildren(
  parent: PathNode,
  queue: CanonicalQueue<PathNode>,
  wanted: ReadonlySet<unknown> | undefined,
): void {
  const kind = kindOf(parent.value);
  if (kind === "binary" || kind === "table") return;
  const siblings = listChildren(parent.value);
  const add = (position: number): void => {
    const value = siblings.valueAt(position);
    if (isObject(value) || wanted?.has(value))
      queue.add({ value, parent, siblings, position }, value, kind === "object");
  };
  if (siblings.elements) for (const position of presentIndexes(siblings.elements)) add(position);
  // Live state may have accessors.
  else if (kind === "object")
    Object.keys(parent.value as object).forEach(
      (key, position) => isDataField(parent.value as object, key) && add(position),
    );
  else for (let position = 0; position < siblings.count; position++) add(position);
}

export function segmentsOfNode(node: PathNode): PathSegment[] {
  const segments: PathSegment[] = [];
  for (let link = node; link.parent; link = link.parent)
    segments.push(link.siblings!.segmentAt(link.position));
  return segments.reverse();
}

/** Gives the paths of nodes as text. Each step is formatted once, however many paths go through it. */
export function createPathFormatter(countsRepeats: boolean): (node: PathNode) => string {
  const built = new Map<PathNode, BuiltPath>();
  return (node) => {
    const unbuilt: PathNode[] = [];
    let link = node;
    for (; link.parent && !built.has(link); link = link.parent) unbuilt.push(link);
    let path = built.get(link) ?? BUILT_ROOT;
    for (const child of unbuilt.reverse())
      built.set(child, (path = extendPath(path, child.siblings!.segmentAt(child.position), countsRepeats)));
    return path.text;
  };
}

/** The path of each of `objects` that is in `data`, which may be live state. */
export function pathsOfObjects(data: unknown, objects: ReadonlySet<object>): Map<object, string> {
  const nodes = findCanonicalPaths(data, objects);
  const pathOf = createPathFormatter(false);
  const paths = new Map<object, string>();
  for (const object of objects) {
    const node = nodes.get(object);
    if (node) paths.set(object, pathOf(node));
  }
  return paths;
}
