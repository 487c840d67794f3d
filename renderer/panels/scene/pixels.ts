// For what is painted a pixel at a time: grids and solids.
import type { Box } from "../../geometry.ts";
import type { Context } from "./painter.ts";

const MAX_KNOWN_COLOURS = 70_000;
/** Shows that a string is not a CSS colour. */
const UNKNOWN_COLOUR = "#f0f";

const knownColours = new Map<string, number>();
let probe: OffscreenCanvasRenderingContext2D | undefined;
let sheet: OffscreenCanvasRenderingContext2D | undefined;

const newContext = (): OffscreenCanvasRenderingContext2D =>
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })!;

/** A CSS colour as a pixel of ImageData. */
export function pixelOf(colour: string): number {
  let pixel = knownColours.get(colour);
  if (pixel !== undefined) return pixel;
  probe ??= newContext();
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = UNKNOWN_COLOUR;
  probe.fillStyle = colour;
  probe.fillRect(0, 0, 1, 1);
  [pixel] = new Int32Array(probe.getImageData(0, 0, 1, 1).data.buffer);
  if (knownColours.size >= MAX_KNOWN_COLOURS) knownColours.clear();
  knownColours.set(colour, pixel);
  return pixel;
}

/** Stretches rows of `width` pixels over a box. */
export function drawPixels(context: Context, pixels: Int32Array<ArrayBuffer>, width: number, to: Box): void {
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width);
  const { canvas } = (sheet ??= newContext());
  if (canvas.width !== width || canvas.height !== image.height)
    Object.assign(canvas, { width, height: image.height });
  sheet.putImageData(image, 0, 0);
  context.drawImage(canvas, to.x, to.y, to.width, to.height);
}
