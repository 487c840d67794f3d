import { dirname, join } from "node:path";
import { messageOf } from "retick";
import type { Compilation, Compiler, NormalModule } from "webpack";
import { hashOfCode, packageRoot } from "../bundle/index.ts";
import { chainMaps, editModule } from "../plugin/edit-module.ts";
import { locateSimulations, noSimulationError } from "../plugin/find-simulations.ts";
import { GameSimulations, type GameSimulation } from "../plugin/game-simulations.ts";
import { buildExpression, checkSimulation, loadingModuleText } from "../plugin/loading-module.ts";
import { checkOptions, type RetickOptions } from "../plugin/options.ts";
import { parseJavaScript } from "../plugin/syntax.ts";
import { linkChild } from "./link-child.ts";
import type { Loading } from "./loader.ts";

const NAME = "retick";
const EMPTY_MAP = JSON.stringify({ version: 3, sources: [], names: [], mappings: "" });

/** A generated module is the simulation's file under one of these queries, so that it resolves as that does. */
const LOADING_QUERY = "?retick-loading";
const CAPTURE_QUERY = "?retick-capture";

const fingerprints = new WeakMap<GameSimulations, string>();

function fingerprintOf(game: GameSimulations): string {
  if (!fingerprints.has(game))
    fingerprints.set(
      game,
      hashOfCode(JSON.stringify(game.list.map(({ id, files }) => [id, [...files].sort()]))),
    );
  return fingerprints.get(game)!;
}

function resolveIn(compilation: Compilation, folder: string, specifier: string): Promise<string | undefined> {
  const resolver = compilation.resolverFactory.get("normal", { dependencyType: "esm" });
  return new Promise((done) =>
    resolver.resolve({}, folder, specifier, {}, (_error, path) => done(path || undefined)),
  );
}

async function loadingModule(
  loading: Loading,
  simulation: GameSimulation,
  options: RetickOptions,
): Promise<string> {
  // Its text holds the hash of all the simulation's modules.
  loading.cacheable(false);
  const gameOptions = loading._compilation!.options;
  const emit = (name: string, bytes: Uint8Array): string => {
    loading.emitFile(name, Buffer.from(bytes), undefined, { immutable: true });
    return `[__webpack_public_path__ + ${JSON.stringify(name)}, globalThis.document?.baseURI ?? globalThis.location?.href]`;
  };
  const canFetch = gameOptions.externalsPresets.web && gameOptions.mode !== "development";
  const checked = await checkSimulation(simulation, options, loading.rootContext);
  return loadingModuleText(buildExpression(checked, canFetch ? emit : undefined));
}

function editIn(
  compilation: Compilation,
  linkedGame: () => Promise<GameSimulations>,
  options: RetickOptions,
): Loading["retickEdit"] {
  return async function (code, map) {
    const game = await linkedGame();
    const { resourcePath: path, resourceQuery: query } = this;
    const simulation = game.list.find((candidate) => candidate.isEntry(path));
    this._module!.buildInfo!.retickModules = fingerprintOf(game);
    if (simulation) {
      if (query === CAPTURE_QUERY) return { code: 'import "retick/capture";', map: EMPTY_MAP };
      if (query === LOADING_QUERY)
        return { code: await loadingModule(this, simulation, options), map: EMPTY_MAP };
    }
    if (game.list.length === 0) return undefined;
    const edit = await editModule(code, this.resource, {
      game,
      isIncluded: game.includes(path),
      parse: parseJavaScript,
      resolve: (specifier) => resolveIn(compilation, dirname(path), specifier),
      captureModule: `!!${game.list[0].id}${CAPTURE_QUERY}`,
      loadingModuleOf: ({ id }) => `!!${id}${LOADING_QUERY}`,
      warn: (message) => this.emitWarning(new Error(message)),
    });
    return edit && chainMaps(edit, map);
  };
}

function applyTo(compilation: Compilation, options: RetickOptions): void {
  const { context, webpack } = compilation.compiler;
  let started: Promise<GameSimulations> | undefined;
  async function start(): Promise<GameSimulations> {
    const ids = locateSimulations(options, context, (name) => resolveIn(compilation, context, name));
    const game = new GameSimulations(ids, linkChild(compilation));
    try {
      await game.ready;
      if (game.list.length === 0) throw noSimulationError();
    } catch (error) {
      compilation.errors.push(new webpack.WebpackError(messageOf(error)));
    }
    return game;
  }
  const linkedGame = (): Promise<GameSimulations> => (started ??= start());

  // A package may call its entry free of side effects, and the entry now attaches the bundle.
  compilation.params.normalModuleFactory.hooks.afterResolve.tapPromise(NAME, async ({ createData }) => {
    const { resource = "", settings } = createData;
    if (settings && (await linkedGame()).list.some((simulation) => simulation.isEntry(resource)))
      settings.sideEffects = true;
  });
  const hooks = webpack.NormalModule.getCompilationHooks(compilation);
  const edit = editIn(compilation, linkedGame, options);
  hooks.loader.tap(NAME, (loading) => void ((loading as Loading).retickEdit = edit));
  // A cached module is stale once the simulations include other modules than they did.
  hooks.needBuild.tapPromise(NAME, async (module) => {
    const isStale = isScript(module) && module.buildInfo?.retickModules !== fingerprintOf(await linkedGame());
    return (isStale || undefined) as boolean;
  });
}

const isScript = ({ type }: NormalModule): boolean => type.startsWith("javascript/");

/** Makes the recordings of a game that webpack 5 builds carry their simulation's code. */
export function retick(options: RetickOptions = {}): { apply(compiler: Compiler): void } {
  checkOptions(options);
  const loader = join(packageRoot(), "dist/toolchain/webpack/loader.js");
  return {
    apply(compiler) {
      compiler.hooks.thisCompilation.tap(NAME, (compilation) => applyTo(compilation, options));
      // Child compilers inherit this hook.
      compiler.hooks.compilation.tap(NAME, (compilation) => {
        compiler.webpack.NormalModule.getCompilationHooks(compilation).beforeLoaders.tap(
          NAME,
          (loaders, module) => {
            if (isScript(module) && loaders[0]?.loader !== loader)
              loaders.unshift({ loader, type: "module" });
          },
        );
      });
    },
  };
}

export { retick as default, type RetickOptions };
