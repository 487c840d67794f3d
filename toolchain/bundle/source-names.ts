import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { unescape } from "node:querystring";
import { fileURLToPath } from "node:url";
import { packageRoot } from "./package-root.ts";

/** The namespace of the modules that come from a game's own build. See link-pipeline.ts for their paths. */
export const PIPELINE_NAMESPACE = "game";

/** Where a module that is no file is said to be. */
export const VIRTUAL_FOLDER = "(virtual)";

export const withSlashes = (path: string): string => path.split(sep).join("/");

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** A path for a message. */
export const shownPath = (file: string): string =>
  isWithin(process.cwd(), file) ? relative(process.cwd(), file) : file;

/** The name of a file in a linked package, which lies outside any node_modules. */
function nameInLinkedPackage(file: string, entryFolder: string): string | undefined {
  for (let folder = dirname(file); !isWithin(folder, entryFolder); folder = dirname(folder)) {
    const name = packageNameAt(folder);
    if (name) return `node_modules/${name}/${withSlashes(relative(folder, file))}`;
    if (folder === dirname(folder)) break;
  }
  return undefined;
}

function packageNameAt(folder: string): string | undefined {
  const manifest = join(folder, "package.json");
  if (!existsSync(manifest)) return undefined;
  try {
    return (JSON.parse(readFileSync(manifest, "utf8")) as { name?: string }).name;
  } catch {
    return undefined;
  }
}

/** Whether a relative path goes up so far that it would reveal the user's folders. */
function leavesProject(way: string, entryFolder: string): boolean {
  const commonFolder = resolve(entryFolder, /^(\.\.\/)*/.exec(way)![0]);
  const isAboveHome = isWithin(commonFolder, dirname(homedir()));
  return isAbsolute(way) || isAboveHome || commonFolder === dirname(commonFolder);
}

export function nameOfFile(file: string, entryFolder: string): string {
  const way = withSlashes(relative(entryFolder, file));
  const packageStart = way.lastIndexOf("node_modules/");
  if (packageStart >= 0) return way.slice(packageStart);
  // An example in a clone of Retick sees the adapter for Phaser as any game does.
  const ownPath = withSlashes(relative(packageRoot(), file));
  if (/^(dist\/)?toolchain\/phaser\//.test(ownPath)) return `node_modules/retick/${ownPath}`;
  // Names that start with "retick/" stand for sim-core.
  if (isWithin(entryFolder, file)) return way.startsWith("retick/") ? `./${way}` : way;
  const linkedName = nameInLinkedPackage(file, entryFolder);
  return linkedName ?? (leavesProject(way, entryFolder) ? `external/${basename(file)}` : way);
}

/** The file that one of esbuild's names stands for, or else the name's namespace and path. */
function locate(source: string, entryFolder: string): { namespace?: string; path: string } {
  if (source.startsWith("file:")) return { path: fileURLToPath(source) };
  const [, namespace, path] = /^([\w()-]{2,}):(.*)$/s.exec(source) ?? [];
  if (namespace === undefined) {
    // A source that came from a module's own map is spelt as a URL.
    const file = resolve(entryFolder, source);
    return { path: existsSync(file) ? file : resolve(entryFolder, unescape(source)) };
  }
  if (namespace !== PIPELINE_NAMESPACE) return { namespace, path };
  return { path: resolve(entryFolder, path.replace(/\.m?js\?\w+$/, "")) };
}

/**
 * Gives each module a name that is the same on every machine and tells nothing of the user's folders.
 * It takes esbuild's names: a path from the entry's folder, or `namespace:path`.
 */
export function createSourceNamer(entryFolder: string): (esbuildName: string) => string {
  const names = new Map<string, string>();
  const taken = new Set<string>();
  const plainName = (namespace: string | undefined, path: string): string => {
    if (namespace === undefined) return nameOfFile(path, entryFolder);
    return ["retick", "absent", "refused"].includes(namespace)
      ? `retick/${path}`
      : `external/${basename(path)}`;
  };
  return (source) => {
    const { namespace, path } = locate(source, entryFolder);
    const key = `${namespace}:${path}`;
    const known = names.get(key);
    if (known !== undefined) return known;
    const plain = plainName(namespace, path);
    let name = plain;
    for (let copy = 2; taken.has(name); copy++) name = plain.replace(/[^/]*$/, (file) => `${copy}/${file}`);
    names.set(key, name);
    taken.add(name);
    return name;
  };
}
