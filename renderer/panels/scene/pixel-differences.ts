import type { Rendering } from "../../model/rendered-frame.ts";
import { session, usePart } from "../../session.ts";
import { usePalette } from "../shared/use-palette.ts";

export interface PixelDifferences {
  /** Opaque where the pictures differ, and as large as both together. */
  lit: ImageBitmap;
  count: number;
}

/** Both scenes and their toolbar ask for the same pair. */
let last: { a: ImageBitmap; b: ImageBitmap; colour: string; differences: PixelDifferences } | undefined;

function compare(a: ImageBitmap, b: ImageBitmap, colour: string): PixelDifferences {
  const [width, height] = [Math.max(a.width, b.width), Math.max(a.height, b.height)];
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d", { willReadFrequently: true })!;
  const [ofA, ofB] = [a, b].map((bitmap) => {
    context.clearRect(0, 0, width, height);
    context.drawImage(bitmap, 0, 0);
    return new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
  });
  let count = 0;
  for (let at = 0; at < ofA.length; at++) {
    if (ofA[at] !== ofB[at]) count++;
    ofA[at] = ofA[at] === ofB[at] ? 0 : 0xffffffff;
  }
  context.putImageData(new ImageData(new Uint8ClampedArray(ofA.buffer), width, height), 0, 0);
  context.globalCompositeOperation = "source-in";
  context.fillStyle = colour;
  context.fillRect(0, 0, width, height);
  return { lit: canvas.transferToImageBitmap(), count };
}

function useRendering(runIndex: number): Rendering | undefined {
  const id = usePart(session.runs, ({ shown }) => shown.at(runIndex)?.id);
  return usePart(session.views, ({ views }) => (id === undefined ? undefined : views[id]?.frame.rendering));
}

/** Undefined unless the switch is on and both runs have a picture of the same tick. */
export function usePixelDifferences(): PixelDifferences | undefined {
  const isOn = usePart(session.pictures, (state) => state.highlightsDifferences);
  const [a, b] = [useRendering(0), useRendering(1)];
  const colour = usePalette().differs;
  return isOn && a && b && !a.isStale && !b.isStale && a.tick === b.tick
    ? differencesOf(a.bitmap, b.bitmap, colour)
    : undefined;
}

function differencesOf(a: ImageBitmap, b: ImageBitmap, colour: string): PixelDifferences {
  if (last?.a !== a || last.b !== b || last.colour !== colour)
    last = { a, b, colour, differences: compare(a, b, colour) };
  return last.differences;
}
