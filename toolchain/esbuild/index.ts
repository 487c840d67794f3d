import { dirname, relative } from "node:path";
import type { Plugin, PluginBuild } from "esbuild";
import { RetickError } from "retick";
import { locateSimulations, noSimulationError } from "../plugin/find-simulations.ts";
import { fileOfId, GameSimulations, type GameSimulation } from "../plugin/game-simulations.ts";
import {
  addressExpression,
  buildExpression,
  checkSimulation,
  loadingModuleText,
} from "../plugin/loading-module.ts";
import { checkOptions, type RetickOptions } from "../plugin/options.ts";
import { GameModules, GENERATED } from "./game-modules.ts";
import { otherPluginsOf, PLUGIN_NAME } from "./other-plugins.ts";

const FILE_PREFIX = `${GENERATED}:file/`;

async function setup(build: PluginBuild, options: RetickOptions): Promise<void> {
  const { absWorkingDir: root = process.cwd(), platform, format, outdir, outfile } = build.initialOptions;
  const modules = new GameModules(build, await otherPluginsOf(build));
  const files = new Map<string, Uint8Array>();
  let started: Promise<GameSimulations> | undefined;

  /** Not in `onStart`, since the other plugins are ready only once all have started. */
  async function start(): Promise<GameSimulations> {
    const game = new GameSimulations(
      locateSimulations(options, root, (name) => modules.resolve(name, root)),
      modules.link,
    );
    await game.ready;
    if (game.list.length === 0) throw noSimulationError();
    if (modules.misordered === undefined) return game;
    const fault = `Another plugin loads ${relative(root, modules.misordered)} before Retick can edit it.`;
    throw new RetickError("bad-input", `${fault} Put retick() first in \`plugins\`.`);
  }
  const linkedGame = (): Promise<GameSimulations> => (started ??= start());

  async function loadingModule(simulation: GameSimulation): Promise<string> {
    const imports: string[] = [];
    // esbuild's file loader copies a file to the output, and gives its path from the importing script.
    const emit = (name: string, bytes: Uint8Array): string => {
      files.set(name, bytes);
      const variable = `path${imports.length}`;
      imports.push(`import ${variable} from "${FILE_PREFIX}${name}";\n`);
      return addressExpression(variable, format === "esm");
    };
    const canFetch = platform !== "node" && format !== "cjs" && (outdir ?? outfile) !== undefined;
    const checked = await checkSimulation(simulation, options, root);
    const text = loadingModuleText(buildExpression(checked, canFetch ? emit : undefined));
    return imports.join("") + text;
  }

  build.onStart(() => {
    modules.forget();
    files.clear();
    started = undefined;
  });
  build.onResolve({ filter: /./ }, async (request) => {
    const { path, kind } = request;
    if (kind === "entry-point") await linkedGame();
    if (path.startsWith(`${GENERATED}:`))
      return { namespace: GENERATED, path: path.slice(GENERATED.length + 1) };
    return modules.keepEntry(request);
  });
  build.onLoad({ filter: /./, namespace: GENERATED }, async ({ path }) => {
    const [kind, name] = path.split("/");
    if (kind === "file") return { contents: files.get(name), loader: "file" };
    const simulation = (await linkedGame()).list[Number(name ?? 0)];
    const resolveDir = dirname(fileOfId(simulation.id));
    return {
      contents: kind === "capture" ? 'import "retick/capture";' : await loadingModule(simulation),
      resolveDir,
    };
  });
  build.onLoad({ filter: /./ }, async (request) => modules.loadForGame(request, await linkedGame()));
}

/** Makes the recordings of a game that esbuild bundles carry their simulation's code. List it first. */
export function retick(options: RetickOptions = {}): Plugin {
  checkOptions(options);
  return { name: PLUGIN_NAME, setup: (build) => setup(build, options) };
}

export { retick as default, type RetickOptions };
