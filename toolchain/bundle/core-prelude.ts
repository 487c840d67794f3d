import { join } from "node:path";
import type { Plugin } from "esbuild";
import * as core from "retick";
import { packageRoot } from "./package-root.ts";
import { powerFunction } from "./powers.ts";

/*
 * sim-core is bundled apart from the user's code and put in front of it, in a scope of its own. Its names
 * then never force the user's functions to be renamed, and its own `**` is not lowered.
 */

/** The user's code gets each part of sim-core by a call of this function. */
export const CORE_GETTER = "retickCore";
const CORE_SPECIFIER = /^(retick|@retick\/sim-core)(\/capture)?$/;
const RUNS_FROM_SOURCE = import.meta.url.endsWith(".ts");

export function coreModuleOf(specifier: string): { namespace: string; path: string } | undefined {
  if (!CORE_SPECIFIER.test(specifier)) return undefined;
  return { namespace: "retick", path: specifier.endsWith("/capture") ? "capture" : "exports" };
}

/** Resolves "retick" to a list of its exports, of which tree shaking leaves those in use. */
export const coreStandIn: Plugin = {
  name: "retick",
  setup(plugin) {
    plugin.onResolve({ filter: CORE_SPECIFIER }, ({ path }) => coreModuleOf(path));
    plugin.onLoad({ filter: /./, namespace: "retick" }, ({ path }) => {
      // Whoever loads a bundle installs the wrappers, so "retick/capture" has nothing left to do.
      const names = path === "capture" ? [] : Object.keys(core).sort();
      const lines = names.map((name) => `export const ${name} = /* @__PURE__ */ ${CORE_GETTER}("${name}");`);
      return { contents: [...lines, "export {};"].join("\n") };
    });
  },
};

/** By the list of names. A watcher asks for the same ones at each save, and esbuild would read all of sim-core again. */
const coreTexts = new Map<string, string>();

async function bundleCore(names: string): Promise<string> {
  if (coreTexts.has(names)) return coreTexts.get(names)!;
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
  const text = outputFiles[0].text.trimEnd();
  coreTexts.set(names, text);
  return text;
}

/** The statements that give the user's code these parts of sim-core. `shadowed` are globals that this code declares anew. */
export async function corePreludeFor(
  used: readonly string[],
  shadowed: readonly string[] = [],
): Promise<string> {
  // An input or a config can bring a class that the simulation does not import.
  const classes = Object.keys(core.bundleRuntime.coreClasses);
  const names = [...new Set(["bundleRuntime", ...classes, ...used.filter((name) => name in core)])].sort();
  const text = await bundleCore(names.join());
  // A plain script may have a `Map` of its own.
  const originals = shadowed.filter((name) => name in globalThis && text.includes(name));
  return [
    originals.length > 0 ? `{ const { ${originals} } = globalThis; ${text} }` : text,
    `const ${CORE_GETTER} = (name) => retickExports[name];`,
    powerFunction("retickPower", "retickHost.nativePowers"),
    "retickHost.begin(retickExports.bundleRuntime);",
  ].join(" ");
}
