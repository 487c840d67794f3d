import type { WideFixed } from "../math/wide-fixed.ts";
import { kindOf } from "../state/kinds.ts";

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
export function ulpsBetween(a: number, b: number, isSingle: boolean): number {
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
