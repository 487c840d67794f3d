import { chmodSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { NODE_BUILD, removeBuilt, ROOT } from "./files.ts";

export async function buildCli(): Promise<void> {
  removeBuilt("dist/cli", ".js");
  await build({
    ...NODE_BUILD,
    entryPoints: { retick: "cli/retick.ts", worker: "cli/engines/worker.ts" },
    outdir: "dist/cli",
    // With sim-core inside, a command starts without loading its hundreds of modules one by one.
    external: [],
    splitting: true,
  });
  // One plain script with sim-core inside, for QuickJS and jsc.
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["cli/guest/main.ts"],
    outfile: "dist/cli/guest.js",
    bundle: true,
    format: "iife",
    target: "es2022",
    // QuickJS parses it at every start, and is faster with short names.
    minify: true,
    banner: { js: '"use strict";' },
    logLevel: "warning",
  });
  chmodSync(join(ROOT, "dist/cli/retick.js"), 0o755);
}
