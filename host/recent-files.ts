import { existsSync } from "node:fs";
import { isListOf, isText } from "./calls.ts";
import type { Settings } from "./settings.ts";

const KEY = "recent-files";
const MAX_COUNT = 12;

/** The latest first, without those that have gone. */
export function recentFiles(settings: Settings): string[] {
  const stored = settings.load(KEY);
  return isListOf(isText)(stored) ? stored.filter((path) => existsSync(path)) : [];
}

export function rememberFile(settings: Settings, path: string): void {
  const others = recentFiles(settings).filter((other) => other !== path);
  settings.saveIfPossible(KEY, [path, ...others].slice(0, MAX_COUNT));
}

export function forgetFiles(settings: Settings): void {
  settings.saveIfPossible(KEY, []);
}
