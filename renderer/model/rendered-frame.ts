import type { Drawing } from "retick";
import type { FrameView } from "../protocol/views.ts";
import type { Picture } from "./picture-worker.ts";

/** The game's own picture in a scene. It covers the `view` of the frame's drawing. */
export interface Rendering {
  bitmap: ImageBitmap;
  tick: number;
  /** It is of another tick, and stands in, dimmed, until this one's has come. */
  isStale: boolean;
  /** The shapes are automatic dots, which serve only for picking and marks. */
  hidesShapes: boolean;
}

export interface RenderedFrame extends FrameView {
  rendering?: Rendering;
  /** The picture of this tick is still being made. */
  isRendering?: boolean;
  /** Why the drawing code gave no picture. */
  renderFault?: string;
}

const OTHER_STATE =
  "There is no picture of this tick, because simulating it again for the picture produced a different state.";

/** `hasDraw` says that the shapes are not automatic dots. */
export function withBitmap(
  drawing: Drawing,
  hasDraw: boolean,
  { bitmap, view, tick }: Pick<Picture, "bitmap" | "view" | "tick">,
): { picture: Drawing; rendering?: Rendering } {
  if (!bitmap) return { picture: drawing };
  const background = view?.background ?? drawing.view?.background;
  const covered = view ??
    (hasDraw ? drawing.view : undefined) ?? { x: 0, y: 0, width: bitmap.width, height: bitmap.height };
  // Dots are in the world's units, and only `view` tells how those relate to the picture's pixels.
  const kept = hasDraw || view ? drawing : { shapes: [] };
  return {
    picture: { ...kept, view: { ...covered, background } },
    rendering: { bitmap, tick, isStale: false, hidesShapes: !hasDraw },
  };
}

/** The player's frame with what a picture worker has made of the same tick. */
export function withPicture(frame: FrameView, picture: Picture, showsBitmap: boolean): RenderedFrame {
  if (picture.tick !== frame.tick || picture.hash !== frame.hash)
    return { ...frame, renderFault: picture.fault ?? OTHER_STATE };
  const drawing = picture.drawing ?? frame.picture;
  const hasDraw = picture.drawing !== undefined || frame.hasDraw;
  const shown = showsBitmap ? withBitmap(drawing, hasDraw, picture) : { picture: drawing };
  return {
    ...frame,
    ...shown,
    renderFault: picture.fault,
  };
}

/** The player's frame while its picture is being made. Keeping the last one's place spares the camera a jump. */
export function awaitingPicture(frame: FrameView, before: RenderedFrame | undefined): RenderedFrame {
  if (!before?.rendering) return { ...frame, isRendering: true };
  const rendering = { ...before.rendering, isStale: true };
  return {
    ...frame,
    picture: { shapes: [], view: before.picture.view },
    rendering,
    isRendering: true,
  };
}
