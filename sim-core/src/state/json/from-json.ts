import { RetickError } from "../../errors.ts";
import { Fixed } from "../../math/fixed.ts";
import {
  BINARY_KINDS,
  cellsOf,
  createBinary,
  viewConstructorOf,
  type Binary,
  type BinaryKind,
} from "../binary.ts";
import { defineField, Family } from "../classes.ts";
import { TypeTable } from "../codec/type-table.ts";
import { previewOf } from "../describe.ts";
import { isObject } from "../kinds.ts";
import { createResizable } from "../resizable.ts";
import { growSparsely, isArrayIndex } from "../sparse.ts";
import { bytesOfHex, TAG_KEY, type Json, type JsonObject } from "./json.ts";

const FAMILIES = {
  object: Family.plain,
  bare: Family.bare,
  instance: Family.user,
  core: Family.core,
} as const;

/**
 * The reverse of `toJson`. Instances of the user's classes come back as inert placeholders. A tagged object that
 * makes no sense is a RetickError with the code "bad-input".
 */
export function fromJson(json: unknown): unknown {
  return isObject(json) ? new JsonReader(json as JsonObject).read() : json;
}

const tagOf = (node: object): unknown =>
  Object.hasOwn(node, TAG_KEY) ? (node as JsonObject)[TAG_KEY] : undefined;

function check(condition: unknown, node: Json): asserts condition {
  if (condition) return;
  const remedy = `To use "${TAG_KEY}" as an ordinary key, write {"${TAG_KEY}": "object", "fields": {…}}.`;
  throw new RetickError("bad-input", `${previewOf(node)} is not a valid tagged value. ${remedy}`);
}

function textOf(node: JsonObject, pattern: RegExp, text = node.value): string {
  check(typeof text === "string" && pattern.test(text), node);
  return text;
}

function listOf(node: JsonObject, list: Json): Json[] {
  check(Array.isArray(list), node);
  return list;
}

function membersOf(node: JsonObject, members: Json): [string, Json][] {
  check(isObject(members) && !Array.isArray(members), node);
  return Object.entries(members);
}

const SPECIAL_NUMBER = /^(?:NaN|-?Infinity|-0)$/;

class JsonReader {
  private readonly root: JsonObject;
  private readonly types = new TypeTable({});
  private readonly values = new Map<object, unknown>();
  /** Each fills a container that has been made. */
  private readonly fillers: (() => void)[] = [];
  private readonly anchors = new Map<Json, Json>();
  private readonly memories = new Map<Json, ArrayBuffer>();

  constructor(root: JsonObject) {
    this.root = root;
  }

  read(): unknown {
    this.collectTargets();
    const value = this.valueOf(this.root);
    // The list grows meanwhile.
    for (const fill of this.fillers) fill();
    return value;
  }

  private collectTargets(): void {
    const nodes = new Set([this.root]);
    for (const node of nodes) {
      const tag = tagOf(node);
      if (tag === "anchor") this.anchors.set(node.anchor, node.value);
      if (
        tag !== undefined &&
        typeof node.memoryHex === "string" &&
        BINARY_KINDS.includes(tag as BinaryKind)
      ) {
        const bytes = bytesOfHex(node.memoryHex);
        const { maxByteLength } = node;
        const buffer =
          typeof maxByteLength === "number" ? createResizable(bytes, maxByteLength) : bytes.buffer;
        check(buffer, node);
        this.memories.set(node.memory, buffer);
      }
      // The keys under "fields" are the user's, and never a tag.
      const children = tag !== undefined && isObject(node.fields) ? node.fields : node;
      for (const child of Object.values(children)) if (isObject(child)) nodes.add(child as JsonObject);
    }
  }

  private valueOf(json: Json): unknown {
    if (!isObject(json)) return json;
    const tag = tagOf(json);
    const node = tag === "ref" || tag === "anchor" ? this.targetOf(json as JsonObject) : json;
    if (!this.values.has(node)) this.values.set(node, this.create(node as JsonObject));
    return this.values.get(node);
  }

