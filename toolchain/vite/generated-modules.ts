import { withoutSources, type AmbientPolicy, type SimulationBundle } from "retick";
import type { BuiltSimulation } from "../bundle/index.ts";

export const GENERATED_PREFIX = "virtual:retick/";
export const CAPTURE_MODULE = `${GENERATED_PREFIX}capture`;

/** The first import of a simulation's file: its other imports then run under the policy. */
export const loadingModuleOf = (simulationIndex: number): string =>
  `${GENERATED_PREFIX}loading-${simulationIndex}`;

export function embeddedBundleOf(
  { code, sourceMap, hash }: BuiltSimulation,
  keepsSources: boolean,
): SimulationBundle {
  const bundle = { code, sourceMap, hash };
  return keepsSources ? bundle : withoutSources(bundle);
}

export function loadingModuleText(policy: AmbientPolicy, bundle: SimulationBundle | undefined): string {
  return `import { attachBundle, ModuleLoading } from "retick";
const loading = new ModuleLoading(${JSON.stringify(policy)});
loading.enter();
export function finishLoading(simulation) {
  loading.leave();
  attachBundle(simulation, ${JSON.stringify(bundle)}, loading);
}
`;
}

/** The file imports itself, which gives its default export however that is written. */
export function entryAdditions(simulationIndex: number, file: string): { before: string; after: string } {
  return {
    before: `import { finishLoading as __retickFinish } from "${loadingModuleOf(simulationIndex)}";`,
    after: `\nimport __retickSimulation from ${JSON.stringify(file)};\n__retickFinish(__retickSimulation);\n`,
  };
}
