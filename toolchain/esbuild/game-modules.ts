import { readFile } from "node:fs/promises";
import { basename, dirname, extname, relative, resolve } from "node:path";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import type {
  BuildOptions,
  BuildResult,
  Loader,
  OnLoadArgs,
  OnLoadResult,
  OnResolveArgs,
  OnResolveResult,
  ResolveResult,
  Plugin,
  PluginBuild,
} from "esbuild";
import { type ImageAddresses, isImageFile } from "../bundle/imported-images.ts";
import { linkJoined, sourceMapComment } from "../bundle/link-pipeline.ts";
import { withSlashes } from "../bundle/source-names.ts";
import { chainMaps, editModule, isGameModule } from "../plugin/edit-module.ts";
import { exposeMath, type Edit } from "../plugin/expose-math.ts";
import type { GameSimulations, Link } from "../plugin/game-simulations.ts";
import { parseJavaScript } from "../plugin/syntax.ts";
import { loadWith, type OtherPlugins } from "./other-plugins.ts";

/** The namespace of the modules that the plugin adds. */
export const GENERATED = "retick";

const SCRIPT_LOADERS: Record<string, Loader> = {
  ...{ ".js": "js", ".mjs": "js", ".cjs": "js", ".jsx": "jsx" },
  ...{ ".ts": "ts", ".mts": "ts", ".cts": "ts", ".tsx": "tsx" },
};

/** What a build on the side does not take over from the game's. */
const ON_THE_SIDE = {
  ...{
    entryPoints: undefined,
    stdin: undefined,
    globalName: undefined,
    banner: undefined,
    footer: undefined,
  },
  ...{ minify: false, minifyIdentifiers: false, minifySyntax: false, minifyWhitespace: false },
  ...{ sourcemap: "external", sourcesContent: true, sourceRoot: undefined, legalComments: "inline" },
  ...{ write: false, splitting: false, entryNames: "simulation", logLevel: "silent" },
} as const satisfies BuildOptions;

type Editor = (code: string) => Promise<Edit | undefined>;

function scriptOf({ outputFiles = [] }: BuildResult): { code: string; map: EncodedSourceMap } {
  const script = outputFiles.find(({ path }) => /\.[mc]?js$/.test(path))!;
  const map = JSON.parse(
    outputFiles.find(({ path }) => path === `${script.path}.map`)!.text,
  ) as EncodedSourceMap;
  const sources = map.sources.map((source) => resolve(dirname(script.path), source ?? ""));
  return { code: script.text, map: { ...map, sources } };
}

/** The "file" loader copies an image to the output, and its address ends with the copy's path. */
async function addressesOf(images: Set<string>, { outputFiles = [] }: BuildResult): Promise<ImageAddresses> {
  const folder = dirname(outputFiles.find(({ path }) => /\.[mc]?js$/.test(path))!.path);
  const addresses: ImageAddresses = new Map();
  for (const file of images) {
    const bytes = await readFile(file);
    const copies = outputFiles.filter(({ contents }) => bytes.equals(contents));
    addresses.set(
      file,
      copies.map(({ path }) => withSlashes(relative(folder, path))),
    );
  }
  return addresses;
}

/** The modules of one esbuild game: loaded by its own plugins, compiled by its own options, and edited. */
export class GameModules {
  /** A module of a simulation that needs an edit, and that an earlier plugin loads. */
  misordered: string | undefined;
  readonly #build: PluginBuild;
  readonly #others: OtherPlugins;
  readonly #droppableEntries = new Set<string>();
  /** What the later plugins gave, so that the game and the replay get the same text. */
  readonly #loaded = new Map<string, Promise<OnLoadResult | undefined>>();

  constructor(build: PluginBuild, others: OtherPlugins) {
    this.#build = build;
    this.#others = others;
  }

  forget(): void {
    this.#loaded.clear();
    this.#droppableEntries.clear();
    this.misordered = undefined;
  }

  async resolve(specifier: string, resolveDir: string): Promise<string | undefined> {
    const { errors, external, path } = await this.#resolve(specifier, resolveDir);
    return errors.length === 0 && !external ? path : undefined;
  }

  /**
   * A package may call a simulation's entry free of side effects, and the entry now attaches the bundle.
   * Overruling that makes esbuild forget the package's `type`, which decides how CommonJS is imported. So it
   * is done only where it must be, and then for every import of the entry, in the game and the replay alike.
   */
  async keepEntry({ path, resolveDir, pluginData }: OnResolveArgs): Promise<OnResolveResult | undefined> {
    if (this.#droppableEntries.size === 0 || pluginData !== undefined) return undefined;
    const found = await this.#resolve(path, resolveDir);
    return this.#droppableEntries.has(found.path) && !found.suffix
      ? { path: found.path, sideEffects: true }
      : undefined;
  }

  async loadForGame(request: OnLoadArgs, game: GameSimulations): Promise<OnLoadResult | undefined> {
    const { path } = request;
    const loaded = await this.#load(request);
    const isIncluded = game.includes(path);
    if (!isIncluded && !isGameModule(path)) return loaded;
    const warnings = [...(loaded?.warnings ?? [])];
    const edited = await this.#edit(request, loaded, (code) =>
      editModule(code, path, {
        game,
        isIncluded,
        parse: parseJavaScript,
        resolve: (specifier) => this.resolve(specifier, dirname(path)),
        captureModule: `${GENERATED}:capture`,
        loadingModuleOf: (simulation) => `${GENERATED}:loading/${game.list.indexOf(simulation)}`,
        warn: (text) => warnings.push({ text }),
      }),
    );
    return { ...(edited ?? loaded), warnings };
  }

