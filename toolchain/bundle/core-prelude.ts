import { join } from "node:path";
import type { Plugin } from "esbuild";
import * as core from "retick";
import { packageRoot } from "./package-root.ts";
import { powerFunction } from "./powers.ts";

/*
 * sim-core is bundled apart from the user's code and put in front of it, in a scope of its own. Its names
 * then never force the user's functions to be renamed, and its own `**` is not lowered.
 */

const CORE_USE = /\bretickCore\("(\w+)"\)/g;
const RUNS_FROM_SOURCE = import.meta.url.endsWith(".ts");

/** Resolves "retick" to a list of its exports, of which tree shaking leaves those in use. */
export const coreStandIn: Plugin = {
  name: "retick",
  setup(plugin) {
    plugin.onResolve({ filter: /^(retick|@retick\/sim-core)(\/capture)?$/ }, ({ path }) => ({
      namespace: "retick",
      path: path.endsWith("/capture") ? "capture" : "exports",
    }));
    plugin.onLoad({ filter: /./, namespace: "retick" }, ({ path }) => {
      // Whoever loads a bundle installs the wrappers, so "retick/capture" has nothing left to do.
      const names = path === "capture" ? [] : Object.keys(core).sort();
      const lines = names.map((name) => `export const ${name} = /* @__PURE__ */ retickCore("${name}");`);
      return { contents: [...lines, "export {};"].join("\n") };
    });
  },
};

/** The statements that give `userCode` the parts of sim-core that it uses. */
export async function corePreludeFor(userCode: string): Promise<string> {
  const used = Array.from(userCode.matchAll(CORE_USE), (match) => match[1]).filter((name) => name in core);
  const names = [...new Set(["bundleRuntime", ...used])].sort();
  const entry = RUNS_FROM_SOURCE ? "./src/index.ts" : "./dist/index.js";
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    stdin: { contents: `export { ${names} } from "${entry}";`, resolveDir: join(packageRoot(), "sim-core") },
    bundle: true,
    write: false,
    format: "iife",
    globalName: "retickExports",
    target: "es2022",
    tsconfigRaw: {},
    minifyWhitespace: true,
    legalComments: "none",
    logLevel: "silent",
  });
  return [
    outputFiles[0].text.trimEnd(),
    "const retickCore = (name) => retickExports[name];",
    powerFunction("retickPower", "retickHost.nativePowers"),
    "retickHost.begin(retickExports.bundleRuntime);",
  ].join(" ");
}
