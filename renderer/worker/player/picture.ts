import { appendSegment, childrenOf, indexOfChild, parsePath, readChild, ROOT_PATH, type Frame } from "retick";
import type { ShownDrawing } from "../../protocol/packed-drawing.ts";
import { plotPositions } from "./dots.ts";

/** The path as the tree and the diff write it: by id, where `draw` gave an index. Undefined if it is not a path. */
export function treePathOf(data: unknown, path: string, keys?: readonly string[]): string | undefined {
  if (!keys && /^[\w$]+\[id=\d+\]$/.test(path)) return path;
  try {
    let value = data;
    return parsePath(path).reduce((outer, segment) => {
      const position = segment.kind === "index" || segment.kind === "id" ? indexOfChild(value, segment) : -1;
      const named = position < 0 ? segment : childrenOf(value, position, 1)[0].segment;
      value = readChild(value, segment);
      return appendSegment(outer, named);
    }, ROOT_PATH);
  } catch {
    return undefined;
  }
}

export function pictureOf({ drawing, shown }: Frame): ShownDrawing {
  // A `draw` may do no more than say which axis is up.
  if (!drawing || (drawing.view3d && !drawing.solids && drawing.shapes.length === 0))
    return plotPositions(shown.data, drawing?.view3d);
  function withTreePath<Drawn extends { path?: string }>(drawn: Drawn): Drawn {
    const path = drawn.path === undefined ? undefined : treePathOf(shown.data, drawn.path, shown.keys);
    return path === drawn.path ? drawn : { ...drawn, path };
  }
  return { ...drawing, shapes: drawing.shapes.map(withTreePath), solids: drawing.solids?.map(withTreePath) };
}
