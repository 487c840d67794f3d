import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import { build, type Plugin } from "esbuild";
import { filesUnder, removeBuilt, ROOT } from "./files.ts";

const NOT_SHIPPED = /\.test\.ts$|\.d\.ts$|[\\/]testing[\\/]/;

/** Needs CommonJS, which an engine without a bundler cannot load. One module imports it, and gets a copy. */
const INLINED_PACKAGE = "eslint-scope";

/** One output a module, so that a game's bundler can drop the modules that it does not use. */
const keepModulesApart: Plugin = {
  name: "keep-modules-apart",
  setup(plugin) {
    plugin.onResolve({ filter: /./ }, ({ kind, path, importer }) => {
      const isInlined = path === INLINED_PACKAGE || relative(ROOT, importer).includes("node_modules");
      return kind === "entry-point" || isInlined
        ? undefined
        : { path: path.replace(/\.ts$/, ".js"), external: true };
    });
    // The licence at the top of each inlined file must stay with the copy, and esbuild keeps only `/*!` comments.
    plugin.onLoad({ filter: /node_modules/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/^\/\*/, "/*!"),
    }));
  },
};

export async function buildCore(): Promise<void> {
  removeBuilt("sim-core/dist", ".js");
  await build({
    absWorkingDir: ROOT,
    entryPoints: filesUnder("sim-core/src").filter(
      (file) => file.endsWith(".ts") && !NOT_SHIPPED.test(relative(ROOT, file)),
    ),
    outbase: "sim-core/src",
    outdir: "sim-core/dist",
    bundle: true,
    treeShaking: false,
    format: "esm",
    platform: "neutral",
    mainFields: ["main"],
    target: "es2022",
    plugins: [keepModulesApart],
    logLevel: "warning",
  });
}
