import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { build } from "esbuild";
import { defineConfig, type Plugin } from "vite";

const source = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

async function classicScript(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [source(entry)],
    absWorkingDir: source("."),
    bundle: true,
    format: "iife",
    target: "es2022",
    write: false,
  });
  return outputFiles.map((file) => file.text).join("");
}

/** The worker is one script at a fixed address, since its content policy lets it load nothing more. */
function simulationWorker(): Plugin {
  return {
    name: "simulation-worker",
    async generateBundle() {
      const parts = await Promise.all(
        ["renderer/host/worker-lockdown.ts", "renderer/worker/main.ts"].map(classicScript),
      );
      this.emitFile({ type: "asset", fileName: "worker.js", source: ['"use strict";', ...parts].join("\n") });
    },
  };
}

export default defineConfig({
  root: source("renderer"),
  base: "./",
  plugins: [react(), simulationWorker()],
  resolve: {
    alias: [
      { find: /^retick$/, replacement: source("sim-core/src/index.ts") },
      { find: /^#internal$/, replacement: source("sim-core/src/internal.ts") },
    ],
  },
  build: {
    outDir: source("dist/renderer"),
    emptyOutDir: true,
    modulePreload: { polyfill: false },
    // The page comes from the local disk, so its size in transit does not matter.
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000,
  },
});
