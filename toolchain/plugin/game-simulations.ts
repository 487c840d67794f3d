import type { LinkedModules } from "../bundle/link.ts";
import { withSlashes } from "../bundle/source-names.ts";

const PACKAGE_OF_FILE = /(?:.*\/|^)node_modules\/((?:@[^/]+\/)?[^/.][^/]*)\//;
const PACKAGE_OF_SPECIFIER = /^(?:@[^/]+\/)?[^/]+/;

/** A module's path, without its query and with forward slashes. */
export const fileOfId = (id: string): string => withSlashes(id.replace(/\?.*$/s, ""));

/** Links one simulation, and calls `include` for each of its modules before it loads that module. */
export type Link = (id: string, include: (id: string) => void) => Promise<LinkedModules>;

/** One simulation of a game, and the modules that it is made of. */
export class GameSimulation {
  readonly id: string;
  readonly files = new Set<string>();
  /** A failure is reported only if the game loads this simulation. */
  readonly linked: Promise<LinkedModules>;
  /** A development server merges a package's files, so sharing one is told by its name. */
  readonly #packages = new Set<string>();

  constructor(id: string, link: Link, onInclude: (file: string) => void) {
    this.id = id;
    const include = (included: string): void => {
      const file = fileOfId(included);
      this.files.add(file);
      this.#packages.add(PACKAGE_OF_FILE.exec(file)?.[1] ?? "");
      onInclude(file);
    };
    include(id);
    this.linked = link(id, include);
  }

  isEntry(id: string): boolean {
    return fileOfId(id) === fileOfId(this.id) && !/[?&](raw|url|worker)\b/.test(id);
  }

  includes(id: string): boolean {
    return this.files.has(fileOfId(id));
  }

  includesPackageOf(specifier: string): boolean {
    return this.#packages.has(PACKAGE_OF_SPECIFIER.exec(specifier)?.[0] ?? ".");
  }
}

/**
 * The simulations of one build of a game.
 *
 * How a module is edited depends on whether a simulation includes it, and linking finds that out by loading
 * the modules, edits and all. So a module waits only until one of two things has happened: linking has asked
 * for it, or linking has ended without it.
 */
export class GameSimulations {
  list: readonly GameSimulation[] = [];
  isLinking = true;
  /** Settles when all are linked or have failed to. It rejects only if they cannot be located. */
  readonly ready: Promise<void>;
  readonly #waiting = new Map<string, (() => void)[]>();

  constructor(ids: Promise<string[]>, link: Link) {
    this.ready = this.#linkAll(ids, link).finally(() => (this.isLinking = false));
    this.ready.catch(() => undefined);
  }

  includes(id: string): boolean {
    return this.list.some((simulation) => simulation.includes(id));
  }

  async whenPlaced(id: string): Promise<void> {
    if (this.includes(id)) return;
    const file = fileOfId(id);
    const included = new Promise<void>((wake) => {
      if (this.isLinking) this.#waiting.set(file, [...(this.#waiting.get(file) ?? []), wake]);
    });
    await Promise.race([this.ready, included]);
  }

  async #linkAll(ids: Promise<string[]>, link: Link): Promise<void> {
    const wake = (file: string): void => this.#waiting.get(file)?.forEach((resume) => resume());
    this.list = (await ids).map((id) => new GameSimulation(id, link, wake));
    await Promise.allSettled(this.list.map(({ linked }) => linked));
  }
}
