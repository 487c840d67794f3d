// Gives paths to the places that a tick read. They are noted before the step, which may move or drop any object.
import { coreTypeOf } from "../../core-type.ts";
import { heapPathsOf, type PathIndex } from "../../instrument/heap/heap-paths.ts";
import type { StepContext } from "../../simulation/definition.ts";
import type { Machine } from "../../simulation/machine.ts";
import type { TableFields } from "../../state/collections.ts";
import { withKeys } from "../../state/ids.ts";
import { parsePath, type PathSegment } from "../../state/index.ts";
import { isObject, isReference } from "../../state/kinds.ts";
import { findCanonicalPaths } from "../../state/paths/canonical-paths.ts";
import { isPrimitive } from "../../state/paths/children.ts";
import { LIVE_PATH, segmentOfKey } from "../../state/paths/segments.ts";
import type { TraceEvent } from "./events.ts";
import { type Cells, isCells, isMap, isSet, SIZE } from "./memory.ts";
import { scopeOf } from "./places.ts";
import type { TracedCode } from "./traced-code.ts";

/** "context" is the rest of `ctx`, such as the tick. "hidden" is what only `$vars` and private fields lead to. */
export type Root = "input" | "config" | "context" | "random" | "state" | "hidden";

export interface NamedPlace {
  root: Root;
  segments: PathSegment[];
  /** Set where the path ends at the container, since the place has none of its own: an order, or an object as a key. */
  isContainer?: boolean;
}

interface Node {
  root: Root;
  parent?: Node;
  segments: readonly PathSegment[];
  /** For a list inside one of sim-core's collections: the way from the collection to what it holds at an index. */
  entryAt?(index: number): PathSegment[];
}

const field = (name: string): PathSegment => ({ kind: "field", name });

function segmentsOf(node: Node): PathSegment[] {
  const parts: (readonly PathSegment[])[] = [];
  for (let at: Node | undefined = node; at; at = at.parent) parts.push(at.segments);
  return parts.reverse().flat();
}

function segmentFor(object: object, key: unknown): PathSegment | undefined {
  if (key === SIZE) return field("size");
  if (typeof key === "symbol" || !isPrimitive(key)) return undefined;
  if (isMap(object) || isSet(object)) return { kind: isMap(object) ? "get" : "has", key };
  const name = String(key);
  return name[0] === "#" && !Object.hasOwn(object, name)
    ? { kind: "field", name, isPrivate: true }
    : segmentOfKey(name);
}

export class PlaceNames {
  private readonly nodes = new Map<unknown, Node>();
  private readonly views = new Map<unknown, Cells[]>();
  private readonly context: StepContext;
  private readonly machine: Machine | undefined;
  private readonly traced: TracedCode;
  private readonly heapIndex: PathIndex | undefined;

  constructor(context: StepContext, machine: Machine | undefined, traced: TracedCode) {
    this.context = context;
    this.machine = machine;
    this.traced = traced;
    this.nodes.set(context.random, { root: "random", segments: [{ kind: "random" }] });
    this.add(context.input, { root: "input", segments: [field("input")] });
    this.add(context.config, { root: "config", segments: [field("config")] });
    if (!machine) return;
    const { inspect, save, keys } = machine.simulation;
    withKeys(keys, () =>
      this.add(machine.state, { root: "state", segments: (inspect ?? save) ? [field(LIVE_PATH)] : [] }),
    );
    this.heapIndex = heapPathsOf(machine)?.index(null);
  }

  ofObject(object: object): NamedPlace | undefined {
    const node = this.nodes.get(object);
    if (node) return { root: node.root, segments: segmentsOf(node) };
    const path = this.heapIndex?.ofObject(object);
    return path === undefined ? undefined : { root: "hidden", segments: parsePath(path) };
  }

  /** Of the place of a read from before the tick. */
  ofRead(read: TraceEvent): NamedPlace | undefined {
    const { value, site } = read;
    const { object, key } = this.inKnownView(read);
    if (!object) return undefined;
    if (object === this.context)
      return { root: key === "input" || key === "config" ? key : "context", segments: [field(String(key))] };
    if (site.kind === "read" && site.variable) return this.ofVariable(object, site.variable.offset);
    const node = this.nodes.get(object);
    if (node?.entryAt && typeof key === "number")
      return { root: node.root, segments: [...segmentsOf(node.parent!), ...node.entryAt(key)] };
    const element = this.nodes.get(value);
    if (node && element?.parent === node && (Array.isArray(object) || isSet(object)))
      return this.ofObject(value as object);
    const holder = this.ofObject(object);
    const segment = segmentFor(object, key);
    return (
      holder &&
      (segment ? { ...holder, segments: [...holder.segments, segment] } : { ...holder, isContainer: true })
    );
  }

  /** A cell may be read through a view that the tick made, such as a `subarray`. */
  private inKnownView({ object, key }: TraceEvent): Pick<TraceEvent, "object" | "key"> {
    if (!ArrayBuffer.isView(object) || typeof key !== "number" || this.nodes.has(object))
      return { object, key };
    const offset = object.byteOffset + key * (isCells(object) ? object.BYTES_PER_ELEMENT : 1);
    for (const view of this.views.get(object.buffer) ?? []) {
      const index = (offset - view.byteOffset) / view.BYTES_PER_ELEMENT;
      if (view.constructor === object.constructor && index in view) return { object: view, key: index };
    }
    return { object, key };
  }

  private ofVariable(scope: object, offset: number): NamedPlace | undefined {
    const paths = this.heapIndex?.ofVariable(offset) ?? [];
    const isInScope = (path: string): boolean => {
      const place = heapPathsOf(this.machine!)!.resolve(path, () => this.machine!.state);
      return place !== undefined && scopeOf(place, this.traced) === scope;
    };
    const path = paths.length === 1 ? paths[0] : paths.find(isInScope);
    return path === undefined ? undefined : { root: "hidden", segments: parsePath(path) };
  }

  private add(value: unknown, top: Node): void {
    if (!isReference(value)) return;
    for (const [object, { parent, siblings, position }] of findCanonicalPaths(value)) {
      if (this.nodes.has(object) || !isObject(object)) continue;
      const above = parent && this.nodes.get(parent.value);
      const node = above
        ? { root: above.root, parent: above, segments: [siblings!.segmentAt(position)] }
        : top;
      this.nodes.set(object, node);
      if (isCells(object))
        if (!this.views.get(object.buffer)?.push(object)) this.views.set(object.buffer, [object]);
      if (coreTypeOf(object)) this.addLists(object, node);
    }
  }

  private addLists(collection: object, parent: Node): void {
    const { root } = parent;
    const type = coreTypeOf(collection);
    for (const [name, list] of Object.entries(collection)) {
      if (!isObject(list) || !["SortedMap", "SortedSet", "BoundedList", "Table"].includes(type!)) continue;
      const node: Node = { root, parent, segments: [field(name)] };
      this.nodes.set(list, node);
      if (name === "items") node.entryAt = (index) => [{ kind: "index", index }];
      if (name === "valueList") {
        const keys = [...(collection as { keyList: string[] }).keyList];
        node.entryAt = (index) => [{ kind: "get", key: keys[index] }];
      }
      if (name !== "columns") continue;
      const entities = Array.from((collection as TableFields).entities as ArrayLike<number>);
      for (const [column, cells] of Object.entries(list)) {
        const entryAt = (slot: number): PathSegment[] => [
          { kind: "get", key: entities[slot] },
          field(column),
        ];
        this.nodes.set(cells, { root, parent, segments: [field(name), field(column)], entryAt });
      }
    }
  }
}
