import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const withSlashes = (path: string): string => path.split(sep).join("/");

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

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

/** Whether the way to a file climbs so high that it would spell out the user's folders. */
function leavesProject(way: string, entryFolder: string): boolean {
  const turningPoint = resolve(entryFolder, /^(\.\.\/)*/.exec(way)![0]);
  const isAboveHome = isWithin(turningPoint, dirname(homedir()));
  return isAbsolute(way) || isAboveHome || turningPoint === dirname(turningPoint);
}

function nameOfFile(file: string, entryFolder: string): string {
  const way = withSlashes(relative(entryFolder, file));
  const packageStart = way.lastIndexOf("node_modules/");
  if (packageStart >= 0) return way.slice(packageStart);
  // Names that start with "retick/" stand for sim-core.
  if (isWithin(entryFolder, file)) return way.startsWith("retick/") ? `./${way}` : way;
  const linkedName = nameInLinkedPackage(file, entryFolder);
  return linkedName ?? (leavesProject(way, entryFolder) ? `external/${basename(file)}` : way);
}

/**
 * Gives each module a name that is the same on every machine and tells nothing of the user's folders.
 * It takes esbuild's names: a path from the entry's folder, or `namespace:path`.
 */
export function createSourceNamer(entryFolder: string): (esbuildName: string) => string {
  const names = new Map<string, string>();
  const taken = new Set<string>();
  const plainName = (source: string): string => {
    if (source.startsWith("file:")) return nameOfFile(fileURLToPath(source), entryFolder);
    const [, namespace, path] = /^([\w()-]{2,}):(.*)$/s.exec(source) ?? [];
    if (namespace === undefined) return nameOfFile(resolve(entryFolder, source), entryFolder);
    return ["retick", "absent", "refused"].includes(namespace)
      ? `retick/${path}`
      : `external/${basename(path)}`;
  };
  return (source) => {
    const known = names.get(source);
    if (known !== undefined) return known;
    const plain = plainName(source);
    let name = plain;
    for (let copy = 2; taken.has(name); copy++) name = plain.replace(/[^/]*$/, (file) => `${copy}/${file}`);
    names.set(source, name);
    taken.add(name);
    return name;
  };
}
