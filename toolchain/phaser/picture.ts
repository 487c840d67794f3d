// The game's picture in the app. Phaser's Canvas renderer draws on the stand-in, and the calls that it has made are
// then played on a real canvas.
import type { RenderContext, Scene } from "retick";
import { OBJECT_ID, type SteppedGame } from "./game.ts";
import type { Internal } from "./patch.ts";
import { type Call, Contents, Paint, StandInImage, StandInImageData } from "./stand-in/index.ts";

class CallPlayer {
  /** The pixels of canvases that were drawn on others. */
  private readonly drawn = new WeakMap<Call, OffscreenCanvas>();
  private readonly image: RenderContext["image"];

  constructor(image: RenderContext["image"]) {
    this.image = image;
  }

  play({ width, height, lastCall }: Contents, canvas: OffscreenCanvas): void {
    // Setting the size also clears the canvas and its settings.
    Object.assign(canvas, { width: Math.max(width, 1), height: Math.max(height, 1) });
    const context: Internal = canvas.getContext("2d");
    const calls: Call[] = [];
    for (let call = lastCall; call; call = call.previous) calls.push(call);
    for (const { name, args } of calls.reverse()) {
      const values = args.map((value) => this.real(value, context));
      if (typeof context[name] === "function") context[name](...values);
      else context[name] = values[0];
    }
  }

  private real(value: unknown, context: Internal): unknown {
    if (typeof value !== "object") return value;
    if (value instanceof StandInImage) return value.asset ? this.image(value.asset) : this.pixelsOf();
    if (value instanceof Contents) return this.pixelsOf(value);
    if (value instanceof StandInImageData) return new ImageData(value.data, value.width, value.height);
    if (!(value instanceof Paint)) return value;
    const paint = context[value.method](...value.args.map((each) => this.real(each, context)));
    for (const stop of value.stops) paint.addColorStop(...stop);
    return paint;
  }

  private pixelsOf(contents: Contents = { width: 1, height: 1, lastCall: undefined }): OffscreenCanvas {
    const { lastCall } = contents;
    const known = lastCall && this.drawn.get(lastCall);
    if (known) return known;
    const canvas = new OffscreenCanvas(1, 1);
    this.play(contents, canvas);
    if (lastCall) this.drawn.set(lastCall, canvas);
    return canvas;
  }
}

export function renderGame({ canvas, image, asset }: RenderContext): (state: SteppedGame) => void {
  const player = new CallPlayer(image);
  const addedFonts = new Set<string>();
  return (state) => {
    for (const [family, name] of state.loading.fonts) {
      if (!addedFonts.has(family)) (globalThis as Internal).fonts.add(new FontFace(family, asset(name)));
      addedFonts.add(family);
    }
    const standIn: Internal = state.game.canvas;
    standIn.context.reset();
    state.paint();
    player.play(new Contents(standIn), canvas);
    standIn.context.reset();
  };
}

/** The corners of an object on the canvas. */
function outlineOf(object: Internal, camera: Internal): { x: number; y: number }[] {
  const { x, y, right, bottom } = object.getBounds();
  // Phaser 4 has the scroll in the camera's matrix, and Phaser 3 has not.
  const scrolled = camera.matrixCombined ? 1 : 0;
  const shiftX = camera.scrollX * (scrolled - object.scrollFactorX);
  const shiftY = camera.scrollY * (scrolled - object.scrollFactorY);
  const matrix = camera.matrixCombined ?? camera.matrix;
  return [
    [x, y],
    [right, y],
    [right, bottom],
    [x, bottom],
  ].map(([worldX, worldY]) => matrix.transformPoint(worldX + shiftX, worldY + shiftY, { x: 0, y: 0 }));
}

/** An unseen shape over each game object, by which it is picked and marked. */
export function drawOutlines({ game, views }: SteppedGame, drawing: Scene): void {
  drawing.view(0, 0, game.canvas.width, game.canvas.height);
  for (const { scene, camera, children } of views) {
    const list = `scenes[${JSON.stringify(scene.sys.settings.key)}].children`;
    for (const child of children) {
      if (!child.scene || !camera.scene || !child.getBounds || child.alive || !child[OBJECT_ID]) continue;
      drawing.polygon(outlineOf(child, camera), { opacity: 0, of: `${list}[id=${child[OBJECT_ID]}]` });
    }
  }
}
