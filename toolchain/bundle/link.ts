import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { BuildOptions, BuildResult, Plugin } from "esbuild";
import type { SimulationBundle } from "retick";
import { compileError, isBuildFailure, type Precompiled } from "./compile-error.ts";
import { corePreludeFor, coreStandIn } from "./core-prelude.ts";
import { type ImageAddresses, imageTable } from "./imported-images.ts";
import { outsideModules } from "./outside-modules.ts";
import { atOwnImports } from "./own-imports.ts";
import { bundleSourceMap } from "./source-map.ts";
import { createSourceNamer } from "./source-names.ts";
import { tidyOutput } from "./tidy-output.ts";
import { hashOfCode, trustCode } from "./trust-store.ts";

/*
 * A bundle is made in two steps. Linking joins the simulation's modules into one text with no imports.
 * Finishing puts sim-core in front of it, wraps both in a function and hashes the result. In between, a
 * build plugin fills in what its bundler knows only late, such as the address of an image.
 */

export interface BuiltSimulation extends SimulationBundle {
  sourceMap: string;
  /** The files that went in, for watching. They are no part of a replay. */
  inputFiles: string[];
}

export interface LinkOptions {
  /** What an error calls the simulation. */
  label: string;
  /** The specifier of the module that exports the simulation. */
  entry: string;
  entryFolder: string;
  /** The module is a view, which exports `draw` or `render`. */
  isView?: boolean;
  /** For modules straight from the disk. Those of a game's build have had `**` lowered there. */
  lowersPowers: boolean;
  define?: Record<string, string>;
  plugins: Plugin[];
  precompiled: Precompiled;
  /** The plugins add to it. */
  images: ImageAddresses;
}

export interface LinkedModules {
  code: string;
  sourceMap: string;
  entryFolder: string;
  /** As esbuild names them: a path from the entry's folder, or `namespace:path`. */
  modules: string[];
  images: ImageAddresses;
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
  logLevel: "silent",
} satisfies BuildOptions;

const DEFINE = { "process.env.NODE_ENV": '"production"', "import.meta.url": '"file:///simulation.js"' };

/** Makes a simulation of a view's hooks, which are named exports or in the default export, so that it loads like one. */
const viewEntry = (entry: string): string => `import * as retickView from ${entry};
{
  const [named] = [retickView];
  const { draw, render, classes } = named.default ?? {};
  const bound = (hook) => (typeof hook === "function" ? hook.bind(named.default) : hook);
  const hooks = { draw: named.draw ?? bound(draw), render: named.render ?? bound(render) };
  retickHost.provide({ name: "view", init() {}, step() {}, classes: named.classes ?? classes, ...hooks });
}`;

function entryModule({ entry, entryFolder, isView }: LinkOptions): Plugin {
  return {
    name: "entry",
    setup(plugin) {
      plugin.onResolve({ filter: /^retick:entry$/ }, () => ({ namespace: "retick", path: "entry" }));
      plugin.onLoad({ filter: /^entry$/, namespace: "retick" }, () => ({
        contents: isView
          ? viewEntry(JSON.stringify(entry))
          : `import simulation from ${JSON.stringify(entry)};\nretickHost.provide(simulation);`,
        resolveDir: entryFolder,
      }));
    },
  };
}

export async function linkModules(options: LinkOptions): Promise<LinkedModules> {
  const { label, entryFolder, lowersPowers } = options;
  const { build } = await import("esbuild");
  const link = (...first: Plugin[]): Promise<BuildResult<typeof BUILD>> =>
    build({
      ...BUILD,
      absWorkingDir: entryFolder,
      // The output becomes the body of a function, where `import` in any form has no meaning.
      supported: { "exponent-operator": !lowersPowers, "import-meta": false, "dynamic-import": false },
      define: { ...DEFINE, ...options.define },
      plugins: [...first, entryModule(options), coreStandIn, ...options.plugins, outsideModules],
    });
  const { outputFiles, metafile } = await link().catch(async (error: unknown) => {
    if (!isBuildFailure(error)) throw error;
    throw compileError(label, entryFolder, await atOwnImports(error, link), options.precompiled);
  });
  const textOf = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))!.text;
  return {
    code: textOf(".js"),
    sourceMap: textOf(".map"),
    entryFolder,
    modules: Object.keys(metafile.inputs),
    images: options.images,
  };
}

export async function finishBundle(
  linked: LinkedModules,
  scriptGlobals = { names: [] as string[], declarations: "" },
): Promise<BuiltSimulation> {
  const { entryFolder, modules } = linked;
  const nameOf = createSourceNamer(entryFolder);
  const { userCode, coreNames, imageUrls } = tidyOutput(linked, nameOf);
  const prelude = `(async function (retickHost) { "use strict"; ${await corePreludeFor(coreNames, scriptGlobals.names)}${scriptGlobals.declarations}`;
  const code = `${prelude}${await imageTable(entryFolder, linked.images, imageUrls)}\n${userCode}})`;
  trustCode(code);
  return {
    code,
    hash: hashOfCode(code),
    sourceMap: bundleSourceMap(linked.sourceMap, prelude.split("\n").length, nameOf),
    inputFiles: modules.map((path) => resolve(entryFolder, path)).filter((path) => existsSync(path)),
  };
}
