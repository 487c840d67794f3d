import { createHash } from "node:crypto";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import type { Loader, OnLoadResult, Plugin } from "esbuild";
import type { Precompiled } from "./compile-error.ts";
import { coreModuleOf } from "./core-prelude.ts";
import { type ImageAddresses, imageWrapper, isImageFile } from "./imported-images.ts";
import { linkModules, type LinkedModules } from "./link.ts";
import { PIPELINE_NAMESPACE, shownPath, VIRTUAL_FOLDER } from "./source-names.ts";

/*
 * A game's build tool has already resolved and compiled every module, by rules that only it knows in full.
 * Here esbuild asks the tool for both, and does no more than join what it is given.
 */

export interface ResolvedModule {
  /** The tool's name for the module, or "retick" or "retick/capture" for those entries. */
  id: string;
  hasSideEffects?: boolean;
  /** Its default import of CommonJS is all of `module.exports`, even where that has `__esModule`. */
  importsAsNode?: boolean;
}

export interface CompiledModule {
  code: string;
  map?: EncodedSourceMap;
  loader?: Loader;
  /** The export whose properties count as exports too. Rollup converts CommonJS in this way. */
  syntheticExport?: string;
}

export interface Pipeline {
  /** Undefined for what the game's build leaves out. It is then taken from the disk, or refused. */
  resolve(specifier: string, importer: string, isRequire: boolean): Promise<ResolvedModule | undefined>;
  load(id: string): Promise<CompiledModule>;
  /** The constants that the tool replaces only after `load`. */
  define?: Record<string, string>;
  /** Those that the tool has already put into a module. */
  images?: ImageAddresses;
}

interface Request extends ResolvedModule {
  /** Asks for the module itself, and not for the wrapper that gives it synthetic exports or notes its address. */
  isUnwrapped?: boolean;
}

const ENTRY = "retick:simulation";
const UNWRAPPED = "retick:unwrapped";
/** The parts of a query that change from one run of a development server to the next. */
const VOLATILE_QUERY = /[?&](?:[vt]=\w+|import\b)/g;

function fileOf(id: string, entryFolder: string): string {
  const plain = id.replace(/^\0/, "").replace(VOLATILE_QUERY, "");
  return isAbsolute(plain)
    ? plain
    : join(entryFolder, VIRTUAL_FOLDER, basename(plain).replace(/[^\w.-]+/g, "-"));
}

function syntheticWrapper(exportName: string): string {
  return `const real = require("${UNWRAPPED}"), extra = Object(real[${JSON.stringify(exportName)}]);
module.exports = Object.create(Object.getPrototypeOf(extra));
for (const from of [extra, real]) for (const name of Object.getOwnPropertyNames(from))
  Object.defineProperty(module.exports, name, { get: () => from[name], enumerable: true, configurable: true });`;
}

function withAbsoluteSources(map: EncodedSourceMap, file: string): EncodedSourceMap {
  const sources = map.sources.map((source) => resolve(dirname(file), source?.replace(/^\0/, "") || file));
  return {
    version: 3,
    names: map.names,
    mappings: map.mappings,
    sourcesContent: map.sourcesContent,
    sources,
  };
}

const asUrl = (file: string): string => pathToFileURL(file).href;

export function sourceMapComment(map: EncodedSourceMap, spell: (source: string) => string): string {
  const json = JSON.stringify({ ...map, sources: map.sources.map((source) => spell(source ?? "")) });
  // In two parts, or a tool that searches this file's text would take the comment for the file's own.
  const url = `data:application/json;base64,${Buffer.from(json).toString("base64")}`;
  return `\n//# sourceMappingURL=${url}`;
}

/** Links the module `entry` of a game's build, with all that it imports. */
export function linkPipeline(entry: ResolvedModule, pipeline: Pipeline): Promise<LinkedModules> {
  const entryFile = fileOf(entry.id, process.cwd());
  const entryFolder = dirname(entryFile);
  const precompiled: Precompiled = new Map();
  const images: ImageAddresses = new Map(pipeline.images);

  // esbuild takes the rule for CommonJS from a path's ending, and tells modules apart by path and suffix.
  const addressOf = (request: Request): { path: string; suffix: string } => ({
    path: relative(entryFolder, fileOf(request.id, entryFolder)) + (request.importsAsNode ? ".mjs" : ".js"),
    suffix: `?${createHash("sha1").update(`${request.id} ${request.isUnwrapped}`).digest("hex")}`,
  });

  async function load(request: Request, name: string): Promise<OnLoadResult> {
    const { code, map, loader = "js", syntheticExport } = await pipeline.load(request.id);
    const file = fileOf(request.id, entryFolder);
    const [plainFile] = file.split("?");
    const isImage = isImageFile(plainFile);
    if (isImage) images.set(plainFile, []);
    if ((syntheticExport || isImage) && !request.isUnwrapped) {
      const wrapper = syntheticExport
        ? syntheticWrapper(syntheticExport)
        : imageWrapper(UNWRAPPED, plainFile, entryFolder);
      // With no map of its own, the wrapper's text would pass for the file's source.
      const wrapperMap: EncodedSourceMap = {
        version: 3,
        names: [],
        sources: [`${file}?exports`],
        mappings: "AAAA",
      };
      return {
        contents: wrapper + sourceMapComment(wrapperMap, asUrl),
        pluginData: request,
      };
    }
    const ownMap =
      map?.mappings && loader !== "json" && loader !== "text" ? withAbsoluteSources(map, file) : undefined;
    precompiled.set(name, { file, map: ownMap });
    const contents = ownMap ? code + sourceMapComment(ownMap, asUrl) : code;
    return { contents, loader, resolveDir: dirname(file), pluginData: request };
  }

  const plugin: Plugin = {
    name: "pipeline",
    setup(build) {
      build.onResolve({ filter: /./ }, async ({ path, kind, namespace, pluginData }) => {
        let request: Request | undefined;
        if (path === ENTRY) request = { ...entry, hasSideEffects: true };
        else if (path === UNWRAPPED) request = { ...(pluginData as Request), isUnwrapped: true };
        else if (namespace === PIPELINE_NAMESPACE)
          request = await pipeline.resolve(path, (pluginData as Request).id, kind === "require-call");
        if (!request) return undefined;
        const found = {
          namespace: PIPELINE_NAMESPACE,
          sideEffects: request.hasSideEffects,
          pluginData: request,
        };
        return coreModuleOf(request.id) ?? { ...found, ...addressOf(request) };
      });
      build.onLoad({ filter: /./, namespace: PIPELINE_NAMESPACE }, ({ path, suffix, pluginData }) =>
        load(pluginData as Request, `${PIPELINE_NAMESPACE}:${path.replaceAll("\\", "/")}${suffix}`),
      );
    },
  };

  const { define } = pipeline;
  const label = shownPath(entryFile);
  return linkModules({
    label,
    entry: ENTRY,
    entryFolder,
    lowersPowers: false,
    define,
    plugins: [plugin],
    precompiled,
    images,
  });
}

/** For a build tool that has already joined the simulation's modules into one, all but sim-core. */
export function linkJoined(
  id: string,
  module: CompiledModule,
  images: ImageAddresses,
): Promise<LinkedModules> {
  return linkPipeline({ id }, { resolve: async () => undefined, load: async () => module, images });
}
