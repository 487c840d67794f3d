// What opening a folder means. All the replays under a folder are one match, unless it has only subfolders and each of
// those is a match, as `retick collect` writes them. Then the newest opens.
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { OWNERS_FILE } from "../toolchain/collector/match-folders.ts";
import { findReplayFiles } from "../toolchain/node/index.ts";

export interface MatchFolder {
  /** The folder that was asked about, or its newest subfolder. */
  folder: string;
  paths: string[];
  /** How many older matches lie beside it. */
  otherCount: number;
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Opening it as a file gives the reason.
    return false;
  }
}

const modifiedMsOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const isCollected = (folder: string): boolean => existsSync(join(folder, OWNERS_FILE));

/**
 * A subfolder may hold only one peer, or only the clients, and opening it alone would hide a desync with the others.
 * So it counts as a match only if a collector wrote it, or if another subfolder has a peer of the same name.
 */
function isWholeMatch(subfolder: string, pathsBySubfolder: ReadonlyMap<string, string[]>): boolean {
  if (pathsBySubfolder.size === 1 || isCollected(subfolder)) return true;
  const names = new Set(pathsBySubfolder.get(subfolder)!.map((path) => basename(path)));
  const alike = [...pathsBySubfolder.values()].filter(
    (paths) => paths.length > 1 && paths.some((path) => names.has(basename(path))),
  );
  return names.size > 1 && alike.length > 1;
}

/** The same test for a subfolder that has just appeared, and so may have only the first of its files. */
export function startsNewMatch(subfolder: string, lastMatch: string): boolean {
  if (isCollected(subfolder) || isCollected(lastMatch)) return true;
  const names = findReplayFiles(lastMatch).map((path) => basename(path));
  return names.length > 1 && findReplayFiles(subfolder).some((path) => names.includes(basename(path)));
}

export function matchIn(folder: string): MatchFolder {
  const paths = findReplayFiles(folder);
  const all = { folder, paths, otherCount: 0 };
  if (paths.length === 0 || paths.some((path) => relative(folder, dirname(path)) === "")) return all;
  const subfolderOf = (path: string): string => join(folder, relative(folder, path).split(sep)[0]);
  const times = paths.map(modifiedMsOf);
  const newest = subfolderOf(paths[times.lastIndexOf(times.reduce((a, b) => Math.max(a, b)))]);
  const pathsBySubfolder = new Map<string, string[]>();
  for (const path of paths)
    if (!pathsBySubfolder.get(subfolderOf(path))?.push(path)) pathsBySubfolder.set(subfolderOf(path), [path]);
  if (!isWholeMatch(newest, pathsBySubfolder)) return all;
  return { folder: newest, paths: pathsBySubfolder.get(newest)!, otherCount: pathsBySubfolder.size - 1 };
}

/** Undefined where every replay in the folder opens. */
export function describeChoice(asked: string, { folder, otherCount }: MatchFolder): string | undefined {
  if (otherCount === 0) return undefined;
  return `${asked} contains ${otherCount + 1} matches. Retick opened the newest, ${relative(asked, folder)}. To see another, open its folder.`;
}
