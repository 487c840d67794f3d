import { existsSync, readFileSync } from "node:fs";
import { dirname, posix, resolve } from "node:path";
import remapping from "@jridgewell/remapping";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import type { PluginContext } from "rollup";
import type { DevEnvironment, ResolvedConfig, ViteDevServer } from "vite";
import { isWithin } from "../bundle/index.ts";
import { linkPipeline, type CompiledModule, type ResolvedModule } from "../bundle/link-pipeline.ts";
import { isOwnModule } from "../plugin/edit-module.ts";
import { locateSimulations, noSimulationError } from "../plugin/find-simulations.ts";
import { fileOfId, GameSimulations, type Link } from "../plugin/game-simulations.ts";
import type { RetickOptions } from "../plugin/options.ts";
import {
  coreIdsOf,
  GENERATED_MODULE_STUB,
  isGenerated,
  loadingIndexOf,
  resolveFrom,
} from "../rollup/generated-modules.ts";

/*
 * In development a replay's bundle is linked from the very texts that the server sends, with their imports
 * already turned into addresses and their packages prebundled. The bundle is good for as long as the server
 * still holds those texts, whatever made it drop one: an edit, a new match of a glob, or another plugin.
 */

const CLIENT = "/@vite/client";
const CLIENT_STUB = `const nothing = () => {};
export const createHotContext = () => new Proxy({ data: {} }, { get: (hot, name) => hot[name] ?? nothing });
export const injectQuery = (url) => url;
export { nothing as updateStyle, nothing as removeStyle };`;

type Environment = Pick<DevEnvironment, "transformRequest" | "waitForRequestsIdle" | "moduleGraph">;

/** Vite 5 has one module graph, and a flag in place of environments. */
function environmentOf(server: ViteDevServer, name: string): Environment {
  return (
    server.environments?.[name] ?? {
      transformRequest: (url: string) => server.transformRequest(url, { ssr: name === "ssr" }),
      waitForRequestsIdle: server.waitForRequestsIdle,
      moduleGraph: server.moduleGraph,
    }
  );
}

/** The server sets these as globals or as a module runs, and so they are not in the texts. */
function constantsOf(config: ResolvedConfig, define: object, isBrowser: boolean): Record<string, string> {
  const constants = Object.entries({ ...define, ...config.define }).map(([name, value]) => [
    name,
    typeof value === "string" ? value : String(JSON.stringify(value)),
  ]);
  if (isBrowser) return Object.fromEntries(constants.filter(([name]) => !name.startsWith("import.meta.")));
  const env = JSON.stringify({ ...config.env, SSR: true });
  const nodeEnv = JSON.stringify(process.env.NODE_ENV ?? config.mode);
  return { "process.env.NODE_ENV": nodeEnv, "import.meta.env": env, ...Object.fromEntries(constants) };
}

/** The map from a prebundled file to its packages' own files. */
function prebundleMapOf(id: string): EncodedSourceMap | undefined {
  const file = `${fileOfId(id)}.map`;
  if (!existsSync(file)) return undefined;
  const map = JSON.parse(readFileSync(file, "utf8")) as EncodedSourceMap;
  return { ...map, sources: map.sources.map((source) => resolve(dirname(file), source ?? "")) };
}

/** The game in one environment of a development server. */
export class ServedGame {
  readonly #server: ViteDevServer;
  readonly #environment: Environment;
  readonly #isBrowser: boolean;
  readonly #options: RetickOptions;
  readonly #constants: Record<string, string>;
  readonly #compiled = new Map<string, CompiledModule>();
  /** What the server held for each module as it was linked. */
  #linkedResults = new Map<string, unknown>();
  #simulations: GameSimulations | undefined;
  #hasFailed = false;

  constructor(server: ViteDevServer, name: string, options: RetickOptions, define: object) {
    this.#server = server;
    this.#environment = environmentOf(server, name);
    this.#isBrowser = name === "client";
    this.#options = options;
    this.#constants = constantsOf(server.config, define, this.#isBrowser);
  }

