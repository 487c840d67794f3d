import type { PluginContext } from "rollup";
import type { Plugin, ResolvedConfig } from "vite";
import type { LinkedModules } from "../bundle/link.ts";
import type { RetickOptions } from "../plugin/options.ts";
import { buildPlugins } from "../rollup/build-plugins.ts";

type BuildSettings = ResolvedConfig["build"];

/** What Vite 8 writes for a file's address, as esbuild spells it where there is no `import.meta`. */
const FILE_URL = /\bimport_meta\d*\.ROLLDOWN_FILE_URL_([\w$]{22})(?:_(\w+))?/g;

const borrowers = new WeakMap<BuildSettings, { count: number; own: BuildSettings["sourcemap"] }>();

/**
 * Vite's own plugins make source maps only if the game asks for them, and a replay needs its lines in any
 * case. So the setting is on while a simulation is compiled, and as the game had it when the output is
 * written. The builds of workers share the settings with the page's, hence the count.
 */
function borrowSourceMaps(settings: BuildSettings): () => void {
  const borrowed = borrowers.get(settings) ?? { count: 0, own: settings.sourcemap };
  borrowers.set(settings, borrowed);
  borrowed.count++;
  settings.sourcemap ||= "hidden";
  return () => {
    if (--borrowed.count === 0) settings.sourcemap = borrowed.own;
  };
}

/** Has Vite's asset plugin write the addresses of imported files, as it does in the game's own chunks. */
function fillAddresses(config: ResolvedConfig, context: PluginContext, linked: LinkedModules): LinkedModules {
  type Hook<Result> = (this: PluginContext, ...args: unknown[]) => Result;
  const { resolveFileUrl, renderChunk } = config.plugins.find(
    ({ name }) => name === "vite:asset",
  ) as unknown as {
    resolveFileUrl: Hook<string>;
    renderChunk: Hook<{ code: string } | null>;
  };
  const chunk = { fileName: "simulation.js", viteMetadata: { importedAssets: new Set() } };
  const withUrls = linked.code.replace(FILE_URL, (_all, reference: string, urlId?: string) => {
    const file = { fileName: context.getFileName(reference), chunkId: chunk.fileName, format: "es", urlId };
    return resolveFileUrl.call(context, file);
  });
  const code = renderChunk.call(context, withUrls, chunk, { format: "es" })?.code ?? withUrls;
  // Under a relative `base`, what was just written starts from the script's own address.
  const filled = code === linked.code ? code : code.replaceAll("import.meta.url", '"file:///simulation.js"');
  return { ...linked, code: filled };
}

export function pluginsForBuild(options: RetickOptions): Plugin[] {
  let config: ResolvedConfig;
  // Vite 5 has no environments.
  const settingsOf = (context: PluginContext): BuildSettings =>
    (context as { environment?: { config: ResolvedConfig } }).environment?.config.build ?? config.build;

  const [generating, editing, collecting] = buildPlugins(options, {
    root: () => config.root,
    assetsFolder(context) {
      const { ssr, lib, assetsDir } = settingsOf(context);
      return !ssr && !lib && assetsDir;
    },
    onLinking: (context) => borrowSourceMaps(settingsOf(context)),
    fillAddresses: (context, linked) => fillAddresses(config, context, linked),
  }) as Plugin[];

  // Vite 8's native plugins read the setting once, as each is chosen for an environment.
  let giveBack: () => void;
  const first: Plugin = {
    ...generating,
    enforce: "pre",
    configResolved: (resolved) => void (config = resolved),
    applyToEnvironment(environment) {
      giveBack = borrowSourceMaps(environment.config.build);
      return true;
    },
  };
  const last: Plugin = {
    ...collecting,
    enforce: "post",
    applyToEnvironment() {
      giveBack();
      return true;
    },
  };
  const plugins: Plugin[] = [first, { ...editing, enforce: "post" }, last];
  return plugins.map((plugin) => ({ ...plugin, apply: "build" }));
}
