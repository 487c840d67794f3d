// How the objects of a class that `classes` does not list are shown and hashed. The answer depends on the prototype
// chain alone, and never on a name that a minifier may change, so that every build gives the same hash.
import { BINARY_KINDS, bytesOf, cellsOf, type Binary } from "../binary.ts";
import {
  builtInName,
  constructorOf,
  CONTENTS_KEY,
  defineField,
  Family,
  isDataField,
  ownValue,
} from "../classes.ts";
import type { Fields } from "../kinds.ts";
import { hasPrivateMembers } from "./private-members.ts";
import type { StorageRule } from "./type-table.ts";

function chainOf(prototype: object | null): object[] {
  const chain: object[] = [];
  for (let link = prototype; link && builtInName(link) !== "Object"; link = Object.getPrototypeOf(link))
    chain.push(link);
  return chain;
}

/** The name of the engine's or the host's class with this prototype. Node writes many of its own in JavaScript. */
function platformName(link: object): string | undefined {
  const tag = ownValue(link, Symbol.toStringTag);
  if (typeof tag !== "string") return builtInName(link);
  const isIterator = !constructorOf(link) && Object.hasOwn(link, "next");
  const isGlobal = (globalThis as unknown as Record<string, Fields | undefined>)[tag]?.prototype === link;
  return isIterator || isGlobal || builtInName(link) !== undefined ? tag : undefined;
}

/**
 * The classes that wasm-bindgen and Emscripten's two binders generate hold an address, which depends on when the
 * collector has freed other wrappers. The WebIDL binder's root class has two prototypes, and one points to the class.
 */
function isWebAssemblyWrapper(link: object, index: number, chain: object[]): boolean {
  const has = (key: string): boolean => Object.hasOwn(link, key);
  if (has("__destroy_into_raw") || (has("isAliasOf") && has("deleteLater"))) return true;
  const constructor = constructorOf(link);
  if (!constructor || index !== chain.length - 2 || constructorOf(chain[index + 1]) !== constructor)
    return false;
  return Object.keys(link).some((key) => key !== "constructor" && ownValue(link, key) === constructor);
}

/** The fields that stand for what a built-in class holds. An error's stack differs from engine to engine. */
function valueReaderOf(base: string, prototype: object): ((object: never) => Fields) | undefined {
  if (base.endsWith("Error")) {
    return (error: Error) => {
      const fields: Fields = {};
      const chain = [error, ...chainOf(Object.getPrototypeOf(error))];
      for (const key of ["name", "message", "cause", "errors"]) {
        const owner = chain.find((link) => Object.hasOwn(link, key) && isDataField(link, key));
        if (owner) fields[key] = ownValue(owner, key);
      }
      return fields;
    };
  }
  if (base === "RegExp") return ({ source, flags, lastIndex }: RegExp) => ({ source, flags, lastIndex });
  if (["Number", "String", "Boolean", "BigInt", "Symbol", "Date"].includes(base))
    return (box: object) => ({ value: prototype.valueOf.call(box) });
  if (base === "Array")
    return (array: unknown[]) => {
      const contents: unknown[] = [];
      Array.prototype.forEach.call(array, (element, index) => (contents[index] = element));
      contents.length = array.length;
      return { [CONTENTS_KEY]: contents };
    };
  if (base === "Map") return (map: object) => ({ [CONTENTS_KEY]: new Map(Map.prototype.entries.call(map)) });
  if (base === "Set") return (set: object) => ({ [CONTENTS_KEY]: new Set(Set.prototype.values.call(set)) });
  if (!BINARY_KINDS.includes(base as "DataView")) return undefined;
  const View = constructorOf(prototype) as unknown as Uint8ArrayConstructor;
  return (binary: Binary) => ({
    [CONTENTS_KEY]: "length" in binary ? new View(cellsOf(binary) as Uint8Array) : bytesOf(binary).slice(),
  });
}

/** Whether the instances hold more than their own fields show. */
export function hasPrivateFields(prototype: object): boolean {
  return chainOf(prototype).some((link) => {
    const constructor = constructorOf(link);
    return constructor !== undefined && hasPrivateMembers(Function.prototype.toString.call(constructor));
  });
}

export function extendsBuiltIn(prototype: object): boolean {
  return chainOf(prototype).some((link) => builtInName(link) !== undefined);
}

export function ruleOfUnregistered(prototype: object): StorageRule {
  const chain = chainOf(prototype);
  const baseIndex = chain.findIndex((link) => platformName(link) !== undefined);
  const base = baseIndex < 0 ? undefined : platformName(chain[baseIndex])!;
  const ownClass = (base === undefined ? chain : chain.slice(0, baseIndex)).map(constructorOf).find(Boolean);
  const ownName = ownClass && ownValue(ownClass, "name");
  const name = (typeof ownName === "string" && ownName) || base || "Object";
  if (chain.some(isWebAssemblyWrapper)) return { kind: "opaque", name: `WebAssembly wrapper ${name}` };

  const type = { family: Family.unregistered, name };
  const readValue = base === undefined ? undefined : valueReaderOf(base, chain[baseIndex]);
  if (base !== undefined && !readValue)
    return ownClass ? { kind: "record", type, hasPrivate: true } : { kind: "opaque", name };
  const hasPrivate = hasPrivateFields(prototype);
  if (!readValue) return { kind: "record", type, hasPrivate };

  const fieldsOf = (object: object): Fields => {
    let fields: Fields = {};
    try {
      fields = readValue(object as never);
    } catch {
      // It only inherits from that class, as the instances of old-style subclasses do.
    }
    const hasIndexes = CONTENTS_KEY in fields || base === "String";
    for (const key of Object.keys(object)) {
      const isOwn = !(hasIndexes && key === String(Number(key) >>> 0)) && key !== "stack";
      if (isOwn && isDataField(object, key)) defineField(fields, key, ownValue(object, key));
    }
    return fields;
  };
  return { kind: "value", type, hasPrivate, fieldsOf };
}
