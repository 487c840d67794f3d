// A worker can fetch nothing, so each image file that a simulation's modules import travels in its bundle, with the
// names by which `image(name)` may ask for it.
import { readFileSync } from "node:fs";
import { relative, sep } from "node:path";
import type { Plugin } from "esbuild";

export const IMAGE_FILE = /\.(png|jpe?g|webp|gif|avif|bmp|svg)$/i;

/** By file: the addresses that the game's build gave it, or their last parts. */
export type ImageAddresses = Map<string, string[]>;

const nameOf = (file: string, entryFolder: string): string =>
  relative(entryFolder, file).split(sep).join("/");

/** Where no build tool has a say, importing an image gives its path from the simulation's folder. */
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

/** The statement that hands the images to whoever loads the bundle. It is one line, or empty. */
export function imageTable(entryFolder: string, images: ImageAddresses = new Map()): string {
  const table = [...images]
    .map(([file, addresses]) => ({
      names: [nameOf(file, entryFolder), ...addresses],
      base64: readFileSync(file, "base64"),
    }))
    .sort((a, b) => (a.names[0] < b.names[0] ? -1 : 1));
  return table.length === 0 ? "" : ` retickHost.images = ${JSON.stringify(table)};`;
}