  private targetOf(node: JsonObject): object {
    let target: Json | undefined = node.value;
    if (typeof node.to === "number") target = this.anchors.get(node.to);
    else if (tagOf(node) === "ref") {
      target = this.root;
      for (const step of textOf(node, /^$|^\//, node.to)
        .split("/")
        .slice(1)) {
        const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
        check(isObject(target) && Object.hasOwn(target, key), node);
        target = (target as JsonObject)[key];
      }
    }
    check(isObject(target), node);
    return target;
  }

  private later<Container>(container: Container, fill: (container: Container) => void): Container {
    this.fillers.push(() => fill(container));
    return container;
  }

  private withMembers(container: object, members: [string, Json][]): object {
    return this.later(container, () =>
      members.forEach(([key, json]) => defineField(container, key, this.valueOf(json))),
    );
  }

  private create(node: JsonObject): unknown {
    if (Array.isArray(node)) {
      return this.later<unknown[]>([], (array) =>
        (node as Json[]).forEach((json) => array.push(this.valueOf(json))),
      );
    }
    const tag = tagOf(node);
    switch (tag) {
      case undefined:
        return this.withMembers({}, Object.entries(node));
      case "undefined":
        return undefined;
      case "number":
        return Number(textOf(node, SPECIAL_NUMBER));
      case "bigint":
        return BigInt(textOf(node, /^-?\d+$/));
      case "Fixed":
        return Fixed.parse(textOf(node, /^-?\d+(?:\.\d+)?$/));
      case "Date":
        return new Date(node.value === null ? NaN : textOf(node, /^[-+\d]+T[\d:.]+Z$/));
      case "Set":
        return this.later(new Set(), (set) =>
          listOf(node, node.values).forEach((json) => set.add(this.valueOf(json))),
        );
      case "Map":
        return this.later(new Map(), (map) => this.fillMap(map, node));
      case "sparse":
        return this.createSparse(node);
      case "object":
      case "bare":
      case "instance":
      case "core":
        return this.createRecord(
          tag === "instance" && node.unregistered ? Family.unregistered : FAMILIES[tag],
          node,
        );
      case "opaque":
        return this.createRecord(Family.opaque, { ...node, fields: {} });
      default:
        check(BINARY_KINDS.includes(tag as BinaryKind), node);
        return this.createBinary(tag as BinaryKind, node);
    }
  }

  private fillMap(map: Map<unknown, unknown>, node: JsonObject): void {
    for (const entry of listOf(node, node.entries)) {
      const [key, value] = listOf(node, entry);
      map.set(this.valueOf(key), this.valueOf(value));
    }
  }

  private createSparse(node: JsonObject): object {
    const { length } = node;
    const members = membersOf(node, node.elements);
    check(typeof length === "number" && length >>> 0 === length, node);
    check(
      members.every(([key]) => isArrayIndex(key) && Number(key) < length),
      node,
    );
    const array: unknown[] = [];
    growSparsely(array, length);
    return this.withMembers(array, members);
  }

  private createRecord(family: Family, node: JsonObject): object {
    const name = family >= Family.user ? textOf(node, /^/, node.class) : "";
    check(family !== Family.core || name !== "Fixed", node);
    return this.withMembers(
      Object.create(this.types.prototypeOf({ family, name })) as object,
      membersOf(node, node.fields),
    );
  }

  private createBinary(kind: BinaryKind, node: JsonObject): Binary {
    const isShared = node.memory !== undefined;
    const values = listOf(node, node.values ?? (isShared && "byteLength" in node ? [] : null));
    const cellSize = viewConstructorOf(kind)?.BYTES_PER_ELEMENT ?? 1;
    const byteLength = node.values ? values.length * cellSize : node.byteLength;
    check(typeof byteLength === "number", node);
    const buffer = isShared ? this.memories.get(node.memory) : new ArrayBuffer(byteLength);
    const byteOffset = node.byteOffset ?? 0;
    check(buffer && typeof byteOffset === "number", node);
    const binary = createBinary(kind, buffer, byteOffset, byteLength, node.tracksLength === true);
    check(binary, node);
    if (isShared) return binary;
    const cells = cellsOf(binary);
    values.forEach((cell, index) => {
      if (kind.startsWith("Big")) cells[index] = BigInt(textOf(node, /^-?\d+n$/, cell).slice(0, -1));
      else cells[index] = typeof cell === "number" ? cell : Number(textOf(node, SPECIAL_NUMBER, cell));
    });
    return binary;
  }
}
