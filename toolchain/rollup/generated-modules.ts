import { join } from "node:path";
import type { PluginContext } from "rollup";
import type { EditContext } from "../plugin/edit-module.ts";
import { fileOfId, type GameSimulations } from "../plugin/game-simulations.ts";
import type { Parse } from "../plugin/syntax.ts";

/* The modules that the plugins for Rollup and Vite add to a game, and what both need to add them. */

const PREFIX = "virtual:retick/";
const LOADING_PREFIX = `${PREFIX}loading-`;
export const CAPTURE_MODULE = `${PREFIX}capture`;
/** Rollup drops an unused `globalThis.Math.random()`, but cannot tell what this is. */
export const OPAQUE_GLOBAL = "retickGlobal";
export const CAPTURE_MODULE_TEXT = `import "retick/capture"; export const ${OPAQUE_GLOBAL} = Object(globalThis);`;

export const isGenerated = (id: string): boolean => id.startsWith(`\0${PREFIX}`);

/** Which of the game's simulations this is the loading module of. */
export const loadingIndexOf = (id: string): number | undefined =>
  id.startsWith(`\0${LOADING_PREFIX}`) ? Number(id.slice(LOADING_PREFIX.length + 1)) : undefined;

/** In a replay's bundle, whoever loads it applies the policy. */
export const GENERATED_MODULE_STUB = `export function finishLoading() {} export const ${OPAQUE_GLOBAL} = globalThis;`;

/** Resolves as if from a file of the game. Vite takes this one for the root, whether or not it is there. */
export async function resolveFrom(
  root: string,
  context: Pick<PluginContext, "resolve">,
  specifier: string,
): Promise<string | undefined> {
  const resolved = await context.resolve(specifier, join(root, "index.html"));
  return resolved && !resolved.external ? resolved.id : undefined;
}

export function resolveGenerated(
  context: PluginContext,
  game: GameSimulations | undefined,
  specifier: string,
  importer: string | undefined,
): string | ReturnType<PluginContext["resolve"]> | undefined {
  if (specifier.startsWith(PREFIX)) return `\0${specifier}`;
  const simulation = game?.list.at(0);
  return importer && isGenerated(importer) && simulation
    ? context.resolve(specifier, fileOfId(simulation.id))
    : undefined;
}

export function editContextOf(
  context: PluginContext,
  game: GameSimulations,
  id: string,
  isIncluded: boolean,
): EditContext {
  return {
    game,
    isIncluded,
    parse: (code) => context.parse(code) as unknown as ReturnType<Parse>,
    resolve: async (specifier) => (await context.resolve(specifier, id))?.id,
    captureModule: CAPTURE_MODULE,
    loadingModuleOf: (simulation) => LOADING_PREFIX + game.list.indexOf(simulation),
    warn: (message) => context.warn(message),
  };
}

/** Maps the ids that sim-core's entries have in this build to their names. */
export async function coreIdsOf(context: PluginContext, simulationId: string): Promise<Map<string, string>> {
  const ids = new Map<string, string>();
  for (const name of ["retick", "retick/capture"]) {
    const resolved = await context.resolve(name, fileOfId(simulationId));
    if (resolved) ids.set(fileOfId(resolved.id), name);
  }
  return ids;
}
