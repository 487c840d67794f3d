import { promisify } from "node:util";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import { RetickError } from "retick";
import type { Compilation, Compiler, ExternalModule, NormalModule } from "webpack";
import { type ImageAddresses, isImageFile } from "../bundle/imported-images.ts";
import { linkJoined } from "../bundle/link-pipeline.ts";
import { chainMaps } from "../plugin/edit-module.ts";
import { exposeMath } from "../plugin/expose-math.ts";
import { fileOfId, type Link } from "../plugin/game-simulations.ts";
import type { Loading } from "./loader.ts";

/*
 * webpack replaces constants and writes `require.context` only as it generates code, so its modules cannot
 * be taken one by one. A child compiler, which inherits the game's loaders, rules and plugins, builds the
 * simulation as one script instead.
 */

/** Not a `.js` file, so that minifiers pass it over. */
const OUTPUT = "simulation.retick";
const CORE = "retickLibrary";
const EXPORTS = "retickModule";
/** These would put the code into `eval`, or tie it to a development server. */
const UNWANTED_PLUGIN = /DevTool|HotModuleReplacement|ReactRefresh/;

function createChild(parent: Compilation, entry: string): Compiler {
  const { webpack, context } = parent.compiler;
  const output = {
    filename: OUTPUT,
    module: false,
    iife: true,
    chunkFormat: "array-push",
    library: undefined,
  };
  const child = parent.createChildCompiler(`retick ${entry}`, output, []);
  child.hooks.compilation.taps = child.hooks.compilation.taps.filter(
    ({ name }) => !UNWANTED_PLUGIN.test(name),
  );
  const { publicPath } = parent.outputOptions;
  const plugins = [
    new webpack.library.EnableLibraryPlugin("var"),
    new webpack.ExternalsPlugin("var", { retick: CORE, "retick/capture": "{}" }),
    new webpack.SourceMapDevToolPlugin({
      ...{ test: /./, filename: "[file].map", append: false },
      ...{
        moduleFilenameTemplate: "[absolute-resource-path]",
        fallbackModuleFilenameTemplate: "[absolute-resource-path]?[hash]",
      },
    }),
    new webpack.EntryPlugin(context, entry, {
      ...{
        name: "simulation",
        library: { type: "var", name: EXPORTS },
        chunkLoading: false,
        asyncChunks: false,
      },
      // A replay has no page from which to work these out.
      ...{ publicPath: publicPath === "auto" ? "" : publicPath, baseUri: "file:///" },
    }),
  ];
  for (const plugin of plugins) plugin.apply(child);
  return child;
}

/** Imports only what the simulation uses of sim-core, where webpack can tell. */
function coreImport({ modules, moduleGraph }: Compilation): string {
  const uses = [...modules]
    .filter((module) => (module as ExternalModule).request === CORE)
    .flatMap((module) => [...moduleGraph.getIncomingConnections(module)])
    .flatMap(({ dependency }) => dependency?.getReferencedExports(moduleGraph, undefined) ?? [])
    .map((use) => (Array.isArray(use) ? use : use.name).at(0));
  const whole = uses.includes(undefined)
    ? "core"
    : `{ ${[...new Set(uses)].sort().map((name) => `${name}: core.${name}`)} }`;
  return `import * as core from "retick"; const ${CORE} = ${whole};`;
}

/** An image's address ends with the name of the file that its module, or its loader, has added to the output. */
function imagesOf({ modules }: Compilation): ImageAddresses {
  const images: ImageAddresses = new Map();
  for (const { resource = "", buildInfo } of modules as Iterable<NormalModule>) {
    const { filename = [], assets = {} } = (buildInfo ?? {}) as { filename?: string; assets?: object };
    if (isImageFile(fileOfId(resource)))
      images.set(fileOfId(resource), [filename, Object.keys(assets)].flat());
  }
  return images;
}

export function linkChild(parent: Compilation): Link {
  return async (entry, include) => {
    const child = createChild(parent, entry);
    child.hooks.thisCompilation.tap("retick", (compilation) => {
      child.webpack.NormalModule.getCompilationHooks(compilation).loader.tap("retick", (loading) => {
        (loading as Loading).retickEdit = async function (code, map) {
          const edit = await exposeMath(code, this.resourcePath);
          return edit && chainMaps(edit, map);
        };
      });
      compilation.hooks.finishModules.tap("retick", (modules) => {
        for (const { resource } of modules as Iterable<NormalModule>) if (resource) include(resource);
      });
    });
    const compilation = (await promisify(child.compile.bind(child))())!;
    if (compilation.errors.length > 0)
      throw new RetickError("bad-simulation", `${entry} does not compile.\n${compilation.errors[0].message}`);

    const textOf = (name: string): string => compilation.getAsset(name)!.source.source().toString();
    const map = JSON.parse(textOf(`${OUTPUT}.map`)) as EncodedSourceMap;
    // With top-level await, the exports are a promise.
    const ending = `const loaded = ${EXPORTS} instanceof Promise ? await ${EXPORTS} : ${EXPORTS};\nexport default loaded.default ?? loaded;`;
    const code = `${coreImport(compilation)}\n${textOf(OUTPUT)}\n${ending}`;
    return linkJoined(entry, { code, map: { ...map, mappings: `;${map.mappings}` } }, imagesOf(compilation));
  };
}
