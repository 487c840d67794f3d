import type { BuildOptions, OnLoadArgs, OnLoadResult, Plugin, PluginBuild } from "esbuild";

/*
 * esbuild gives a file to the first plugin that loads it, and has no step in which another could edit the
 * result. So the plugins that are listed after ours register their loaders with us, and we call them. They
 * then also serve the simulation's own build, with the same results. Those listed before ours have already
 * been set up, and are set up a second time for that build alone.
 */

export const PLUGIN_NAME = "retick";

export interface Hooks {
  resolvers: Parameters<PluginBuild["onResolve"]>[];
  loaders: Parameters<PluginBuild["onLoad"]>[];
  starters: Parameters<PluginBuild["onStart"]>[0][];
}

export interface OtherPlugins {
  earlier: Hooks;
  later: Hooks;
}

const noHooks = (): Hooks => ({ resolvers: [], loaders: [], starters: [] });

/** By build, since one plugin object may serve several. */
const laterHooks = new WeakMap<BuildOptions, Hooks>();
const diverted = new WeakSet<Plugin>();

function divertLoaders(plugin: Plugin): void {
  if (diverted.has(plugin)) return;
  diverted.add(plugin);
  const { setup } = plugin;
  plugin.setup = (build) => {
    const hooks = laterHooks.get(build.initialOptions);
    if (!hooks) return setup(build);
    return setup({
      ...build,
      onLoad: (...loader) => hooks.loaders.push(loader),
      onResolve(...resolver) {
        hooks.resolvers.push(resolver);
        build.onResolve(...resolver);
      },
    });
  };
}

export async function otherPluginsOf(build: PluginBuild): Promise<OtherPlugins> {
  const { plugins = [] } = build.initialOptions;
  const position = plugins.findIndex(({ name }) => name === PLUGIN_NAME);
  const [earlier, later] = [noHooks(), noHooks()];
  for (const plugin of plugins.slice(0, Math.max(0, position))) {
    await plugin.setup({
      ...build,
      initialOptions: { ...build.initialOptions },
      onResolve: (...resolver) => earlier.resolvers.push(resolver),
      onLoad: (...loader) => earlier.loaders.push(loader),
      onStart: (starter) => earlier.starters.push(starter),
      onEnd: () => undefined,
    });
  }
  laterHooks.set(build.initialOptions, later);
  plugins.slice(position + 1).forEach(divertLoaders);
  return { earlier, later };
}

/** Asks the loaders as esbuild would. */
export async function loadWith({ loaders }: Hooks, request: OnLoadArgs): Promise<OnLoadResult | undefined> {
  for (const [{ filter, namespace }, load] of loaders) {
    if ((namespace && namespace !== request.namespace) || request.path.search(filter) < 0) continue;
    const result = await load(request);
    if (result?.contents !== undefined || result?.errors?.length) return result;
  }
  return undefined;
}
