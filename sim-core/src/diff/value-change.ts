import type { WideFixed } from "../math/wide-fixed.ts";
import { kindOf, typeNameOf } from "../state/kinds.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { escapeControlCharacters } from "../state/text.ts";
import type { Change } from "./change.ts";

/** The change between two unequal values that are compared as wholes, unless the tolerance covers it. */
export function changeOfValues(
  path: string,
  a: unknown,
  b: unknown,
  tolerance: number | undefined,
  container?: object,
): Change | undefined {
  if (a === ABSENT) return { path, kind: "added", a: undefined, b };
  if (b === ABSENT) return { path, kind: "removed", a, b: undefined };
  const difference = differenceOf(a, b);
  if (difference === undefined) {
    // A field that goes from null to a value has changed; it has no other type.
    const isOtherType = kindOf(a) !== kindOf(b) && isNothing(a) === isNothing(b);
    return isOtherType ? { path, kind: "type", a, b, note: typeNote(a, b) } : { path, kind: "changed", a, b };
  }
  if (tolerance !== undefined && Math.abs(Number(difference)) <= tolerance) return undefined;
  if (difference !== difference) return { path, kind: "changed", a, b };
  const areWhole = Number.isSafeInteger(a) && Number.isSafeInteger(b) && difference !== 0;
  if (areWhole || !Number.isFinite(a) || !Number.isFinite(b))
    return { path, kind: "changed", a, b, difference };
  const isSingle = ArrayBuffer.isView(container) && typeNameOf(container) === "Float32Array";
  return { path, kind: "changed", a, b, difference, ulps: ulpsBetween(a as number, b as number, isSingle) };
}

function isNothing(value: unknown): boolean {
  return value === null || value === undefined;
}

export function typeNote(a: unknown, b: unknown): string {
  return escapeControlCharacters(`${typeNameOf(a)} in A, ${typeNameOf(b)} in B`);
}

const scratch = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** B minus A, where both are numbers or Fixed values, both BigInts, or both dates. */
export function differenceOf(a: unknown, b: unknown): number | bigint | undefined {
  if (typeof a === "number" && typeof b === "number") return b - a;
  if (typeof a === "bigint" && typeof b === "bigint") return b - a;
  if (kindOf(a) === "date" && kindOf(b) === "date") return Number(b) - Number(a);
  const [partsOfA, partsOfB] = [partsOf(a), partsOf(b)];
  // Wide values have more bits than a double, so the parts are subtracted apart.
  return partsOfA && partsOfB && partsOfB.whole - partsOfA.whole + (partsOfB.fraction - partsOfA.fraction);
}

function partsOf(value: unknown): { whole: number; fraction: number } | undefined {
  if (typeof value === "number") return { whole: Math.floor(value), fraction: value - Math.floor(value) };
  if (kindOf(value) !== "fixed") return undefined;
  return { whole: (value as WideFixed).hi, fraction: (value as WideFixed).lo / 2 ** 32 };
}

/** The distance in last places between two finite floats. It is exact up to 2^53. */
function ulpsBetween(a: number, b: number, isSingle: boolean): number {
  const signs = a < 0 === b < 0 ? -1 : 1;
  if (isSingle) {
    scratch.setFloat32(0, Math.abs(a));
    scratch.setFloat32(4, Math.abs(b));
    return Math.abs(scratch.getUint32(0) + signs * scratch.getUint32(4));
  }
  scratch.setFloat64(0, Math.abs(a));
  const high = scratch.getUint32(0);
  const low = scratch.getUint32(4);
  scratch.setFloat64(0, Math.abs(b));
  return Math.abs((high + signs * scratch.getUint32(0)) * 2 ** 32 + (low + signs * scratch.getUint32(4)));
}
