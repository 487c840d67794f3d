import type { Box } from "../geometry.ts";
import type { Images } from "../protocol/images.ts";
import type { ShownDrawing } from "../protocol/packed-drawing.ts";
import type { Extent, UpAxis } from "../space.ts";
import type { Rendering } from "./rendered-frame.ts";

/** All that it takes to paint one tick of a run outside its scene. */
export interface Still {
  picture: ShownDrawing;
  rendering?: Rendering;
  images: Images;
  runIndex: number;
  /** The paths to mark. */
  differing: ReadonlySet<string>;
  /** The area that the scenes have shown so far. It is kept in view, so that things are seen to move from tick to tick. */
  seen: { bounds?: Box; extent?: Extent; up?: UpAxis };
}
