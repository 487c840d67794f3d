import { resolve } from "node:path";
import type { Loader } from "esbuild";
import { RetickError, type AmbientPolicy } from "retick";
import type { Plugin, ResolvedConfig } from "vite";
import { packageRoot } from "../bundle/index.ts";
import { bundleOptionsOf } from "./bundle-options.ts";
import { findSimulationFiles, policyWrittenIn } from "./find-simulations.ts";
import {
  CAPTURE_MODULE,
  embeddedBundleOf,
  GENERATED_PREFIX,
  loadingModuleOf,
  loadingModuleText,
} from "./generated-modules.ts";
import { exposeMath } from "./expose-math.ts";
import { orderImports } from "./order-imports.ts";
import { fileOfId, TrackedSimulation } from "./tracked-simulation.ts";

export interface RetickOptions {
  /** The files that export a simulation as their default, from Vite's root. Found by a search if absent. */
  simulation?: string | readonly string[];
  /** The simulation's policy, where its file does not spell it out as `ambient: "portable"`. */
  ambient?: AmbientPolicy;
  /** `false` leaves the source text out of the build and of its replays; file names and lines stay. */
  sources?: boolean;
  /** `false` leaves the code out too. Give it later with `retick attach` or `--sim`. */
  code?: boolean;
}

const SCRIPT = /\.[mc]?([jt]sx?)$/;

function simulationFilesOf({ simulation }: RetickOptions, root: string): string[] {
  const files = simulation
    ? [simulation].flat().map((file) => resolve(root, file))
    : findSimulationFiles(root);
  if (files.length > 0) return files;
  throw new RetickError(
    "bad-input",
    'No file has `export default defineSimulation(…)`. Name it: retick({ simulation: "src/simulation.ts" }).',
  );
}

/** Makes the recordings of a Vite game carry their simulation's code, in development and in a build. */
export function retick(options: RetickOptions = {}): Plugin[] {
  let config: ResolvedConfig;
  let simulations: TrackedSimulation[] = [];
  const settle = (): Promise<unknown> => Promise.all(simulations.map((simulation) => simulation.settle()));

  const expose = async (code: string, id: string, loader: Loader): ReturnType<typeof exposeMath> => {
    await settle();
    const isInSimulation = simulations.some((simulation) => simulation.includes(id));
    return isInSimulation && SCRIPT.test(fileOfId(id)) ? exposeMath(code, id, loader) : undefined;
  };

  const exposing: Plugin = {
    name: "retick:expose-math",
    enforce: "post",
    transform: (code, id) => expose(code, id, "js"),
  };

  // Vite prepares dependencies apart, with their types still in, and keeps the result until a plugin's name changes.
  const dependencyExposing = {
    name: exposing.name,
    transform(code: string, id: string) {
      const loader = SCRIPT.exec(fileOfId(id))?.[1] as Loader;
      // Its search for them also passes the game's own files, whose syntax may depend on their tsconfig.
      return loader === "js" || id.includes("node_modules") ? expose(code, id, loader) : undefined;
    },
  };

  const attaching: Plugin = {
    name: "retick",
    enforce: "post",
    config: () => ({
      optimizeDeps: {
        include: packageRoot().includes("node_modules") ? ["retick", "retick/capture"] : [],
        rolldownOptions: { plugins: [dependencyExposing] },
      },
      // Otherwise a shared chunk may run before the wrappers are in.
      build: { rolldownOptions: { output: { strictExecutionOrder: true } } },
    }),
    async configResolved(resolved) {
      config = resolved;
      simulations = simulationFilesOf(options, config.root).map(
        (file) => new TrackedSimulation(file, () => bundleOptionsOf(config)),
      );
      await settle();
      dependencyExposing.name = [exposing.name, ...simulations.flatMap(({ packages }) => [...packages])].join(
        " ",
      );
    },
    async transform(code, id) {
      await settle();
      return orderImports(this, code, id, simulations);
    },
    watchChange(file) {
      if (config.command === "build") for (const simulation of simulations) simulation.noteChange(file);
    },
    hotUpdate({ file, server }) {
      if (simulations.filter((simulation) => simulation.noteChange(file)).length === 0) return undefined;
      // A recording holds one build, so a change cannot be swapped in while the game runs.
      this.environment.moduleGraph.invalidateAll();
      server.ws.send({ type: "full-reload" });
      return [];
    },
  };

  const generating: Plugin = {
    name: "retick:generate",
    enforce: "pre",
    resolveId(specifier, importer) {
      if (specifier.startsWith(GENERATED_PREFIX)) return `\0${specifier}`;
      return importer?.startsWith(`\0${GENERATED_PREFIX}`)
        ? this.resolve(specifier, simulations[0].file)
        : undefined;
    },
    async load(id) {
      if (id === `\0${CAPTURE_MODULE}`) return 'import "retick/capture";';
      const simulation = simulations.find((_, index) => id === `\0${loadingModuleOf(index)}`);
      if (!simulation) return undefined;
      const built = await simulation.build();
      if (config.command === "build") for (const file of built.inputFiles) this.addWatchFile(file);
      const bundle = options.code === false ? undefined : embeddedBundleOf(built, options.sources !== false);
      return loadingModuleText(options.ambient ?? policyWrittenIn(simulation.file), bundle);
    },
  };

  return [generating, exposing, attaching];
}
