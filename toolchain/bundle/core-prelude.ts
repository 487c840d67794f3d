import { readFileSync, writeFileSync } from "node:fs";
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

/** Bundling reads all of sim-core, which takes longer than most games do. So the package has the usual results ready. */
const READY_TEXTS = "dist/core-preludes.json";
const USUAL_IMPORTS = [[], ["defineSimulation"]];

/** By the list of names. A watcher asks for the same ones at each save. */
let coreTexts: Record<string, string> | undefined;

function namesFor(used: readonly string[]): string {
  // An input or a config can bring a class that the simulation does not import.
  const classes = Object.keys(core.bundleRuntime.coreClasses);
  return [...new Set(["bundleRuntime", ...classes, ...used.filter((name) => name in core)])].sort().join();
}

async function bundleCore(names: string): Promise<string> {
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
  return outputFiles[0].text.trimEnd();
}

/** A step of the package's build. */
export async function writeReadyTexts(): Promise<void> {
  const texts = USUAL_IMPORTS.map(namesFor).map(async (names) => [names, await bundleCore(names)]);
  writeFileSync(
    join(packageRoot(), READY_TEXTS),
    JSON.stringify(Object.fromEntries(await Promise.all(texts))),
  );
}

async function coreTextOf(names: string): Promise<string> {
  // The sources may be newer than the build.
  coreTexts ??= RUNS_FROM_SOURCE ? {} : JSON.parse(readFileSync(join(packageRoot(), READY_TEXTS), "utf8"));
  return (coreTexts![names] ??= await bundleCore(names));
}

/** The statements that give the user's code these parts of sim-core. `shadowed` are globals that this code declares anew. */
export async function corePreludeFor(
  used: readonly string[],
  shadowed: readonly string[] = [],
): Promise<string> {
  const text = await coreTextOf(namesFor(used));
  // A plain script may have a `Map` of its own.
  const originals = shadowed.filter((name) => name in globalThis && text.includes(name));
  return [
    originals.length > 0 ? `{ const { ${originals} } = globalThis; ${text} }` : text,
    `const ${CORE_GETTER} = (name) => retickExports[name];`,
    powerFunction("retickPower", "retickHost.nativePowers"),
    "retickHost.begin(retickExports.bundleRuntime);",
  ].join(" ");
}
