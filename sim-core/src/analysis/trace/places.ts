// Between paths and the places that a trace knows: an object and a key.
import { coreTypeOf } from "../../core-type.ts";
import { Closure } from "../../instrument/closure-registry.ts";
import { heapPathsOf } from "../../instrument/heap/heap-paths.ts";
import { Group, type Place as HeapPlace } from "../../instrument/heap/places.ts";
import type { CapturedVariable } from "../../instrument/scopes.ts";
import type { Machine } from "../../simulation/machine.ts";
import { cellsOf, type Binary } from "../../state/binary.ts";
import { elementsOf, entriesOf, slotOfEntity, type TableFields } from "../../state/collections.ts";
import { ABSENT, type PathSegment, readChild } from "../../state/index.ts";
import { type Fields, isObject, isReference, kindOf } from "../../state/kinds.ts";
import { LIVE_PATH, VARIABLES_PATH } from "../../state/paths/segments.ts";
import type { TraceEvent } from "./events.ts";
import { propertyKey, SIZE } from "./memory.ts";
import type { TracedCode } from "./traced-code.ts";

/** Where one step of a path leads. A root, and a place that no code can write, has no object. */
export interface Place {
  value: unknown;
  object?: object;
  key?: unknown;
  segment?: PathSegment;
  /** Where a hook made the value: what it returned. */
  event?: TraceEvent;
}

/** A Table's row is not one of the game's objects. */
class Row {
  readonly table: TableFields;
  readonly slot: number;

  constructor(table: TableFields, slot: number) {
    this.table = table;
    this.slot = slot;
  }
}

const isRoot = (segment: PathSegment | undefined, name: string): boolean =>
  segment?.kind === "field" && segment.name === name;

export const isLivePath = (segments: readonly PathSegment[]): boolean => isRoot(segments[0], LIVE_PATH);

/** Whether only the instance that has a `Heap` can follow the path. */
export const needsHeap = (segments: readonly PathSegment[]): boolean =>
  segments.some(
    (segment) => isRoot(segment, VARIABLES_PATH) || (segment.kind === "field" && segment.isPrivate),
  );

/** The scope that holds a closure's variable. It has none until a trace has met the variable. */
export function scopeOf({ owner, key }: HeapPlace, traced: TracedCode): object | undefined {
  const name = traced.tracer.probes.variables.get((key as CapturedVariable).offset)?.owner.scopeName;
  const index =
    owner instanceof Closure ? owner.site.variables.findIndex((variable) => variable.name === name) : -1;
  return index < 0 ? undefined : ((owner as Closure).access(index) as object | undefined);
}

function placeInData(parent: object, segment: PathSegment): Place {
  if (parent instanceof Row) {
    const column = segment.kind === "field" ? parent.table.columns[segment.name] : undefined;
    return column ? { object: column, key: parent.slot, value: column[parent.slot] } : { value: ABSENT };
  }
  const value = readChild(parent, segment);
  const kind = kindOf(parent);
  const { items, keyList, valueList, entities } = (coreTypeOf(parent) ? parent : {}) as Record<
    string,
    unknown[] | undefined
  >;
  switch (segment.kind) {
    case "field":
      if (segment.name === "size" && (kind === "map" || kind === "set"))
        return { value, object: keyList ?? items ?? parent, key: (keyList ?? items) ? "length" : SIZE };
      return { value, object: parent, key: propertyKey(segment.name) };
    case "index":
      if (kind === "set" && !items) return { value, object: parent, key: value };
      return {
        value,
        object: kind === "binary" ? cellsOf(parent as Binary) : (items ?? parent),
        key: segment.index,
      };
    case "id":
    case "has":
      if (kind === "set" && !items)
        return { value, object: parent, key: segment.kind === "has" ? segment.key : value };
      return {
        value,
        object: items ?? parent,
        key: kind === "array" || kind === "set" ? elementsOf(parent).indexOf(value) : -1,
      };
    case "get": {
      if (kind !== "table")
        return valueList
          ? { value, object: valueList, key: keyList!.indexOf(segment.key) }
          : { value, object: parent, key: segment.key };
      const slot = slotOfEntity(Number(segment.key));
      return {
        value: value === ABSENT ? value : new Row(parent as TableFields, slot),
        object: entities,
        key: slot,
      };
    }
    case "keys":
    case "values":
      if (valueList)
        return { value, object: segment.kind === "keys" ? keyList : valueList, key: segment.index };
      return kind === "map"
        ? { value, object: parent, key: entriesOf(parent).keys[segment.index] }
        : { value };
    default:
      return { value };
  }
}

/** Follows a path from a root. It ends early, at an `ABSENT` value, where the path leads nowhere. */
export function placesAlong(
  root: Place,
  segments: readonly PathSegment[],
  machine: Machine | undefined,
  traced: TracedCode,
  save?: (object: object) => Place | undefined,
): Place[] {
  const heap = machine && heapPathsOf(machine);
  const places = [root];
  for (const segment of segments) {
    const parent = places.at(-1)!.value;
    if (!isReference(parent)) return parent === ABSENT ? places : [...places, { value: ABSENT }];
    const isData = isObject(parent) && !(parent instanceof Group) && !needsHeap([segment]);
    const inData = isData ? placeInData(parent, segment) : undefined;
    const isFound = inData && inData.value !== ABSENT;
    const inHeap = isFound || parent instanceof Row ? undefined : heap?.places.find(parent, segment);
    if (inHeap) places.push(fromHeap(inHeap, traced));
    else if (!isFound && isRoot(segment, "$saved")) places.push(save?.(parent) ?? { value: ABSENT });
    else if (!isFound && isRoot(segment, "$contents")) places.push({ value: parent });
    else places.push({ value: ABSENT, ...inData, segment });
  }
  return places;
}

function fromHeap(place: HeapPlace, traced: TracedCode): Place {
  const { kind, owner, key } = place;
  const value = place.read();
  if (kind === "link") return { value };
  if (kind === "variable")
    return { value, object: scopeOf(place, traced), key: (key as CapturedVariable).offset };
  return { value, object: owner, key: kind === "field" ? propertyKey(key) : key };
}

/** Where a path starts, and the rest of it. `shown` is asked only for a path into the shown state. */
export function rootOf(
  segments: readonly PathSegment[],
  machine: Machine,
  shown: () => Place,
): [Place, readonly PathSegment[]] {
  const [first, ...rest] = segments;
  if (first?.kind === "random") return [{ value: machine.random }, rest];
  if (isRoot(first, LIVE_PATH)) return [{ value: machine.state }, rest];
  if (isRoot(first, VARIABLES_PATH)) return [{ value: heapPathsOf(machine)?.variables ?? ABSENT }, rest];
  return [shown(), segments];
}

/** For `input.bid` and `config.volume`, unless the state has a field of that name. */
export function contextRootOf(
  segments: readonly PathSegment[],
  context: object,
  state: unknown,
): Place | undefined {
  const name = ["input", "config"].find((each) => isRoot(segments[0], each));
  if (!name || (isObject(state) && Object.hasOwn(state, name) && (context as Fields)[name] === undefined))
    return undefined;
  return { value: context };
}
