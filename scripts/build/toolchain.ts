import { build, type Plugin } from "esbuild";
import { writeReadyTexts } from "../../toolchain/bundle/core-prelude.ts";
import { NODE_BUILD, removeBuilt, ROOT, STANDALONE_ENTRY, toolchainEntries } from "./files.ts";

/** Bundling would move the import of Phaser above the stand-in for the page, which must load first. */
const separateStandIn: Plugin = {
  name: "separate stand-in",
  setup(plugin) {
    plugin.onResolve({ filter: /^\.+\/stand-in\/index\.ts$/ }, () => ({
      path: "./stand-in/index.js",
      external: true,
    }));
  },
};

export async function buildToolchain(): Promise<void> {
  removeBuilt("dist/toolchain", ".js");
  await build({
    ...NODE_BUILD,
    entryPoints: [...toolchainEntries(), "toolchain/webpack/loader.ts", "toolchain/phaser/stand-in/index.ts"],
    plugins: [separateStandIn],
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
  await writeReadyTexts();
}
