// A worker can fetch nothing, so each image file that a simulation's modules import travels in its bundle, with the
// names by which `image(name)` may ask for it: its path, and the address that the game's build made of the import.
import { existsSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import type { Plugin } from "esbuild";
import type { ImportedImage } from "#internal";
import { withSlashes } from "./source-names.ts";

const IMAGE_FILE = /\.(png|jpe?g|webp|gif|avif|bmp|svg)$/i;

/** By file: the addresses that the game's build gave it, or their last parts. */
export type ImageAddresses = Map<string, string[]>;

export const isImageFile = (file: string): boolean => IMAGE_FILE.test(file) && existsSync(file);

const nameOf = (file: string, entryFolder: string): string => withSlashes(relative(entryFolder, file));

/** Without a build plugin, importing an image gives its path from the simulation's folder. */
export function imagePaths(entryFolder: string, images: ImageAddresses): Plugin {
  return {
    name: "images",
    setup(plugin) {
      plugin.onLoad({ filter: IMAGE_FILE, namespace: "file" }, ({ path }) => {
        images.set(path, []);
        return { contents: nameOf(path, entryFolder), loader: "text" };
      });
    },
  };
}

/** Stands in for an image's module where only running that tells the address, and adds it to the table. */
export function imageWrapper(specifier: string, file: string, entryFolder: string): string {
  const name = JSON.stringify(nameOf(file, entryFolder));
  return `import * as image from "${specifier}"; export * from "${specifier}"; export default image.default;
if (typeof image.default === "string") retickHost.images.find(({ names }) => names[0] === ${name}).names.push(image.default);`;
}

/**
 * The statement that hands the images to whoever loads the bundle. It is one line, or empty. `dataUrls` are the images
 * that stand in the code itself.
 */
export async function imageTable(
  entryFolder: string,
  files: ImageAddresses,
  dataUrls: readonly string[],
): Promise<string> {
  const inlined = new Map<string, Buffer>();
  for (const url of dataUrls) {
    const bytes = await fetch(url).then(
      (reply) => reply.arrayBuffer(),
      () => undefined,
    );
    if (bytes?.byteLength) inlined.set(url, Buffer.from(bytes));
  }
  const table = [...files.keys()].sort().map((file): ImportedImage => {
    const bytes = readFileSync(file);
    const names = [nameOf(file, entryFolder), ...files.get(file)!];
    const url = [...inlined].find(([, other]) => other.equals(bytes))?.[0];
    if (url === undefined) return { names, base64: bytes.toString("base64") };
    inlined.delete(url);
    return { names: [...names, url] };
  });
  for (const url of inlined.keys()) table.push({ names: [url] });
  return table.length === 0 ? "" : ` retickHost.images = ${JSON.stringify(table)};`;
}
