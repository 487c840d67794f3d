import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { BuildOptions, BuildResult, Plugin } from "esbuild";
import { RetickError, type SimulationBundle } from "retick";
import { compileError, isBuildFailure } from "./compile-error.ts";
import { corePreludeFor, coreStandIn } from "./core-prelude.ts";
import { outsideModules } from "./outside-modules.ts";
import { bundleSourceMap } from "./source-map.ts";
import { createSourceNamer } from "./source-names.ts";
import { hideNodeFromLibraries, redirectPowers, renameModules, restoreClassNames } from "./tidy-output.ts";
import { hashOfCode, trustCode } from "./trust-store.ts";

export interface BundleOptions {
  /** Expressions to replace at build time, as esbuild's `define`. */
  define?: Record<string, string>;
  /** esbuild plugins, for aliases and for files that are not code. */
  plugins?: Plugin[];
}

export interface BuiltSimulation extends SimulationBundle {
  sourceMap: string;
  /** The files that went in, for watching. They are no part of a replay. */
  inputFiles: string[];
}

const BUILD = {
  entryPoints: ["retick:entry"],
  outfile: "bundle.js",
  bundle: true,
  write: false,
  metafile: true,
  format: "esm",
  platform: "browser",
  target: "es2022",
  charset: "utf8",
  sourcemap: "external",
  legalComments: "inline",
  loader: { ".wasm": "binary" },
  // The output becomes the body of a function, where `import` in any form has no meaning.
  supported: { "exponent-operator": false, "import-meta": false, "dynamic-import": false },
  logLevel: "silent",
} satisfies BuildOptions;

const DEFINE = { "process.env.NODE_ENV": '"production"', "import.meta.url": '"file:///simulation.js"' };

function entryModule(entryFile: string): Plugin {
  const specifier = JSON.stringify(`./${basename(entryFile)}`);
  return {
    name: "entry",
    setup(plugin) {
      plugin.onResolve({ filter: /^retick:entry$/ }, () => ({ namespace: "retick", path: "entry" }));
      plugin.onLoad({ filter: /^entry$/, namespace: "retick" }, () => ({
        contents: `import simulation from ${specifier};\nretickHost.provide(simulation);`,
        resolveDir: dirname(entryFile),
      }));
    },
  };
}

function findEntry(file: string): string {
  if (existsSync(file) && statSync(file).isFile()) return realpathSync(file);
  const fault = existsSync(file) ? "is not a file" : "does not exist";
  throw new RetickError("bad-input", `${file} ${fault}. Give the file that exports the simulation.`);
}

async function compile(
  file: string,
  entryFile: string,
  options: BundleOptions,
): Promise<BuildResult<typeof BUILD & { metafile: true; write: false }>> {
  const { build } = await import("esbuild");
  try {
    return await build({
      ...BUILD,
      absWorkingDir: dirname(entryFile),
      define: { ...DEFINE, ...options.define },
      plugins: [entryModule(entryFile), coreStandIn, ...(options.plugins ?? []), outsideModules],
    });
  } catch (error) {
    throw isBuildFailure(error) ? compileError(file, dirname(entryFile), error) : error;
  }
}

/**
 * Bundles a simulation file with all that it imports, as a replay holds it. The same sources give the same
 * code wherever they lie. The code is noted as this user's own, so the command line runs it unsandboxed.
 */
export async function bundleSimulation(file: string, options: BundleOptions = {}): Promise<BuiltSimulation> {
  const entryFile = findEntry(file);
  const entryFolder = dirname(entryFile);
  const { outputFiles, metafile } = await compile(file, entryFile, options);
  const outputText = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))!.text;

  const nameOf = createSourceNamer(entryFolder);
  const modules = Object.keys(metafile.inputs);
  const renamed = renameModules(outputText(".js"), new Map(modules.map((path) => [path, nameOf(path)])));
  const userCode = restoreClassNames(redirectPowers(hideNodeFromLibraries(renamed)));
  const prelude = `(async function (retickHost) { "use strict"; ${await corePreludeFor(userCode)}`;
  const code = `${prelude}\n${userCode}})`;
  trustCode(code);
  return {
    code,
    hash: hashOfCode(code),
    sourceMap: bundleSourceMap(outputText(".map"), prelude.split("\n").length, nameOf),
    inputFiles: modules.map((path) => resolve(entryFolder, path)).filter((path) => existsSync(path)),
  };
}
