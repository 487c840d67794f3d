// A path can go on where the hashed state ends: into a private field, an ignored one, a function, `$live` or `$vars`.
// No file holds those values, so they are read from a re-simulation's heap. These functions tell which paths need that.
import { Family, knownRecordType } from "../classes.ts";
import { leftOutOfCopies } from "../gaps.ts";
import { isObject, isOpaqueMark, isReference } from "../kinds.ts";
import { ABSENT, readChild } from "./read-path.ts";
import { LIVE_PATH, type PathSegment, VARIABLES_PATH } from "./segments.ts";

/** The kinds of gap that have a value and a path. */
const READABLE_GAPS = ["private", "ignored", "non-enumerable", "symbol-key"];

export const isHeapRoot = (name: string): boolean => name === LIVE_PATH || name === VARIABLES_PATH;

/** The members that the original of a decoded object had besides. Private fields and entries come without a key. */
export function unhashedMembersOf(copy: unknown): { kind: string; key?: string | undefined }[] {
  const members = isObject(copy) ? leftOutOfCopies.get(copy) : undefined;
  return members?.filter(({ kind }) => READABLE_GAPS.includes(kind)) ?? [];
}

export function isFunctionMark(value: unknown): boolean {
  return (
    isObject(value) &&
    isOpaqueMark(value) &&
    knownRecordType(Object.getPrototypeOf(value))!.name === "function"
  );
}

/** Whether the heap may have more children of this decoded value. */
export const hidesMembers = (copy: unknown): boolean =>
  isFunctionMark(copy) || unhashedMembersOf(copy).length > 0;

/** Whether the heap may have a child that `parent`, which is live or decoded, lacks. */
export function mayHide(parent: unknown, segment: PathSegment): boolean {
  if (!isReference(parent)) return false;
  if (typeof parent === "function" || isOpaqueMark(parent)) return true;
  const name =
    segment.kind === "field" ? segment.name : segment.kind === "index" ? String(segment.index) : undefined;
  const isInstance = (): boolean =>
    (knownRecordType(Object.getPrototypeOf(parent))?.family ?? Family.user) > Family.bare;
  if (name?.startsWith("#") && isInstance()) return true;
  if (name?.startsWith("Symbol(") && Object.getOwnPropertySymbols(parent).length > 0) return true;
  return unhashedMembersOf(parent).some(({ kind, key }) => key === name && kind !== "private");
}

/** Whether a path leaves `data` for something that only the heap has. A field of the state hides `$live` and `$vars`. */
export function leavesHashedState(data: unknown, segments: readonly PathSegment[]): boolean {
  let value = data;
  for (const [depth, segment] of segments.entries()) {
    const child = readChild(value, segment);
    if (child === ABSENT)
      return mayHide(value, segment) || (depth === 0 && segment.kind === "field" && isHeapRoot(segment.name));
    value = child;
  }
  return false;
}
