import { kindOf, typeNameOf } from "../state/kinds.ts";
import { ABSENT } from "../state/paths/read-path.ts";
import { escapeControlCharacters } from "../state/text.ts";
import type { Change } from "./change.ts";
import { differenceOf, ulpsBetween } from "./distance.ts";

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
