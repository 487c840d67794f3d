import type { ImportedImage } from "#internal";
import type { ImageFile } from "../../protocol/images.ts";

const IMAGE_ENDING = /\.(png|jpe?g|webp|gif|avif|bmp|svg)$/i;
/** How PNG, JPEG, GIF, WebP and SVG files begin, for an asset whose name does not tell. */
const IMAGE_START = /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|<svg[\s>])/s;

export function imagesAmong(assets: ReadonlyMap<string, Uint8Array>): ImageFile[] {
  return [...assets]
    .filter(
      ([name, bytes]) =>
        IMAGE_ENDING.test(name) || IMAGE_START.test(String.fromCharCode(...bytes.subarray(0, 12))),
    )
    .map(([name, bytes]) => ({ names: [name], bytes: bytes.slice() }));
}

export function importedImages(images: readonly ImportedImage[] = []): ImageFile[] {
  return images.map(({ names, base64 }) => {
    const text = atob(base64);
    return { names, bytes: new Uint8Array(text.length).map((_, at) => text.charCodeAt(at)) };
  });
}
