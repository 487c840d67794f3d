import { binaryKindOf, byteLengthOf, cellsOf, offsetOf, type Binary } from "../binary.ts";
import { constructorOf, defineField, Family, knownRecordType } from "../classes.ts";
import { groupByMemory, storedBytes } from "../codec/memory-layout.ts";
import { previewOf, wideFixedText } from "../describe.ts";
import { isObject, storedKindOf, type Fields } from "../kinds.ts";
import { CanonicalQueue } from "../paths/canonical-paths.ts";
import { describeView, isResizable } from "../resizable.ts";
import { presentIndexes } from "../sparse.ts";
import { literalOf } from "../text.ts";
import { hexOfBytes, pointerStep, TAG_KEY, type Json, type JsonObject } from "./json.ts";

/** A slot of the output that is to hold an object. */
interface Slot {
  value: object;
  holder: Json[] | JsonObject;
  key: string | number;
  parent: Slot | undefined;
  /** The pointer from the parent's slot to `holder`. */
  route: string;
  depth: number;
  anchor: number | undefined;
}

/** Gives the path of an object that is to be named and not written out. It is told which ones were written. */
export type ExternalPathOf = (object: object, wasWritten: (object: unknown) => boolean) => string | undefined;

/** Pointers into a long chain would make the output grow with the square of its length. */
const MAX_POINTER_DEPTH = 64;
/** Views of one buffer list their cells until they cover this many bytes more than twice its length. */
const MAX_REPEATED_BYTES = 1 << 20;

/** JSON data maps to itself. All else takes the tagged form of docs/paths-and-diffs.md, which loses nothing. */
export function toJson(value: unknown): Json {
  return isObject(value) ? new JsonWriter().write(value) : primitiveToJson(value);
}

function primitiveToJson(value: unknown): Json {
  switch (typeof value) {
    case "number":
      return Number.isFinite(value) && !Object.is(value, -0)
        ? value
        : tagged("number", { value: literalOf(value) });
    case "bigint":
      return tagged("bigint", { value: String(value) });
    case "undefined":
      return tagged("undefined", {});
    case "function":
    case "symbol":
      return tagged("unsupported", { value: previewOf(value) });
    default:
      return value as Json;
  }
}

function cellsToJson(binary: Binary): Json[] {
  return Array.from(cellsOf(binary), (cell) =>
    typeof cell === "number" && Number.isFinite(cell) && !Object.is(cell, -0) ? cell : literalOf(cell),
  );
}

function tagged(tag: string, members: JsonObject): JsonObject {
  return { [TAG_KEY]: tag, ...members };
}

export class JsonWriter {
  private readonly queue = new CanonicalQueue<Slot>();
  private readonly firstSlots = new Map<unknown, Slot>();
  private readonly binaries = new Map<Binary, JsonObject>();
  private readonly externalPathOf: ExternalPathOf | undefined;
  private anchorCount = 0;

  constructor(externalPathOf?: ExternalPathOf) {
    this.externalPathOf = externalPathOf;
  }

  write(root: object): Json {
    const holder: Json[] = [];
    this.put(root, holder, 0, undefined, "");
    for (let slot = this.queue.take(); slot; slot = this.queue.take()) {
      (slot.holder as JsonObject)[slot.key] = this.convert(slot);
    }
    let memoryCount = 0;
    for (const group of groupByMemory([...this.binaries.keys()]).values()) {
      if (group.length > 1 || isResizable(group[0])) this.fillViews(group, memoryCount++);
      else this.binaries.get(group[0])!.values = cellsToJson(group[0]);
    }
    return holder[0];
  }

  private put(
    value: unknown,
    holder: Slot["holder"],
    key: Slot["key"],
    parent: Slot | undefined,
    route: string,
  ): void {
    const json = isObject(value) ? null : primitiveToJson(value);
    if (typeof key === "string") defineField(holder, key, json);
    else (holder as Json[])[key] = json;
    if (!isObject(value)) return;
    const depth = (parent?.depth ?? 0) + 1;
    this.queue.add(
      { value, holder, key, parent, route, depth, anchor: undefined },
      value,
      typeof key === "string",
    );
  }

