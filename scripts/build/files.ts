import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { BuildOptions } from "esbuild";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Packages stay imports, and so does "retick": all entries then share one sim-core. */
export const NODE_BUILD = {
  absWorkingDir: ROOT,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  packages: "external",
  external: ["retick", "retick/*", "#internal"],
  // Its main file is UMD, which fails to load in a game server that is bundled together with "retick/node".
  alias: { "jsonc-parser": "./node_modules/jsonc-parser/lib/esm/main.js" },
  logLevel: "warning",
} satisfies BuildOptions;

export function filesUnder(folder: string): string[] {
  const path = join(ROOT, folder);
  if (!existsSync(path)) return [];
  return readdirSync(path, { recursive: true, encoding: "utf8" }).map((name) => join(path, name));
}

/** Code and types share their folders, so each part clears only its own kind of file. */
export function removeBuilt(folder: string, ending: string): void {
  for (const file of filesUnder(folder)) if (file.endsWith(ending)) rmSync(file);
}

export const STANDALONE_ENTRY = join(ROOT, "toolchain/standalone/index.ts");

/** The toolchain's folders that package.json's `exports` name. */
export function toolchainEntries(): string[] {
  const names = ["node", "browser", "vite", "webpack", "rollup", "esbuild", "eslint", "phaser"];
  return names.map((name) => join(ROOT, "toolchain", name, "index.ts"));
}
