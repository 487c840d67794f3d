import type { Drawing } from "retick";
import type { Box } from "../../geometry.ts";
import type { Rendering } from "../../model/rendered-frame.ts";
import { screenX, screenY, type Projection } from "./projection.ts";

const GHOST_OPACITY = 0.45;
const STALE_OPACITY = 0.25;
/** Where pixels that differ are lit, the picture under them is this faint. */
const UNLIT_OPACITY = 0.35;
/** From this many screen pixels to one of the picture's, they are shown as squares. */
const SHARP_SCALE = 2;

export interface RenderedScene {
  picture: Drawing;
  rendering?: Rendering;
}

/** Where a picture lies on the screen: as large as fits in the middle of the part of the world that it covers. */
export function placeOf(bitmap: ImageBitmap, view: Box, projection: Projection): Box {
  const fit = Math.min(Math.abs(view.width) / bitmap.width, Math.abs(view.height) / bitmap.height);
  const [width, height] = [bitmap.width, bitmap.height].map((pixels) => pixels * fit * projection.scale);
  return {
    x: screenX(projection, view.x + view.width / 2) - width / 2,
    y: screenY(projection, view.y + view.height / 2) - height / 2,
    width,
    height,
  };
}

/** Paints the game's own picture, with the second run's as a ghost and the pixels that differ on top. */
export function paintRendering(
  context: CanvasRenderingContext2D,
  projection: Projection,
  own: RenderedScene,
  { ghost, lit }: { ghost?: RenderedScene; lit?: ImageBitmap } = {},
): void {
  function paint({ picture, rendering }: RenderedScene, opacity: number, bitmap = rendering?.bitmap): void {
    if (!bitmap || !rendering || !picture.view) return;
    const { x, y, width } = placeOf(rendering.bitmap, picture.view, projection);
    const scale = width / rendering.bitmap.width;
    context.globalAlpha = opacity;
    context.imageSmoothingEnabled = scale * devicePixelRatio < SHARP_SCALE;
    context.drawImage(bitmap, x, y, bitmap.width * scale, bitmap.height * scale);
  }
  context.save();
  const opacity = own.rendering?.isStale ? STALE_OPACITY : lit ? UNLIT_OPACITY : 1;
  paint(own, opacity);
  if (ghost && !ghost.rendering?.isStale) paint(ghost, opacity * GHOST_OPACITY);
  if (lit) paint(own, 1, lit);
  context.restore();
}
