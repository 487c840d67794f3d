import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { bundleSimulation } from "../toolchain/bundle/index.ts";
import { readAssetFile } from "../toolchain/node/assets.ts";
import { allowedAssetPath } from "./asset-access.ts";
import { hostErrorOf } from "./methods.ts";
import type { BuiltSimulation } from "./protocol.ts";

const POLL_MS = 200;
const RETRY_MS = 1000;

async function stampOf(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/**
 * Bundles a simulation or a view file at each save, and never runs it. It polls, because file events miss editors that
 * save by renaming, and folders shared with a container.
 */
export class SimulationWatch {
  readonly #path: string;
  readonly #bundle: typeof bundleSimulation;
  /** The files of the last good build, as they were when the last build began. */
  #stamps = new Map<string, string>();
  #last: BuiltSimulation | undefined;
  /** The assets that have been asked for, found or not. A change in one counts as a save. */
  readonly #assetPaths = new Set<string>();
  #code = "";
  #stopped = false;

  constructor(path: string, bundle = bundleSimulation) {
    this.#path = path;
    this.#bundle = bundle;
  }

  get isStopped(): boolean {
    return this.#stopped;
  }

  /** The first build, or else the next that a save causes. Undefined once stopped. */
  async next(): Promise<BuiltSimulation | undefined> {
    while (!this.#stopped) {
      const last = this.#last;
      // A failed build does not list its files, and the fix may be a file that does not exist yet.
      const lastError = last && "error" in last ? last.error : undefined;
      if (last) await sleep(lastError ? RETRY_MS : POLL_MS);
      if (!(await this.#takeChanges()) && last && !lastError) continue;
      const built = (this.#last = await this.#build());
      if (!this.#stopped && !("error" in built && built.error === lastError)) return built;
    }
    return undefined;
  }

  /** It still answers once stopped, for the last build. */
  async readAsset(name: string): Promise<Uint8Array | undefined> {
    const path = allowedAssetPath(this.#path, this.#code, name);
    this.#assetPaths.add(path);
    if (!this.#stamps.has(path)) this.#stamps.set(path, await stampOf(path));
    return readAssetFile(path);
  }

  stop(): void {
    this.#stopped = true;
  }

  async #takeChanges(): Promise<boolean> {
    const paths = [...new Set([this.#path, ...this.#stamps.keys()])];
    const stamps = await Promise.all(paths.map(stampOf));
    const hasChanged = paths.some((path, at) => this.#stamps.get(path) !== stamps[at]);
    paths.forEach((path, at) => this.#stamps.set(path, stamps[at]));
    return hasChanged;
  }

  async #build(): Promise<BuiltSimulation> {
    const file = { path: this.#path, name: basename(this.#path) };
    try {
      const { code, sourceMap, hash, inputFiles } = await this.#bundle(this.#path);
      const ownFiles = inputFiles.filter((path) => !path.includes("node_modules"));
      const stamps = new Map<string, string>();
      for (const path of [this.#path, ...ownFiles, ...this.#assetPaths]) {
        stamps.set(path, this.#stamps.get(path) ?? (await stampOf(path)));
      }
      this.#stamps = stamps;
      this.#code = code;
      return { ...file, code, sourceMap, hash };
    } catch (error) {
      return { ...file, ...hostErrorOf(error) };
    }
  }
}
