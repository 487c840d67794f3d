import type { Plugin } from "vite";
import { RetickError } from "retick";
import { packageRoot } from "../bundle/index.ts";
import type { RetickOptions as PluginOptions } from "../plugin/options.ts";
import { pluginsForBuild } from "./build.ts";
import { pluginsToSaveRuns, type SaveRunsOption } from "./save-runs.ts";
import { pluginsForServer } from "./server.ts";

export interface RetickOptions extends PluginOptions, SaveRunsOption {}

const NEWEST_VITE = 8;

function refuseVite(which: string): never {
  const supported = `Vite 5.4 to ${NEWEST_VITE}`;
  throw new RetickError("bad-input", `retick/vite works with ${supported}, and this is ${which}.`);
}

const common: Plugin = {
  name: "retick:common",
  enforce: "pre",
  config: () => ({
    optimizeDeps: {
      include: packageRoot().includes("node_modules") ? ["retick", "retick/capture"] : [],
      // Prebundled, it would bring a second sim-core into replays, and load Phaser before its stand-in for the page.
      exclude: ["retick/phaser"],
    },
    // Otherwise a shared chunk may run before the wrappers are in.
    build: { rolldownOptions: { output: { strictExecutionOrder: true } } },
  }),
  // Vite tells plugins its version only since 7. Older ones are known by what they lack.
  configureServer(server) {
    if (!("waitForRequestsIdle" in server)) refuseVite("an older one");
  },
  buildStart() {
    const { viteVersion, rollupVersion } = this.meta;
    if (parseInt(viteVersion) > NEWEST_VITE) refuseVite(`Vite ${viteVersion}`);
    if (parseInt(rollupVersion) < 4) refuseVite("an older one");
  },
};

/** Makes the recordings of a Vite game carry their simulation's code, in development and in a build. */
export function retick(options: RetickOptions = {}): Plugin[] {
  return [common, ...pluginsForBuild(options), ...pluginsForServer(options), ...pluginsToSaveRuns(options)];
}

export { retick as default };
