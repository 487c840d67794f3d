import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { withFile } from "./file-errors.ts";

/** The file that `ctx.asset(name)` means: a path from the simulation's folder. */
export function assetPathOf(simulationFile: string, name: string): string {
  return resolve(dirname(realpathSync(simulationFile)), name);
}

export function readAssetFile(path: string): Uint8Array | undefined {
  return withFile("read", path, () =>
    statSync(path, { throwIfNoEntry: false }) ? new Uint8Array(readFileSync(path)) : undefined,
  );
}

/** A `readAsset` for `startRecording` that finds assets beside the simulation's file. */
export function assetsBeside(simulationFile: string): (name: string) => Uint8Array | undefined {
  return (name) => readAssetFile(assetPathOf(simulationFile, name));
}
