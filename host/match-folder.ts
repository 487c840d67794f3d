// What opening a folder means. A folder with replays in it is one match, and all of them open. A folder that has only
// subfolders, as `retick collect` writes it, holds a match in each, and the newest opens.
import { statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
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

export function matchIn(folder: string): MatchFolder {
  const paths = findReplayFiles(folder);
  if (paths.length === 0 || paths.some((path) => relative(folder, dirname(path)) === ""))
    return { folder, paths, otherCount: 0 };
  const subfolderOf = (path: string): string => join(folder, relative(folder, path).split(sep)[0]);
  const times = paths.map(modifiedMsOf);
  const newest = subfolderOf(paths[times.lastIndexOf(times.reduce((a, b) => Math.max(a, b)))]);
  return {
    folder: newest,
    paths: paths.filter((path) => subfolderOf(path) === newest),
    otherCount: new Set(paths.map(subfolderOf)).size - 1,
  };
}

/** Undefined where every replay in the folder opens. */
export function describeChoice(asked: string, { folder, otherCount }: MatchFolder): string | undefined {
  if (otherCount === 0) return undefined;
  return `${asked} holds ${otherCount + 1} matches, and this is the newest, ${relative(asked, folder)}. To see another, open its folder.`;
}
