import { build } from "esbuild";
import { NODE_BUILD, removeBuilt, ROOT, STANDALONE_ENTRY, toolchainEntries } from "./files.ts";

export async function buildToolchain(): Promise<void> {
  removeBuilt("dist/toolchain", ".js");
  await build({
    ...NODE_BUILD,
    entryPoints: [...toolchainEntries(), "toolchain/webpack/loader.ts"],
    outbase: "toolchain",
    outdir: "dist/toolchain",
  });
  await build({
    absWorkingDir: ROOT,
    entryPoints: [STANDALONE_ENTRY],
    outfile: "dist/retick.js",
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    logLevel: "warning",
  });
}
