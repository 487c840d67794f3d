import { dirname } from "node:path";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import type { PluginContext } from "rollup";
import type { Plugin, ViteDevServer } from "vite";
import { editModule } from "../plugin/edit-module.ts";
import { exposeMath } from "../plugin/expose-math.ts";
import { isSimulationFile } from "../plugin/find-simulations.ts";
import { fileOfId } from "../plugin/game-simulations.ts";
import { buildExpression, checkSimulation, loadingModuleText } from "../plugin/loading-module.ts";
import type { RetickOptions } from "../plugin/options.ts";
import {
  CAPTURE_MODULE_TEXT,
  editContextOf,
  isGenerated,
  loadingIndexOf,
  resolveGenerated,
} from "../rollup/generated-modules.ts";
import { FRAMES_ROUTE, pageFramesText, servePageFrames } from "./page-frames.ts";
import { saveRunsText, type SaveRunsOption } from "./save-runs.ts";
import { ServedGame } from "./served-game.ts";

/** Rolldown's context has all of Rollup's that is used here. */
const asRollup = (context: object): PluginContext => context as PluginContext;

export function pluginsForServer(options: RetickOptions & SaveRunsOption): Plugin[] {
  let server: ViteDevServer;
  let entryFolder: string | undefined;
  let define: Record<string, unknown> = {};
  /** One for the browser, and one for each environment in which Vitest or a server runs the game. */
  const games = new Map<string, ServedGame>();
  const reloadedFor = new Set<string>();
  /** A page that is still loading has no connection yet, and would miss the message. */
  let isReloadOwed = false;

  function reloadPages(): void {
    isReloadOwed = true;
    server.ws.send({ type: "full-reload" });
  }

  function gameOf(context: { environment?: { name: string } }, { ssr }: { ssr?: boolean } = {}): ServedGame {
    const name = context.environment?.name ?? (ssr ? "ssr" : "client");
    if (!games.has(name)) games.set(name, new ServedGame(server, name, options, define));
    return games.get(name)!;
  }

  const generating: Plugin = {
    name: "retick:serve",
    enforce: "pre",
    // Vitest takes the constants out of the config, to set them as globals.
    config: { order: "pre", handler: (config) => void (define = { ...config.define }) },
    configureServer(configured) {
      server = configured;
      games.clear();
      server.middlewares.use(({ headers }, _response, next) => {
        const outdated = [...games.values()].filter((game) => game.isOutdated());
        for (const game of outdated) game.reset();
        if (headers.accept?.includes("text/html")) isReloadOwed = false;
        // A page in the middle of loading may hold modules of both bundles.
        else if (outdated.length > 0) reloadPages();
        next();
      });
      server.ws.on("connection", () => {
        if (isReloadOwed) server.ws.send({ type: "full-reload" });
        isReloadOwed = false;
      });
      // After Vite's own, which check the request's host and take the base off its path.
      return () =>
        void server.middlewares.use(FRAMES_ROUTE, (request, response) =>
          servePageFrames(server, entryFolder ?? server.config.root, request, response),
        );
    },
    resolveId(specifier, importer, about) {
      const current =
        importer && isGenerated(importer) ? gameOf(this, about).current(asRollup(this)) : undefined;
      return resolveGenerated(asRollup(this), current, specifier, importer) as string | undefined;
    },
    async load(id, about) {
      if (!isGenerated(id)) return undefined;
      const index = loadingIndexOf(id);
      if (index === undefined)
        return (
          CAPTURE_MODULE_TEXT + (options.saveRuns && !about?.ssr ? saveRunsText(server.config.base) : "")
        );
      const { list } = await gameOf(this, about).placing(asRollup(this), id);
      // Size does not matter here, and `bytes()` then has the code from the first tick.
      entryFolder = dirname(fileOfId(list[index].id));
      const build = buildExpression(await checkSimulation(list[index], options, server.config.root));
      return loadingModuleText(build) + (about?.ssr ? "" : pageFramesText(server.config.base));
    },
    async watchChange(file) {
      const isSimulation = !options.simulation && (await isSimulationFile(file));
      const concerned = [...games.values()].filter((game) => isSimulation || game.dependsOn(file));
      if (concerned.length === 0) return;
      for (const game of concerned) game.reset();
      // A recording holds one build, so a change cannot be swapped in while the game runs.
      reloadedFor.add(fileOfId(file));
      reloadPages();
    },
    handleHotUpdate: ({ file }) => (reloadedFor.delete(file) ? [] : undefined),
  };

  const editing: Plugin = {
    name: "retick:serve-edit",
    enforce: "post",
    async transform(code, id, about) {
      if (isGenerated(id)) return undefined;
      const served = gameOf(this, about);
      // A browser keeps a prebundled package for good, so its text may not depend on who imports it.
      if (served.isPrebundled(id) && !served.isEntry(id))
        return served.holdsCore(id) ? undefined : exposeMath(code, id);
      // Node loads most packages by itself, with no edit, and the replay must do as it did.
      if (about?.ssr && id.includes("/node_modules/") && !served.isEntry(id)) return undefined;
      const game = await served.placing(asRollup(this), id);
      return editModule(code, id, editContextOf(asRollup(this), game, id, game.includes(id)));
    },
  };

  const collecting: Plugin = {
    name: "retick:serve-collect",
    enforce: "post",
    transform: {
      order: "post",
      handler(code, id, about) {
        gameOf(this, about).collect(id, code, () => this.getCombinedSourcemap() as EncodedSourceMap);
      },
    },
  };

  return [generating, editing, collecting].map((plugin) => ({ ...plugin, apply: "serve" }));
}
