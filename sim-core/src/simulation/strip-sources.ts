import type { SimulationBundle } from "./instance.ts";

/** The same code with no source text. File names and lines stay, so that stacks still map. */
export function withoutSources(bundle: SimulationBundle): SimulationBundle {
  if (bundle.sourceMap === undefined) return bundle;
  const { sourcesContent: _, ...map } = JSON.parse(bundle.sourceMap) as Record<string, unknown>;
  return { ...bundle, sourceMap: JSON.stringify(map) };
}
