import type { Plugin } from "rollup";
import type { RetickOptions } from "../plugin/options.ts";
import { buildPlugins } from "./build-plugins.ts";

/** Makes the recordings of a game that Rollup builds carry their simulation's code. */
export function retick(options: RetickOptions = {}): Plugin[] {
  return buildPlugins(options, { root: () => process.cwd() });
}

export { retick as default, type RetickOptions };
