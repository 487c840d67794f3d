import { posix } from "node:path";
import type { EncodedSourceMap } from "@jridgewell/trace-mapping";
import type { Loader } from "esbuild";
import MagicString from "magic-string";
import type { Plugin, PluginContext } from "rollup";
import type { CompiledModule } from "../bundle/link-pipeline.ts";
import type { LinkedModules } from "../bundle/link.ts";
import { editModule, isGameModule, isOwnModule } from "../plugin/edit-module.ts";
import { locateSimulations, noSimulationError } from "../plugin/find-simulations.ts";
import { GameSimulations } from "../plugin/game-simulations.ts";
import {
  addressExpression,
  buildExpression,
  checkSimulation,
  loadingModuleText,
  type CheckedSimulation,
} from "../plugin/loading-module.ts";
import { checkOptions, type RetickOptions } from "../plugin/options.ts";
import {
  CAPTURE_MODULE,
  CAPTURE_MODULE_TEXT,
  editContextOf,
  isGenerated,
  loadingIndexOf,
  OPAQUE_GLOBAL,
  resolveFrom,
  resolveGenerated,
} from "./generated-modules.ts";
import { isRolldown, linkBuild } from "./link-build.ts";

/*
 * The game's entries are held back while the simulations are linked from the build's own modules. So
 * whatever is compiled in that time belongs to a simulation, and all later modules know which those are.
 * A bundle is finished only as the chunks are rendered, since an imported file has no address before that.
 */

/** What Vite does in another way than plain Rollup. */
export interface BuildHost {
  root(): string;
  /** The output's folder for assets, or false if the output is no page and the code should stand in it. */
  assetsFolder?(context: PluginContext): string | false;
  /** Called as linking begins. What it gives is called as linking ends. */
  onLinking?(context: PluginContext): () => void;
  fillAddresses?(context: PluginContext, linked: LinkedModules): LinkedModules;
}

const LOADERS = ["ts", "tsx", "jsx", "json", "text"];
const placeholderOf = (index: number): string => `__RETICK_BUILD_${index}__`;

export function buildPlugins(options: RetickOptions, host: BuildHost): Plugin[] {
  checkOptions(options);
  /** The simulations' modules as the last plugin left them. In watch mode it outlives a build. */
  const compiled = new Map<string, CompiledModule>();
  let define: Record<string, string> = {};
  let game: GameSimulations | undefined;
  let checked: Promise<CheckedSimulation>[] = [];

  let onLoad: ((id: string) => void) | undefined;

  /**
   * Rollup's CommonJS plugin loads a module in order to resolve it, which would compile a simulation before
   * it is known as one. The id of that load is then taken as the answer, and the load waits.
   */
  function resolveEarly(context: PluginContext, name: string): Promise<string | undefined> {
    return new Promise<string | undefined>((done, fail) => {
      if (!isRolldown(context)) onLoad = done;
      resolveFrom(host.root(), context, name).then(done, fail);
    }).finally(() => (onLoad = undefined));
  }

  function startLinking(context: PluginContext): GameSimulations {
    const ids = locateSimulations(options, host.root(), (name) => resolveEarly(context, name));
    const someIds = ids.then((found) => (found.length > 0 ? found : Promise.reject(noSimulationError())));
    const onEnd = host.onLinking?.(context);
    const started = new GameSimulations(someIds, linkBuild(context, compiled, define));
    started.ready.then(onEnd, onEnd);
    return started;
  }

  const generating: Plugin = {
    name: "retick",
    buildStart: {
      order: "post",
      sequential: true,
      async handler() {
        checked = [];
        // Rolldown can load nothing yet, so there the first `load` starts the linking and the entries wait.
        game = isRolldown(this) ? undefined : startLinking(this);
        await game?.ready;
      },
    },
    resolveId: {
      order: "pre",
      handler(specifier, importer) {
        return resolveGenerated(this, game, specifier, importer);
      },
    },
    load: {
      order: "pre",
      async handler(id) {
        if (isRolldown(this)) game ??= startLinking(this);
        onLoad?.(id);
        if (onLoad || this.getModuleInfo(id)?.isEntry) await game?.whenPlaced(id);
        if (!isGenerated(id)) return undefined;
        const index = loadingIndexOf(id);
        const code = index === undefined ? CAPTURE_MODULE_TEXT : loadingModuleText(placeholderOf(index));
        return { code, moduleSideEffects: true };
      },
    },
    async renderChunk(code, chunk, { format }) {
      const folder = format !== "cjs" && (host.assetsFolder?.(this) ?? "assets");
      const emit = (name: string, source: Uint8Array): string => {
        const fileName = posix.join(folder || "", name);
        this.emitFile({ type: "asset", fileName, source });
        return addressExpression(
          JSON.stringify(posix.relative(posix.dirname(chunk.fileName), fileName)),
          format === "es",
        );
      };
      const text = new MagicString(code);
      for (const [index, simulation] of game?.list.entries() ?? []) {
        if (!code.includes(placeholderOf(index))) continue;
        const fill = (linked: LinkedModules): LinkedModules => host.fillAddresses?.(this, linked) ?? linked;
        checked[index] ??= checkSimulation(simulation, options, host.root(), fill);
        const expression = buildExpression(await checked[index], folder === false ? undefined : emit);
        text.replaceAll(placeholderOf(index), () => `(${expression})`);
      }
      return text.hasChanged()
        ? { code: text.toString(), map: text.generateMap({ hires: "boundary" }).toString() }
        : undefined;
    },
  };

  const editing: Plugin = {
    name: "retick:edit",
    // In watch mode a simulation may have come to include other modules, which changes their edits.
    shouldTransformCachedModule: {
      order: "pre",
      handler: ({ id }) => isGameModule(id) || (game?.isLinking && !compiled.has(id)) || undefined,
    },
    transform: {
      order: "post",
      async handler(code, id) {
        if (!game || isGenerated(id) || isOwnModule(id)) return undefined;
        const isIncluded = game.isLinking || game.includes(id);
        const globalName = isRolldown(this) ? undefined : OPAQUE_GLOBAL;
        const edit = await editModule(code, id, { ...editContextOf(this, game, id, isIncluded), globalName });
        // The import also puts the wrappers first where Rollup moves the module to an earlier chunk.
        const ending = isIncluded && globalName ? `\nimport { ${globalName} } from "${CAPTURE_MODULE}";` : "";
        if (!edit && !ending) return undefined;
        // A package may call its entry free of side effects, and the entry now attaches the bundle.
        const moduleSideEffects = game.list.some((simulation) => simulation.isEntry(id)) || undefined;
        return { code: (edit?.code ?? code) + ending, map: edit?.map ?? null, moduleSideEffects };
      },
    },
  };

  const collecting: Plugin = {
    name: "retick:collect",
    options: {
      order: "post",
      handler(inputOptions) {
        // Rolldown replaces constants after all plugins. A pattern has no match in esbuild.
        const { transform } = inputOptions as { transform?: { define?: Record<string, string> } };
        define = Object.fromEntries(
          Object.entries(transform?.define ?? {}).filter(([name]) => !name.includes("*")),
        );
      },
    },
    transform: {
      order: "post",
      handler(code, id, about) {
        if (!game?.isLinking || isOwnModule(id)) return;
        const { moduleType = "js" } = (about ?? {}) as { moduleType?: string };
        const map = this.getCombinedSourcemap() as EncodedSourceMap;
        compiled.set(id, { code, map, loader: LOADERS.includes(moduleType) ? (moduleType as Loader) : "js" });
      },
    },
  };

  return [generating, editing, collecting];
}
