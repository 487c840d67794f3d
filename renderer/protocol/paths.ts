import { appendSegment, formatPath, parsePath, ROOT_PATH } from "retick";
import type { Followed } from "./views.ts";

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

/** The open rows of a tree, once the selected field has gone with its object from `selectedPath` to another path. */
export function moveOpenRows(
  expanded: string[],
  selectedPath: string | undefined,
  { path, innerCount }: Followed,
): string[] {
  if (selectedPath === undefined || path === undefined || selectedPath === path) return expanded;
  const [from, to] = [selectedPath, path].map((text) =>
    formatPath(parsePath(text).slice(0, -innerCount || undefined)),
  );
  const wereAbove = ancestorsOf(from);
  const moved = expanded.flatMap((open) => {
    if (isWithin(open, from)) return to + open.slice(from.length);
    return isWithin(open, to) || wereAbove.includes(open) ? [] : open;
  });
  const wereOpen = wereAbove.filter((outer) => expanded.includes(outer));
  return [...new Set([...moved, ...(wereOpen.length === wereAbove.length ? ancestorsOf(to) : wereOpen)])];
}