  current(context: PluginContext): GameSimulations {
    if (this.#simulations) return this.#simulations;
    const { root, logger } = this.#server.config;
    const ids = locateSimulations(this.#options, root, (name) => resolveFrom(root, context, name));
    ids.then(
      (found) => found.length === 0 && logger.warn(`retick: ${noSimulationError().message}`),
      () => (this.#hasFailed = true),
    );
    return (this.#simulations = new GameSimulations(ids, this.#link(context)));
  }

  /** Waits until it is known whether a simulation includes the module. */
  async placing(context: PluginContext, id: string): Promise<GameSimulations> {
    const simulations = this.current(context);
    // Vite holds prebundled packages back until the requests are done, and linking needs them now.
    if (simulations.isLinking && !simulations.includes(id)) void this.#environment.waitForRequestsIdle(id);
    await simulations.whenPlaced(id);
    return simulations;
  }

  isEntry(id: string): boolean {
    return this.#simulations?.list.some((simulation) => simulation.isEntry(id)) ?? false;
  }

  isPrebundled(id: string): boolean {
    return id.startsWith(`${fileOfId(this.#server.config.cacheDir)}/deps`);
  }

  holdsCore(prebundledId: string): boolean {
    return prebundleMapOf(prebundledId)?.sources.some((source) => isOwnModule(source!)) ?? false;
  }

  /** Keeps a module as the last plugin left it. A prebundled one does not wait to learn if it is included. */
  collect(id: string, code: string, map: () => EncodedSourceMap): void {
    if (this.isPrebundled(id) || this.#simulations?.includes(id))
      this.#compiled.set(id, { code, map: map() });
  }

  /** After a failure, any change may be the fix. */
  dependsOn(file: string): boolean {
    return this.#hasFailed || (this.#simulations?.includes(file) ?? false);
  }

  isOutdated(): boolean {
    return [...this.#linkedResults].some(([id, result]) => this.#resultOf(id) !== result);
  }

  /** Has the modules edited and linked anew at the next request. */
  reset(): void {
    const { moduleGraph } = this.#environment;
    for (const [id, module] of moduleGraph.idToModuleMap) {
      // A loading module gets a new address, in case the page swaps its simulation without reloading.
      const isHot = loadingIndexOf(id) !== undefined;
      if (!this.isPrebundled(id) || this.isEntry(id))
        moduleGraph.invalidateModule(module, undefined, Date.now(), isHot);
    }
    this.#simulations = undefined;
    this.#linkedResults = new Map();
    this.#hasFailed = false;
  }

  #resultOf(id: string): unknown {
    return this.#environment.moduleGraph.getModuleById(id)?.transformResult;
  }

  async #compile(id: string, url: string): Promise<CompiledModule> {
    await this.#environment.transformRequest(url);
    const module = this.#environment.moduleGraph.getModuleById(id);
    if (module && !this.#compiled.has(id)) {
      // The server compiled it before a simulation included it.
      this.#environment.moduleGraph.invalidateModule(module);
      await this.#environment.transformRequest(url);
    }
    const compiled = this.#compiled.get(id);
    if (compiled) return compiled;
    throw new Error(`The development server did not compile ${url}.`);
  }

  #link(context: PluginContext): Link {
    const { config } = this.#server;
    const base = this.#isBrowser ? config.base : "/";
    const linkedResults = this.#linkedResults;

    return async (entry, include) => {
      const coreIds = await coreIdsOf(context, entry);
      const isInRoot = isWithin(config.root, entry);
      const urls = new Map([[entry, isInRoot ? entry.slice(config.root.length) : posix.join("/@fs", entry)]]);

      const resolveAddress = async (address: string): Promise<ResolvedModule | undefined> => {
        if (!address.startsWith(base)) return undefined;
        const path = address.slice(base.length - 1);
        if (path === CLIENT) return { id: CLIENT };
        const url = path.startsWith("/@id/") ? path.slice("/@id/".length).replace("__x00__", "\0") : path;
        const [plainUrl, id] = await this.#environment.moduleGraph.resolveUrl(url);
        urls.set(id, plainUrl);
        return { id: coreIds.get(fileOfId(id)) ?? id };
      };

      const load = async (id: string): Promise<CompiledModule> => {
        if (id === CLIENT) return { code: CLIENT_STUB };
        if (isGenerated(id)) return { code: GENERATED_MODULE_STUB };
        include(id);
        const { code, map } = await this.#compile(id, urls.get(id)!);
        linkedResults.set(id, this.#resultOf(id));
        const packagesMap = this.isPrebundled(id) ? prebundleMapOf(id) : undefined;
        for (const source of packagesMap?.sources ?? []) include(source!);
        // Only Vite 8 follows that map by itself.
        const file = fileOfId(id);
        const stopsShort =
          map?.sources.length === 1 &&
          fileOfId(resolve(dirname(file), map.sources[0] ?? "")) === fileOfId(resolve(file));
        return {
          code,
          map:
            packagesMap && stopsShort ? (remapping([map, packagesMap], () => null) as EncodedSourceMap) : map,
        };
      };

      const pipeline = { resolve: resolveAddress, load, define: this.#constants };
      return linkPipeline({ id: entry }, pipeline).catch((error: unknown) => {
        this.#hasFailed = true;
        throw error;
      });
    };
  }
}
