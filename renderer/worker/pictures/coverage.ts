// Tells whether a frame has painted the whole of a 2D canvas that was empty before it.

export type Coverage = "none" | "part" | "all";

/** A larger canvas is sampled. */
const LONGEST_SIDE = 256;

let sample: OffscreenCanvasRenderingContext2D | undefined;

/** By the opaque pixels. They are read from a copy, since reading a canvas often changes how the browser paints on it. */
export function coverageOf(canvas: OffscreenCanvas): Coverage {
  const [width, height] = [Math.min(canvas.width, LONGEST_SIDE), Math.min(canvas.height, LONGEST_SIDE)];
  if (width * height === 0) return "all";
  sample ??= new OffscreenCanvas(LONGEST_SIDE, LONGEST_SIDE).getContext("2d", { willReadFrequently: true })!;
  sample.imageSmoothingEnabled = false;
  sample.clearRect(0, 0, width, height);
  sample.drawImage(canvas, 0, 0, width, height);
  const { data } = sample.getImageData(0, 0, width, height);
  for (let at = 3; at < data.length; at += 4) if (data[at] < 255) return isEmpty(canvas) ? "none" : "part";
  return "all";
}

/** Looks at every pixel, since a sample can miss a small sprite. */
function isEmpty(canvas: OffscreenCanvas): boolean {
  const { width, height } = canvas;
  const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
  copy.drawImage(canvas, 0, 0);
  return new Uint32Array(copy.getImageData(0, 0, width, height).data.buffer).every((pixel) => pixel === 0);
}

/** A frame that clears the whole canvas means its clear pixels to be so. Setting the width clears it too. */
export function watchClears(context: OffscreenCanvasRenderingContext2D, onClear: () => void): void {
  const { canvas } = context;
  const clearRect = context.clearRect.bind(context);
  context.clearRect = (x, y, width, height) => {
    clearRect(x, y, width, height);
    const { a, d, e, f } = context.getTransform();
    const spans = (start: number, length: number, side: number): boolean =>
      start <= 0 && start + length >= side;
    if (spans(a * x + e, a * width, canvas.width) && spans(d * y + f, d * height, canvas.height)) onClear();
  };
  Object.defineProperty(canvas, "width", {
    get: () => Reflect.get(OffscreenCanvas.prototype, "width", canvas),
    set(width: number) {
      Reflect.set(OffscreenCanvas.prototype, "width", width, canvas);
      onClear();
    },
  });
}
