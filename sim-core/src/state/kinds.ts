import { coreTypeOf } from "../core-type.ts";
import type { WideFixed } from "../math/wide-fixed.ts";
import { binaryKindOf, type Binary } from "./binary.ts";
import { constructorOf, Family, knownRecordType } from "./classes.ts";

export type Fields = Record<string, unknown>;

/** What the codec stores an object as. */
export type StoredKind = "object" | "array" | "map" | "set" | "binary" | "date" | "fixed";

/** How a value is shown. sim-core's collections count as the native ones that they resemble. */
export type ValueKind =
  | StoredKind
  | "table"
  | "undefined"
  | "null"
  | "boolean"
  | "number"
  | "bigint"
  | "string"
  | "symbol"
  | "function";

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

export const isReference = (value: unknown): value is object =>
  isObject(value) || typeof value === "function";

/** Goes by tags and not by `instanceof`, so that it holds for objects of another realm or copy of sim-core. */
export function storedKindOf(object: object): StoredKind {
  if (Array.isArray(object)) return "array";
  if (ArrayBuffer.isView(object)) return "binary";
  if (object.constructor === Object) return "object";
  if (coreTypeOf(object) === "Fixed") return "fixed";
  switch (Object.prototype.toString.call(object)) {
    case "[object Map]":
      return "map";
    case "[object Set]":
      return "set";
    case "[object Date]":
      return "date";
    case "[object ArrayBuffer]":
      return "binary";
    default:
      return "object";
  }
}

export function kindOf(value: unknown): ValueKind {
  if (!isObject(value)) return value === null ? "null" : (typeof value as ValueKind);
  const kind = storedKindOf(value);
  return kind === "object" && value.constructor !== Object ? collectionKindOf(value as Fields) : kind;
}

/** A file can put any fields into a collection of sim-core's; one that makes no sense is shown field by field. */
function collectionKindOf(object: Fields): ValueKind {
  switch (coreTypeOf(object)) {
    case "SortedMap":
      return isList(object.keyList) && isList(object.valueList, object.keyList.length) ? "map" : "object";
    case "SortedSet":
      return isList(object.items) ? "set" : "object";
    case "BoundedList":
      return Number.isInteger(object.length) && isList(object.items, object.length as number)
        ? "array"
        : "object";
    case "Table":
      return [object.entities, ...Object.values(object.columns ?? [0])].every(isTypedArray)
        ? "table"
        : "object";
    default:
      return "object";
  }
}

function isList(value: unknown, leastLength = 0): value is unknown[] {
  if (!Array.isArray(value) || leastLength < 0 || value.length < leastLength) return false;
  return value.length <= MAX_LIST_LENGTH;
}

const MAX_LIST_LENGTH = 1 << 24;

function isTypedArray(value: unknown): boolean {
  return ArrayBuffer.isView(value) && "length" in value;
}

/** "number", "Object", "Float32Array", or the name of a class. */
export function typeNameOf(value: unknown): string {
  if (!isObject(value)) return kindOf(value);
  const kind = storedKindOf(value);
  if (kind === "binary") return binaryKindOf(value as Binary);
  if (kind !== "object") return kind[0].toUpperCase() + kind.slice(1);
  const prototype = Object.getPrototypeOf(value) as object | null;
  const type = knownRecordType(prototype);
  if (type === undefined) return constructorOf(prototype!)?.name ?? "Object";
  if (type.family === Family.bare) return "Object without a prototype";
  return type.family === Family.plain ? "Object" : type.name;
}

/** Equal for two objects whose types hash alike. */
export function hashedTypeOf(object: object): string | Family {
  const family = knownRecordType(Object.getPrototypeOf(object) as object | null)?.family ?? Family.user;
  return family >= Family.unregistered ? family : typeNameOf(object);
}

/** Whether it is the decoded mark of a value that has no fields to show, such as a function. */
export function isOpaqueMark(object: object): boolean {
  return knownRecordType(Object.getPrototypeOf(object) as object | null)?.family === Family.opaque;
}

/** The double that has exactly the value of a BigInt or a wide Fixed, if there is one. */
export function exactDoubleOf(value: unknown): number | undefined {
  const nearest = numericValueOf(value);
  if (nearest === undefined || !Number.isFinite(nearest)) return undefined;
  if (typeof value === "bigint") return BigInt(nearest) === value ? nearest : undefined;
  if (kindOf(value) !== "fixed") return undefined;
  const { hi, lo } = value as WideFixed;
  return (nearest - hi) * 2 ** 32 === lo ? nearest : undefined;
}

/** The nearest double to a number, a BigInt, a Fixed or a Date; undefined for other values. */
export function numericValueOf(value: unknown): number | undefined {
  if (typeof value === "number") return value;
  const kind = kindOf(value);
  if (kind === "fixed") return (value as WideFixed).hi + (value as WideFixed).lo / 2 ** 32;
  return kind === "bigint" || kind === "date" ? Number(value) : undefined;
}
