import { appendSegment, parsePath, ROOT_PATH } from "retick";

/** Far deeper than anyone reads a tree; a linked list can be deeper still. */
const MAX_OPEN_DEPTH = 256;

/** The paths of the objects that hold a field, outermost first, without the root. */
export function ancestorsOf(path: string): string[] {
  let ancestor = ROOT_PATH;
  return parsePath(path)
    .slice(0, -1)
    .slice(0, MAX_OPEN_DEPTH)
    .map((segment) => (ancestor = appendSegment(ancestor, segment)));
}

export const isWithin = (path: string, outer: string): boolean =>
  path.startsWith(outer) && (path.length === outer.length || ".[".includes(path[outer.length]));
