import { type Coverage, coverageOf, watchClears } from "./coverage.ts";

// Taken before any simulation has replaced it.
const copyToBitmap = globalThis.createImageBitmap?.bind(globalThis);

const NO_WEBGL = "`render` needs WebGL, which is not available here.";

/**
 * The canvas that `render` gets. It notes which contexts were asked of it, to say why there is no picture. Ticks come
 * in any order, so it is wiped between frames: what one left behind would be shown as a part of another tick.
 */
export class GameCanvas {
  readonly canvas = new OffscreenCanvas(300, 150);
  #context: Partial<WebGLRenderingContext> | undefined;
  #wasRefusedWebGl = false;
  /** A 2D context was asked for without alpha. It gets alpha all the same, which shows what a frame has painted. */
  #isOnBlack = false;
  #frameCount = 0;
  /** Whether the frame has cleared the whole canvas. */
  #isCleared = false;
  #coverage: Coverage | undefined;

  constructor() {
    const { canvas } = this;
    const getContext = canvas.getContext.bind(canvas) as (kind: string, options: unknown) => object | null;
    Object.assign(canvas, {
      // Drawing code that was written for a page sets the canvas's CSS size.
      style: {},
      getContext: (kind: string, options?: { alpha?: boolean }) => {
        const given = kind === "2d" ? { ...options, alpha: true } : options;
        const context = getContext(kind === "experimental-webgl" ? "webgl" : kind, given);
        if (!this.#context && context instanceof OffscreenCanvasRenderingContext2D) {
          this.#isOnBlack = options?.alpha === false;
          watchClears(context, () => (this.#isCleared = true));
        }
        this.#context ??= context ?? undefined;
        this.#wasRefusedWebGl ||= !context && kind.includes("webgl");
        return context;
      },
    });
  }

  /** Whatever `render` throws after it was refused a context has that as its cause. */
  get refusal(): string | undefined {
    return this.#wasRefusedWebGl && !this.#context ? NO_WEBGL : undefined;
  }

  /** The frame may have counted on what was wiped, as one does that paints only what has changed. */
  get isIncomplete(): boolean {
    return this.#frameCount > 1 && this.#covered() !== "all";
  }

  /** The first frame keeps what the set-up has painted. */
  startFrame(): void {
    const { canvas } = this;
    const hasPixels = this.#context && !this.#context.isContextLost?.() && canvas.width * canvas.height > 0;
    // This empties a canvas of any kind, and leaves its context's settings.
    if (this.#frameCount++ > 0 && hasPixels) canvas.transferToImageBitmap().close();
    this.#isCleared = false;
    this.#coverage = undefined;
  }

  async takePicture(): Promise<{ bitmap?: ImageBitmap; fault?: string }> {
    const { width, height } = this.canvas;
    if (!this.#context) return { fault: "`render` never called `canvas.getContext`, so it painted nothing." };
    if (this.#context.isContextLost?.())
      return { fault: "The canvas has lost its context. It may be too large." };
    if (this.#covered() === "none") return { fault: "`render` painted nothing at this tick." };
    return copyToBitmap(this.#isOnBlack ? onBlack(this.canvas) : this.canvas).then(
      (bitmap) => ({ bitmap }),
      () => ({ fault: `No picture can be taken of a canvas of ${width} by ${height} pixels.` }),
    );
  }

  /** A page wipes a WebGL canvas between frames too. */
  #covered(): Coverage {
    const isKnown = this.#isCleared || !(this.#context instanceof OffscreenCanvasRenderingContext2D);
    return (this.#coverage ??= isKnown ? "all" : coverageOf(this.canvas));
  }
}

function onBlack(canvas: OffscreenCanvas): OffscreenCanvas {
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { alpha: false })!;
  if (canvas.width * canvas.height > 0) context.drawImage(canvas, 0, 0);
  return context.canvas;
}
