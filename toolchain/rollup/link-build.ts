import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import type { PluginContext, ResolvedId } from "rollup";
import { linkPipeline, type CompiledModule, type ResolvedModule } from "../bundle/link-pipeline.ts";
import type { Link } from "../plugin/game-simulations.ts";
import { GENERATED_MODULE_STUB, isGenerated } from "./generated-modules.ts";

/** Vite's helper would look for a page to put preload links in. */
const PRELOAD_HELPER = "\0vite/preload-helper";
const PRELOAD_STUB = "export const __vitePreload = (load) => load();";
const PRELOAD_CONSTANTS = { __VITE_IS_MODERN__: "false", __VITE_PRELOAD__: "undefined" };

/** Rolldown adds the path of the package.json that decides how the module imports CommonJS. */
type Resolution = ResolvedId & { packageJsonPath?: string };

export const isRolldown = ({ meta }: PluginContext): boolean => "rolldownVersion" in meta;

function importsAsNode({ id, packageJsonPath }: Resolution): boolean {
  if (/\.[mc][jt]s$/.test(id)) return /\.m[jt]s$/.test(id);
  if (!packageJsonPath) return false;
  return (
    (JSON.parse(readFileSync(packageJsonPath, "utf8").trimStart()) as { type?: string }).type === "module"
  );
}

/** Links a simulation from the modules of a running Rollup or Rolldown build. */
export function linkBuild(
  context: PluginContext,
  compiled: ReadonlyMap<string, CompiledModule>,
  define: Record<string, string>,
): Link {
  const resolutions = new Map<string, Resolution>();

  async function resolve(
    specifier: string,
    importer: string,
    isRequire = false,
  ): Promise<ResolvedModule | undefined> {
    const kind = { kind: isRequire ? "require-call" : "import-statement" };
    const resolved: Resolution | null = await context.resolve(specifier, importer, {
      skipSelf: false,
      ...kind,
    });
    if (!resolved || resolved.external) return undefined;
    // Vite leaves Node's modules empty. That suits a library, but the game's own import is a mistake.
    if (
      isBuiltin(specifier) &&
      resolved.id.includes("vite-browser-external") &&
      !importer.includes("node_modules")
    )
      return undefined;
    resolutions.set(resolved.id, resolved);
    return {
      id: resolved.id,
      hasSideEffects: resolved.moduleSideEffects !== false,
      importsAsNode: isRolldown(context) && importsAsNode(resolved),
    };
  }

  return async (entry, include) => {
    async function load(id: string): Promise<CompiledModule> {
      if (isGenerated(id)) return { code: GENERATED_MODULE_STUB };
      if (id.startsWith(PRELOAD_HELPER)) return { code: PRELOAD_STUB };
      include(id);
      const { code, syntheticNamedExports } = await context.load({ ...resolutions.get(id), id });
      const seen = compiled.get(id);
      if (typeof code !== "string") throw new Error("The game's build could not load this module.");
      const syntheticExport = syntheticNamedExports === true ? "default" : syntheticNamedExports || undefined;
      // A plugin that ran after ours has left the map behind.
      return { ...(seen?.code === code ? seen : { code }), syntheticExport };
    }
    const pipeline = { resolve, load, define: { ...PRELOAD_CONSTANTS, ...define } };
    return linkPipeline((isRolldown(context) && (await resolve(entry, entry))) || { id: entry }, pipeline);
  };
}
