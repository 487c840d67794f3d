import { isObject, kindOf } from "../kinds.ts";
import { presentIndexes } from "../sparse.ts";
import { findCanonicalPaths, segmentsOfNode, type PathNode } from "./canonical-paths.ts";
import { indexOfChild, listChildren } from "./children.ts";
import { readChild } from "./read-path.ts";
import { formatPath, type PathSegment } from "./segments.ts";

export interface SharedObject {
  /** The start of the path that leads to the object. */
  path: string;
  /** How many other places hold it. */
  count: number;
  /** The first of those, the shallowest first. */
  otherPaths: string[];
}

const MAX_OTHER_PATHS = 20;

/**
 * The innermost object on a path that is also held elsewhere in inert data, so that a write through another path
 * changes the value. A pointer back to the object from inside it does not count.
 */
export function findSharedObject(data: unknown, segments: readonly PathSegment[]): SharedObject | undefined {
  const chain = [data];
  for (const segment of segments) chain.push(readChild(chain.at(-1), segment));
  const holders = new Map<unknown, { parent: PathNode; position: number }[]>();
  for (const value of chain)
    if (isObject(value) && value !== data && kindOf(value) !== "fixed") holders.set(value, []);
  if (holders.size === 0) return undefined;

  const nodes = [...findCanonicalPaths(data).values()];
  for (const parent of nodes) {
    if (["binary", "table"].includes(kindOf(parent.value))) continue;
    const { count, elements, valueAt } = listChildren(parent.value);
    for (const position of elements ? presentIndexes(elements) : Array(count).keys())
      holders.get(valueAt(position))?.push({ parent, position });
  }
  for (let depth = segments.length; depth > 0; depth--) {
    const others = (holders.get(chain[depth]) ?? []).filter(
      ({ parent, position }) =>
        (parent.value !== chain[depth - 1] || position !== indexOfChild(parent.value, segments[depth - 1])) &&
        !isUnder(parent, chain[depth]),
    );
    if (others.length === 0) continue;
    const otherPaths = others
      .slice(0, MAX_OTHER_PATHS)
      .map(({ parent, position }) =>
        formatPath([...segmentsOfNode(parent), listChildren(parent.value).segmentAt(position)]),
      );
    return { path: formatPath(segments.slice(0, depth)), count: others.length, otherPaths };
  }
  return undefined;
}

function isUnder(node: PathNode, object: unknown): boolean {
  let link: PathNode | undefined = node;
  while (link && link.value !== object) link = link.parent;
  return link !== undefined;
}
