import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "retick";
import { bundleSimulation } from "../toolchain/bundle/index.ts";
import { findNamedAssets } from "./named-assets.ts";
import type { BuiltSimulation } from "./protocol.ts";

const POLL_MS = 200;
const RETRY_MS = 1000;

async function stampOf(path: string): Promise<string> {
  const stats = await stat(path).catch(() => undefined);
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/**
 * Bundles a simulation file at each save, and never runs it. It polls, because file events miss editors that
 * save by renaming, and folders shared with a container.
 */
export class SimulationWatch {
  readonly #path: string;
  /** The files of the last good build, as they were when the last build began. */
  #stamps = new Map<string, string>();
  #last: BuiltSimulation | undefined;
  #stopped = false;

  constructor(path: string) {
    this.#path = path;
  }

  /** The first build, or else the next that a save causes. Undefined once stopped. */
  async next(): Promise<BuiltSimulation | undefined> {
    while (!this.#stopped) {
      const last = this.#last;
      // A failed build does not list its files, and the mend may be a file that is not there yet.
      const lastError = last && "error" in last ? last.error : undefined;
      if (last) await sleep(lastError ? RETRY_MS : POLL_MS);
      if (!(await this.#takeChanges()) && last && !lastError) continue;
      const built = (this.#last = await this.#build());
      if (!this.#stopped && !("error" in built && built.error === lastError)) return built;
    }
    return undefined;
  }

  stop(): void {
    this.#stopped = true;
  }

  async #takeChanges(): Promise<boolean> {
    const before = this.#stamps;
    const paths = [...new Set([this.#path, ...before.keys()])];
    this.#stamps = new Map(
      await Promise.all(paths.map(async (path) => [path, await stampOf(path)] as const)),
    );
    return paths.some((path) => before.get(path) !== this.#stamps.get(path));
  }

  async #build(): Promise<BuiltSimulation> {
    const file = { path: this.#path, name: basename(this.#path) };
    try {
      const { code, sourceMap, hash, inputFiles } = await bundleSimulation(this.#path);
      const ownFiles = inputFiles.filter((path) => !path.includes("node_modules"));
      const assetPaths = findNamedAssets(this.#path, ownFiles);
      const stamps = new Map<string, string>();
      for (const path of [this.#path, ...ownFiles, ...assetPaths.values()]) {
        stamps.set(path, this.#stamps.get(path) ?? (await stampOf(path)));
      }
      this.#stamps = stamps;
      const assets = await Promise.all(
        [...assetPaths].map(async ([name, path]) => [name, await readFile(path)] as const),
      );
      return { ...file, code, sourceMap, hash, assets: Object.fromEntries(assets) };
    } catch (error) {
      return { ...file, error: messageOf(error) };
    }
  }
}