  /** Builds the simulation alone, with the game's options and plugins. */
  readonly link: Link = async (entry, include) => {
    const { earlier, later } = this.#others;
    if (!(await this.#resolve(entry, dirname(entry))).sideEffects) this.#droppableEntries.add(entry);
    const images = new Set<string>();
    const plugin: Plugin = {
      name: "retick",
      setup: (build) => {
        for (const starter of earlier.starters) build.onStart(starter);
        build.onResolve({ filter: /^retick(\/capture)?$/ }, () => ({ external: true }));
        build.onResolve({ filter: /./ }, (request) => this.keepEntry(request));
        for (const resolver of [...earlier.resolvers, ...later.resolvers]) build.onResolve(...resolver);
        build.onLoad({ filter: /./ }, async (request) => {
          include(request.path);
          if (isImageFile(request.path)) images.add(request.path);
          const early = await loadWith(earlier, request);
          const loaded = early ?? (await this.#load(request));
          const exposed = await this.#edit(request, loaded, (code) => exposeMath(code, request.path));
          if (early && (exposed || request.path === entry)) this.misordered ??= request.path;
          return exposed ?? loaded;
        });
      },
    };
    const stdin = {
      contents: `export { default } from ${JSON.stringify(entry)};`,
      resolveDir: dirname(entry),
    };
    const built = await this.#buildOnTheSide({ stdin, format: "esm", plugins: [plugin] });
    return linkJoined(entry, scriptOf(built), await addressesOf(images, built));
  };

  #resolve(specifier: string, resolveDir: string): Promise<ResolveResult> {
    return this.#build.resolve(specifier, { kind: "import-statement", resolveDir, pluginData: GENERATED });
  }

  #buildOnTheSide(options: BuildOptions): Promise<BuildResult> {
    const game = this.#build.initialOptions;
    // esbuild derives this one from the minifying, which is off here.
    const isMinified = game.minify || (game.minifyIdentifiers && game.minifySyntax && game.minifyWhitespace);
    const mode = isMinified ? '"production"' : '"development"';
    const define = (game.platform ?? "browser") === "browser" ? { "process.env.NODE_ENV": mode } : undefined;
    const outdir = game.outdir ?? dirname(game.outfile ?? ".");
    const settings = {
      outdir,
      outfile: undefined,
      outExtension: undefined,
      define: { ...define, ...game.define },
    };
    return this.#build.esbuild.build({ ...game, ...ON_THE_SIDE, ...settings, ...options });
  }

  #load(request: OnLoadArgs): Promise<OnLoadResult | undefined> {
    const key = JSON.stringify([request.namespace, request.path, request.suffix, request.with]);
    if (!this.#loaded.has(key)) this.#loaded.set(key, loadWith(this.#others.later, request));
    return this.#loaded.get(key)!;
  }

  /** Undefined for a module that is no script, or that the editor leaves as it is. */
  async #edit(
    request: OnLoadArgs,
    loaded: OnLoadResult | undefined,
    editor: Editor,
  ): Promise<OnLoadResult | undefined> {
    const { path } = request;
    const byEnding = this.#build.initialOptions.loader?.[extname(path)] ?? SCRIPT_LOADERS[extname(path)];
    const loader = !loaded || loaded.loader === "default" ? byEnding : (loaded.loader ?? "js");
    const isScript = Object.values(SCRIPT_LOADERS).includes(loader) && !request.with?.type;
    if (!isScript || (loaded ? loaded.contents === undefined : request.namespace !== "file"))
      return undefined;
    const contents = Buffer.from(loaded?.contents ?? (await readFile(path))).toString();
    const compiled =
      loader === "js" ? { code: contents, map: undefined } : await this.#compile(request, contents, loader);
    const edit = compiled && (await editor(compiled.code));
    if (!edit) return undefined;
    const map = JSON.parse(chainMaps(edit, compiled.map).map) as EncodedSourceMap;
    const comment = sourceMapComment(
      map,
      (source) => relative(dirname(path), resolve(dirname(path), source)) || basename(path),
    );
    // As TypeScript, since only there may a module export a type that it imported.
    return { ...loaded, contents: edit.code + comment, loader: loader.startsWith("ts") ? "ts" : "js" };
  }

  /** Takes out types and JSX. A syntax error is left for the game's build to report. */
  async #compile(
    { path, namespace }: OnLoadArgs,
    contents: string,
    loader: Loader,
  ): Promise<ReturnType<typeof scriptOf> | undefined> {
    const supply: Plugin = {
      name: "retick",
      setup: (build) => build.onLoad({ filter: /./ }, () => ({ contents, loader })),
    };
    const input =
      namespace === "file"
        ? { entryPoints: [path], plugins: [supply] }
        : { stdin: { contents, loader }, plugins: [] };
    const single = {
      bundle: false,
      format: undefined,
      target: "es2022",
      keepNames: false,
      treeShaking: false,
    };
    const unbundled = {
      external: undefined,
      alias: undefined,
      inject: undefined,
      mangleProps: undefined,
      define: undefined,
    };
    return this.#buildOnTheSide({ ...input, ...single, ...unbundled }).then(scriptOf, () => undefined);
  }
}
