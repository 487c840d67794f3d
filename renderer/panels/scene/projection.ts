import type { Size } from "../../widgets/canvas.ts";
import type { Box, Point } from "../../geometry.ts";

const MARGIN_PIXELS = 10;

/** From world units to the canvas's CSS pixels: screenX = worldX * scale + offsetX. */
export interface Projection extends Size {
  scale: number;
  /** Negative where the world's Y points up. */
  scaleY: number;
  offsetX: number;
  offsetY: number;
}

export function project(size: Size, bounds: Box, centre: Point, zoom: number, yUp: boolean): Projection {
  const fit = (pixels: number, units: number): number =>
    Math.max(1, pixels - 2 * MARGIN_PIXELS) / (Math.abs(units) || 1);
  const scale = Math.min(fit(size.width, bounds.width), fit(size.height, bounds.height)) * zoom;
  const scaleY = yUp ? -scale : scale;
  return {
    ...size,
    scale,
    scaleY,
    offsetX: size.width / 2 - centre.x * scale,
    offsetY: size.height / 2 - centre.y * scaleY,
  };
}

export const screenX = (projection: Projection, worldX: number): number =>
  worldX * projection.scale + projection.offsetX;
export const screenY = (projection: Projection, worldY: number): number =>
  worldY * projection.scaleY + projection.offsetY;

export function toWorld(projection: Projection, screen: Point): Point {
  return {
    x: (screen.x - projection.offsetX) / projection.scale,
    y: (screen.y - projection.offsetY) / projection.scaleY,
  };
}

export function screenBoxOf(projection: Projection, world: Box): Box {
  const [width, height] = [world.width * projection.scale, world.height * projection.scale];
  const top = projection.scaleY < 0 ? world.y + world.height : world.y;
  return { x: screenX(projection, world.x), y: screenY(projection, top), width, height };
}
