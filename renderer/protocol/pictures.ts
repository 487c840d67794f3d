import type { Drawing } from "retick";
import type { PackedDrawing } from "./packed-drawing.ts";

/** What a picture worker makes of one tick. */
export interface TickPicture<Shapes = PackedDrawing> {
  /** Of the state that was painted. Without code, it may lie before the tick that was asked for. */
  tick: number;
  hash: number;
  /** Absent where that is not known. */
  hasRender?: boolean;
  /** What `render` painted. */
  bitmap?: ImageBitmap;
  /** The part of the world that it shows, if `render` has said so. */
  view?: Drawing["view"];
  drawing?: Shapes;
  /** The drawing is that of a `draw` rather than automatic dots. */
  hasDraw?: boolean;
  /** Why something is missing. */
  fault?: string;
}
