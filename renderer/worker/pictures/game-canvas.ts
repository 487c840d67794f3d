// Taken before any simulation has replaced it.
const copyToBitmap = globalThis.createImageBitmap?.bind(globalThis);

const NO_WEBGL = "`render` needs WebGL, which is not available here.";

/** The canvas that `render` gets. It notes which contexts were asked of it, to say why there is no picture. */
export class GameCanvas {
  readonly canvas = new OffscreenCanvas(300, 150);
  #context: Partial<WebGLRenderingContext> | undefined;
  #wasRefusedWebGl = false;

  constructor() {
    const { canvas } = this;
    const getContext = canvas.getContext.bind(canvas) as (kind: string, options: unknown) => object | null;
    Object.assign(canvas, {
      // Drawing code that was written for a page sets the canvas's CSS size.
      style: {},
      getContext: (kind: string, options: unknown) => {
        const context = getContext(kind === "experimental-webgl" ? "webgl" : kind, options);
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

  /** Leaves the canvas as it is, since a renderer may paint only what has changed. */
  async takePicture(): Promise<{ bitmap?: ImageBitmap; fault?: string }> {
    const { width, height } = this.canvas;
    if (!this.#context)
      return { fault: "`render` has not asked its canvas for a context, so it painted nothing." };
    if (this.#context.isContextLost?.())
      return { fault: "The canvas has lost its context. It may be too large." };
    return copyToBitmap(this.canvas).then(
      (bitmap) => ({ bitmap }),
      () => ({ fault: `No picture can be taken of a canvas of ${width} by ${height} pixels.` }),
    );
  }
}