  private convert(slot: Slot): Json {
    const { value } = slot;
    const kind = storedKindOf(value);
    if (kind === "fixed") return tagged("Fixed", { value: wideFixedText(value) });
    const first = this.firstSlots.get(value);
    if (first) return tagged("ref", { to: this.addressOf(first) });
    const path = this.externalPathOf?.(value, (object) => this.firstSlots.has(object));
    if (path !== undefined) return tagged("elsewhere", { path });
    this.firstSlots.set(value, slot);
    switch (kind) {
      case "object":
        return this.convertRecord(slot);
      case "array":
        return this.convertArray(slot);
      case "map":
        return tagged("Map", { entries: this.convertEntries(value as Map<unknown, unknown>, slot) });
      case "set":
        return tagged("Set", { values: this.convertList(value as Set<unknown>, slot, "/values") });
      case "date":
        return tagged("Date", { value: (value as Date).toJSON() });
      case "binary":
        return this.convertBinary(value as Binary);
    }
  }

  private convertRecord(slot: Slot): Json {
    const record = slot.value as Fields;
    const prototype = Object.getPrototypeOf(record) as object | null;
    const { family, name } = knownRecordType(prototype) ?? {
      family: Family.user,
      name: constructorOf(prototype!)?.name ?? "",
    };
    if (family === Family.opaque) return tagged("opaque", { class: name });
    const isItself = family === Family.plain && !Object.hasOwn(record, TAG_KEY);
    const fields: JsonObject = {};
    for (const key of Object.keys(record))
      this.put(record[key], fields, key, slot, isItself ? "" : "/fields");
    if (isItself) return fields;
    if (family === Family.plain || family === Family.bare)
      return tagged(family === Family.bare ? "bare" : "object", { fields });
    if (family === Family.unregistered)
      return tagged("instance", { class: name, unregistered: true, fields });
    return tagged(family === Family.core ? "core" : "instance", { class: name, fields });
  }

  private convertArray(slot: Slot): Json {
    const array = slot.value as unknown[];
    let denseCount = 0;
    while (denseCount < array.length && denseCount in array) denseCount++;
    if (denseCount === array.length) return this.convertList(array, slot, "");
    const elements: JsonObject = {};
    for (const index of presentIndexes(array)) this.put(array[index], elements, index, slot, "/elements");
    return tagged("sparse", { length: array.length, elements });
  }

  private convertList(values: Iterable<unknown>, slot: Slot, route: string): Json[] {
    const list: Json[] = [];
    for (const value of values) this.put(value, list, list.length, slot, route);
    return list;
  }

  private convertEntries(map: Map<unknown, unknown>, slot: Slot): Json[] {
    return Array.from(map, (entry, index) => this.convertList(entry, slot, `/entries/${index}`));
  }

  /** Its members follow at the end, when all views of its buffer are known. */
  private convertBinary(binary: Binary): Json {
    const json = tagged(binaryKindOf(binary), {});
    this.binaries.set(binary, json);
    return json;
  }

  private fillViews(group: Binary[], memory: number): void {
    const bytes = storedBytes(group, true);
    const coveredBytes = group.reduce((sum, binary) => sum + byteLengthOf(binary), 0);
    const listsCells = coveredBytes <= bytes.length * 2 + MAX_REPEATED_BYTES;
    for (const binary of group) {
      const json = this.binaries.get(binary)!;
      const view = isResizable(binary) ? describeView(binary) : undefined;
      const byteLength = view?.byteLength ?? byteLengthOf(binary);
      if (listsCells && byteLength === byteLengthOf(binary)) json.values = cellsToJson(binary);
      else json.byteLength = byteLength;
      json.memory = memory;
      json.byteOffset = view?.byteOffset ?? offsetOf(binary);
      if (view?.tracksLength) json.tracksLength = true;
      if (binary !== group[0]) continue;
      json.memoryHex = hexOfBytes(bytes);
      if (view) json.maxByteLength = view.buffer.maxByteLength;
    }
  }

  private addressOf(first: Slot): string | number {
    if (first.depth <= MAX_POINTER_DEPTH) {
      let pointer = "";
      for (let slot = first; slot.parent; slot = slot.parent)
        pointer = slot.route + pointerStep(slot.key) + pointer;
      return pointer;
    }
    if (first.anchor === undefined) {
      const holder = first.holder as JsonObject;
      first.anchor = this.anchorCount++;
      holder[first.key] = tagged("anchor", { anchor: first.anchor, value: holder[first.key] });
    }
    return first.anchor;
  }
}
