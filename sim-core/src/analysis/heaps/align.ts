import { isReference } from "../../state/kinds.ts";

const MAX_OUTLINED_FIELDS = 64;

/** An object's first primitive fields, as a text. Two objects that play the same part mostly have the same one. */
export function outlineOf(object: unknown): string {
  if (!isReference(object) || ArrayBuffer.isView(object)) return "";
  const isLong = Array.isArray(object) && object.length > MAX_OUTLINED_FIELDS;
  let outline = Array.isArray(object) ? `${object.length}` : "";
  for (const key of isLong ? [] : Object.keys(object).slice(0, MAX_OUTLINED_FIELDS)) {
    const { value } = Reflect.getOwnPropertyDescriptor(object, key)!;
    outline += `,${isReference(value) ? "" : String(value)}`;
  }
  return outline;
}

/**
 * Says which members of two lists stand for each other: those that look alike, at the same position if possible, and
 * then the rest in order. The rest are counted from the end, since that is where a pool hands out its objects.
 */
export function align(members: readonly unknown[], others: readonly unknown[]): [unknown, unknown][] {
  if (members.length === 1 && others.length === 1) return [[members[0], others[0]]];
  const [outlines, otherOutlines] = [members.map(outlineOf), others.map(outlineOf)];
  const pairs: [unknown, unknown][] = [];
  const free = new Map<string, number[]>();
  for (let index = others.length - 1; index >= 0; index--) {
    const outline = otherOutlines[index];
    if (outline !== outlines[index] && !free.get(outline)?.push(index)) free.set(outline, [index]);
  }
  const rest = members.filter((member, index) => {
    const otherIndex = outlines[index] === otherOutlines[index] ? index : free.get(outlines[index])?.pop();
    if (otherIndex !== undefined) pairs.push([member, others[otherIndex]]);
    return otherIndex === undefined;
  });
  const otherRest = [...free.values()].flat().sort((a, b) => a - b);
  while (rest.length > 0 && otherRest.length > 0) pairs.push([rest.pop(), others[otherRest.pop()!]]);
  return pairs;
}
