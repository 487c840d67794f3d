// A picture worker runs a game's drawing code beside a simulation of its own, so the player is not held up by it.
import { loadView, RunRenderer } from "#internal";
import type { SimulationBundle } from "retick";
import { type DecodedImage, type ImageFile, Images } from "../../protocol/images.ts";
import type { MethodContext, RunRef } from "../../protocol/messages.ts";
import { packDrawing } from "../../protocol/packed-drawing.ts";
import type { TickPicture } from "../../protocol/pictures.ts";
import { pictureOf } from "../player/picture.ts";
import { openAsRun } from "../replays.ts";
import { GameCanvas } from "./game-canvas.ts";
import { importedImages } from "./image-files.ts";

interface PictureSettings extends Omit<RunRef, "name"> {
  view?: SimulationBundle;
  /** Each picture brings the shapes of `draw` or the automatic dots, which the scene gets from the player. */
  withShapes: boolean;
  withRender: boolean;
}

let renderer: RunRenderer;
let settings: PictureSettings;
let images = new Images([]);
let canvas: GameCanvas | undefined;
let onDrawing: (isDrawing: boolean) => void;

function image(name: string): ImageBitmap {
  const bitmap = images.find(String(name));
  if (bitmap) return bitmap;
  throw new Error(images.describeAbsence(String(name)));
}

/** Returns the images that the view imports. The page decodes all images, since a worker cannot read SVG. */
export async function startPictures(
  given: PictureSettings,
  { send }: MethodContext<boolean>,
): Promise<ImageFile[]> {
  settings = given;
  const replay = await openAsRun(given);
  send(true);
  const view = given.view && (await loadView(given.view));
  send(false);
  renderer = new RunRenderer(replay, {
    view,
    draws: given.withShapes,
    newSurface: given.withRender
      ? () => ({ canvas: (canvas = new GameCanvas()).canvas, image, images: images.names })
      : undefined,
    onFrame: () => canvas?.startFrame(),
    onDrawing: (isDrawing) => onDrawing(isDrawing),
  });
  return importedImages(view?.images);
}

export function takeImages(decoded: readonly DecodedImage[]): void {
  images = new Images(decoded);
}

/** Sends `true` as it enters drawing code, and `false` as it leaves. */
export async function pictureAt(
  { tick }: { tick: number },
  context: MethodContext<boolean>,
): Promise<TickPicture> {
  onDrawing = context.send;
  let rendered = await renderer.renderAt(tick, context);
  if (rendered.canvas && canvas?.isIncomplete) {
    renderer.forgetSetUp();
    rendered = await renderer.renderAt(tick, context);
  }
  const { frame, drawing, view, fault, canvas: painted } = rendered;
  const taken = canvas?.refusal ? { fault: canvas.refusal } : painted && (await canvas?.takePicture());
  const hasShapes = drawing !== undefined || (settings.withShapes && frame.status !== "mismatch");
  return {
    tick: frame.tick,
    hash: frame.snapshot.hash,
    hasRender: canvas !== undefined,
    view,
    drawing: hasShapes ? packDrawing(pictureOf({ ...frame, drawing })) : undefined,
    hasDraw: drawing !== undefined,
    fault,
    ...taken,
  };
}
