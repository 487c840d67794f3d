import { join } from "node:path";
import { type BuildOptions, build as bundle } from "esbuild";
import { build as buildPage } from "vite";
import { ROOT } from "./files.ts";

const COMMON_JS = {
  absWorkingDir: ROOT,
  outdir: "dist/electron",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  format: "cjs",
  external: ["electron", "esbuild"],
  logLevel: "warning",
} satisfies BuildOptions;

/** Builds the page and its worker into dist/renderer, and the main process and preload into dist/electron. */
export async function buildApp(): Promise<void> {
  await Promise.all([
    buildPage({ configFile: join(ROOT, "vite.config.ts"), logLevel: "warn" }),
    bundle({
      ...COMMON_JS,
      entryPoints: ["electron/main.ts"],
      // The simulation bundler finds the package by its own address, which CommonJS lacks.
      define: { "import.meta.url": "moduleUrl" },
      banner: { js: '"use strict"; const moduleUrl = require("node:url").pathToFileURL(__filename).href;' },
    }),
    bundle({ ...COMMON_JS, entryPoints: ["electron/preload.ts"] }),
  ]);
}
