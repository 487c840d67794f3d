// A new process takes longer to load sim-core than most test files take to run, so files share processes where they can.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";

type Group = "alone" | "analyses" | "shared";

const NOT_SOURCE = /^(node_modules|dist|release|\..*)$/;
/** These patch globals, or load libraries that do. */
const PATCHING_FOLDERS = /^(sim-core\/src\/simulation|cli\/guest|toolchain\/phaser|examples|compatibility)\//;
const CHANGES_PROCESS = /\bvi\.(mock|resetModules|stubGlobal)\(|\bconfigureHost\(|\bglobalThis\b/;
/** The analyses' helper configures the host, in the same way for all that import it. */
const ANALYSIS_HELPER = "sim-core/src/analysis/testing/games.ts";

function testFilesIn(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.isDirectory()) return NOT_SOURCE.test(entry.name) ? [] : testFilesIn(root, path);
    return /\.test\.tsx?$/.test(path) ? [path] : [];
  });
}

function groupOf(path: string, text: string): Group {
  if (PATCHING_FOLDERS.test(path) || CHANGES_PROCESS.test(text)) return "alone";
  return text.includes(`${posix.relative(posix.dirname(path), ANALYSIS_HELPER)}"`) ? "analyses" : "shared";
}

/** Every unit test file, in one of Vitest's projects. */
export function groupTestFiles(root: string): Record<Group, string[]> {
  const groups: Record<Group, string[]> = { alone: [], analyses: [], shared: [] };
  for (const path of testFilesIn(root, "."))
    groups[groupOf(path, readFileSync(join(root, path), "utf8"))].push(path);
  return groups;
}
