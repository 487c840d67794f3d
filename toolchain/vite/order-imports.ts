import { join } from "node:path";
import MagicString from "magic-string";
import type { Rollup } from "vite";
import { isWithin, packageRoot } from "../bundle/index.ts";
import { CAPTURE_MODULE, entryAdditions } from "./generated-modules.ts";
import { fileOfId, type TrackedSimulation } from "./tracked-simulation.ts";

type Context = Pick<Rollup.PluginContext, "parse" | "resolve">;

const SCRIPT = /\.(m?[jt]sx?|vue|svelte)$/;
const OWN_FOLDERS = ["sim-core", "toolchain", "dist"];

function isGameModule(id: string): boolean {
  const file = fileOfId(id);
  if (id.startsWith("\0") || file.includes("/node_modules/") || !(SCRIPT.test(file) || SCRIPT.test(id)))
    return false;
  return !OWN_FOLDERS.some((folder) => isWithin(join(packageRoot(), folder), file));
}

function importsOf(context: Context, code: string): string[] {
  return context
    .parse(code)
    .body.flatMap((node) => ("source" in node && node.source ? [node.source.value] : []));
}

async function isUsedBy(
  simulation: TrackedSimulation,
  context: Context,
  specifiers: string[],
  importer: string,
): Promise<boolean> {
  for (const specifier of specifiers) {
    if (simulation.includesPackageOf(specifier)) return true;
    const resolved = await context.resolve(specifier, importer);
    if (resolved && simulation.includes(resolved.id)) return true;
  }
  return false;
}

/**
 * A module of the game that shares a module with a simulation imports that simulation first. The shared one
 * then loads under the policy, and in the same order as in the replay's bundle.
 */
async function firstImportsOf(
  context: Context,
  code: string,
  id: string,
  simulations: readonly TrackedSimulation[],
): Promise<string[]> {
  if (simulations.some((simulation) => simulation.includes(id))) return [];
  const specifiers = importsOf(context, code);
  const firstImports = specifiers.length > 0 ? [CAPTURE_MODULE] : [];
  for (const simulation of simulations) {
    if (await isUsedBy(simulation, context, specifiers, id)) firstImports.push(simulation.file);
  }
  return firstImports;
}

/** Adds the imports that put the wrappers in first and attach each simulation's bundle. */
export async function orderImports(
  context: Context,
  code: string,
  id: string,
  simulations: readonly TrackedSimulation[],
): Promise<{ code: string; map: string } | undefined> {
  const entryIndex = /[?&](raw|url|worker)\b/.test(id)
    ? -1
    : simulations.findIndex(({ file }) => file === fileOfId(id));
  const edited = new MagicString(code);
  if (entryIndex >= 0) {
    const { before, after } = entryAdditions(entryIndex, simulations[entryIndex].file);
    edited.prepend(before).append(after);
  } else if (isGameModule(id)) {
    const specifiers = await firstImportsOf(context, code, id, simulations);
    edited.prepend(specifiers.map((specifier) => `import ${JSON.stringify(specifier)};`).join(""));
  }
  if (!edited.hasChanged()) return undefined;
  return { code: edited.toString(), map: edited.generateMap({ hires: "boundary" }).toString() };
}
