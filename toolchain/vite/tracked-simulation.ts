import { existsSync, realpathSync } from "node:fs";
import { sep } from "node:path";
import { bundleSimulation, type BuiltSimulation, type BundleOptions } from "../bundle/index.ts";

const PACKAGE_OF_FILE = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//;
const PACKAGE_OF_SPECIFIER = /^(?:@[^/]+\/)?[^/]+/;

/** A path as Vite spells it in a module's id. */
export const fileOfId = (id: string): string => id.replace(/\?.*$/s, "").split(sep).join("/");

/** One simulation file, with its latest bundle and the modules that went into it. */
export class TrackedSimulation {
  readonly file: string;
  /** Packages count as a whole, since Vite may pick another of their builds than the bundler does. */
  packages = new Set<string>();
  #files: Set<string>;
  #building: Promise<BuiltSimulation> | undefined;
  #hasFailed = false;
  readonly #options: () => BundleOptions;

  constructor(file: string, options: () => BundleOptions) {
    this.file = fileOfId(existsSync(file) ? realpathSync(file) : file);
    this.#files = new Set([this.file]);
    this.#options = options;
  }

  build(): Promise<BuiltSimulation> {
    return (this.#building ??= this.#rebuild());
  }

  /** Waits for `includes` to be up to date. A failure is reported where the bundle is loaded. */
  async settle(): Promise<void> {
    await this.build().catch(() => undefined);
  }

  /** Says whether the change concerns this simulation. After a failed build, any may be the mend. */
  noteChange(file: string): boolean {
    if (!this.#hasFailed && !this.#files.has(fileOfId(file))) return false;
    this.#building = undefined;
    return true;
  }

  includes(id: string): boolean {
    const file = fileOfId(id);
    return this.#files.has(file) || this.packages.has(PACKAGE_OF_FILE.exec(file)?.[1] ?? "");
  }

  includesPackageOf(specifier: string): boolean {
    return this.packages.has(PACKAGE_OF_SPECIFIER.exec(specifier)?.[0] ?? "");
  }

  async #rebuild(): Promise<BuiltSimulation> {
    this.#hasFailed = true;
    const built = await bundleSimulation(this.file, this.#options());
    this.#hasFailed = false;
    this.#files = new Set(built.inputFiles.map(fileOfId));
    this.packages = new Set([...this.#files].flatMap((file) => PACKAGE_OF_FILE.exec(file)?.[1] ?? []));
    return built;
  }
}
