/** For an SVG file that gives no size of its own. */
const FALLBACK_PIXELS = 300;

/** An SVG in an image element runs no script and loads nothing. Other formats are recognised by their bytes. */
export async function decodeImage(bytes: Uint8Array<ArrayBuffer>): Promise<ImageBitmap> {
  if (!new TextDecoder().decode(bytes.subarray(0, 64)).trimStart().startsWith("<"))
    return createImageBitmap(new Blob([bytes]));
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([bytes], { type: "image/svg+xml" }));
  try {
    await image.decode();
    const canvas = new OffscreenCanvas(
      image.naturalWidth || FALLBACK_PIXELS,
      image.naturalHeight || FALLBACK_PIXELS,
    );
    canvas.getContext("2d")!.drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.transferToImageBitmap();
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
