import { fileURLToPath } from "node:url";
import { build as bundle } from "esbuild";
import { build as buildPage } from "vite";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Builds the page and its worker into dist/renderer, and the main process and preload into dist/electron. */
export async function buildApp(): Promise<void> {
  await Promise.all([
    buildPage({ configFile: `${root}vite.config.ts`, logLevel: "warn" }),
    bundle({
      absWorkingDir: root,
      entryPoints: ["electron/main.ts", "electron/preload.ts"],
      outdir: "dist/electron",
      outExtension: { ".js": ".cjs" },
      bundle: true,
      platform: "node",
      format: "cjs",
      external: ["electron", "esbuild"],
      logLevel: "warning",
    }),
  ]);
}
