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

/** The bytes are the characters' codes. */
const bytesOf = (text: string): Uint8Array<ArrayBuffer> =>
  new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));

function bytesOfUrl(url: string): Uint8Array<ArrayBuffer> {
  const content = url.slice(url.indexOf(",") + 1);
  if (url.slice(0, url.indexOf(",")).endsWith(";base64")) return bytesOf(atob(decodeURIComponent(content)));
  // Only SVG is inlined as text, where a percent sign may also stand for itself.
  return new TextEncoder().encode(decodeURIComponent(content.replace(/%(?![\da-f]{2})/gi, "%25")));
}

/** One that is malformed gets no bytes, and so counts as unreadable. */
export function importedImages(images: readonly ImportedImage[] = []): ImageFile[] {
  return images.map(({ names, base64 }) => {
    try {
      const url = names.find((name) => name.startsWith("data:"));
      return { names, bytes: base64 === undefined ? bytesOfUrl(url!) : bytesOf(atob(base64)) };
    } catch {
      return { names, bytes: new Uint8Array() };
    }
  });
}
