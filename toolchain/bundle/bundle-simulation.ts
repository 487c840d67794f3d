import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Plugin } from "esbuild";
import { RetickError } from "retick";
import type { Precompiled } from "./compile-error.ts";
import { type ImageAddresses, imagePaths } from "./imported-images.ts";
import { isReplayFile } from "./is-replay.ts";
import type { BuiltSimulation, LinkedModules } from "./link.ts";

export interface BundleOptions {
  /** Expressions to replace at build time, as esbuild's `define`. */
  define?: Record<string, string>;
  /** esbuild plugins, for aliases and for files that are not code. */
  plugins?: Plugin[];
}

function findEntry(file: string, exported: string): string {
  const refuse = (fault: string): never => {
    throw new RetickError("bad-input", `${file} ${fault}. Give the file that exports ${exported}.`);
  };
  if (!existsSync(file)) refuse("does not exist");
  if (!statSync(file).isFile()) refuse("is not a file");
  if (isReplayFile(file)) refuse("is a replay, not a source file");
  return realpathSync(file);
}

/**
 * Bundles a simulation file with all that it imports, as a replay holds it. The same sources give the same
 * code wherever they lie. The code is noted as this user's own, so the command line runs it unsandboxed.
 */
export function bundleSimulation(file: string, options: BundleOptions = {}): Promise<BuiltSimulation> {
  return bundle(file, options, false);
}

/** The same for a file that exports `draw` or `render`. */
export function bundleView(file: string): Promise<BuiltSimulation> {
  return bundle(file, {}, true);
}

async function bundle(file: string, options: BundleOptions, isView: boolean): Promise<BuiltSimulation> {
  const entryFile = findEntry(file, isView ? "`draw` or `render`" : "the simulation");
  // Loaded here, so that a command which bundles nothing starts without the compiler and the parser.
  const { finishBundle, linkModules } = await import("./link.ts");
  const { referencedTsconfigs } = await import("./referenced-tsconfigs.ts");
  const precompiled: Precompiled = new Map();
  const { declareGlobals, PlainScripts } = await import("./plain-scripts.ts");
  const scripts = new PlainScripts();
  const images: ImageAddresses = new Map();
  const entryFolder = dirname(entryFile);
  const link = (): Promise<LinkedModules> =>
    linkModules({
      label: file,
      entry: `./${basename(entryFile)}`,
      entryFolder,
      isView,
      lowersPowers: true,
      define: options.define,
      plugins: [
        ...(options.plugins ?? []),
        imagePaths(entryFolder, images),
        referencedTsconfigs(precompiled),
        scripts.plugin,
      ],
      precompiled,
      images,
    });
  const first = link();
  const linked = await first.catch(() => undefined);
  if (!scripts.areNeeded(linked?.code)) return finishBundle(await first);
  scripts.rewrites = true;
  const relinked = await link();
  const { globals } = scripts;
  return finishBundle(relinked, { names: [...globals.keys()], declarations: declareGlobals(globals) });
}
