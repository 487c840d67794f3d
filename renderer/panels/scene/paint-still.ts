import { boundsOf, union } from "../../geometry.ts";
import type { Still } from "../../model/still.ts";
import { clearedContext, readPalette } from "../../widgets/canvas.ts";
import { paintRendering } from "./paint-rendering.ts";
import { paintStage, stageOf } from "./stage.ts";

/** Paints a tick as a fitted scene would, without labels, and returns a PNG as a data URL. */
export function paintStill(still: Still, width: number, height: number): string {
  const { picture, rendering, images, runIndex, differing, seen } = still;
  const size = { width, height };
  const canvas = document.createElement("canvas");
  const context = clearedContext(canvas, size)!;
  const palette = readPalette();
  context.fillStyle = palette.well;
  context.fillRect(0, 0, width, height);

  const drawn = boundsOf(picture.shapes);
  const bounds = picture.view ?? (drawn ? union(seen.bounds, drawn) : seen.bounds);
  const camera = { bounds, extent: seen.extent, up: seen.up, zoom: 1, follows: false };
  const stage = stageOf(picture, size, { camera, bitmap: rendering?.bitmap });
  paintStage({ context, palette }, stage, {
    runIndex,
    differing,
    images: images.find,
    trail: [],
    isBare: true,
    hidesShapes: rendering?.hidesShapes,
    backdrop: () => paintRendering(context, stage.projection, still),
  });
  return canvas.toDataURL();
}
