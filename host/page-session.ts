import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { messageOf } from "retick";
import { type CallTable, isAnything, isCount, isText } from "./calls.ts";
import { FileTable } from "./file-table.ts";
import type { LaunchRequest, OpenResult, SharedCalls } from "./protocol.ts";
import { recentFiles, rememberFile } from "./recent-files.ts";
import { listSamples } from "./samples.ts";
import type { Settings } from "./settings.ts";
import { SimulationWatch } from "./simulation-watch.ts";

/** What the command line named. The paths are absolute. */
export interface Launch {
  paths: string[];
  tick?: number;
  simulationPath?: string;
  /** Shown in the page, for what went wrong before it was there. */
  problems?: { name: string; error: string }[];
}

export interface PageSessionOptions {
  packageRoot: string;
  settings: Settings;
  launch: Launch;
  /** Undefined when the user cancels. */
  chooseSimulation(): Promise<string | undefined>;
  onOpened?(path: string): void;
}

// The page's keys are kept apart from ours, or it could add any path to the recent files and then open it.
const pageKey = (key: string): string => `page:${key}`;

/** All that one page has been given: its files and its watched simulations. */
export class PageSession {
  readonly files = new FileTable();
  launch: Launch;
  /** Whether the page has asked what to open. Before that it would miss any event. */
  hasStarted = false;
  readonly #options: PageSessionOptions;
  readonly #watches = new Map<string, SimulationWatch>();
  #unclaimedSimulationPath: string | undefined;

  constructor(options: PageSessionOptions) {
    this.#options = options;
    this.launch = options.launch;
  }

  readonly calls: CallTable<SharedCalls> = {
    launchRequest: { accepts: [], run: () => this.#launchRequest() },
    openKnown: { accepts: [isText], run: (path) => this.#openKnown(path) },
    read: { accepts: [isText, isCount, isCount], run: (...range) => this.files.read(...range) },
    close: { accepts: [isText], run: (fileId) => this.files.close(fileId) },
    samples: { accepts: [], run: () => listSamples(this.#options.packageRoot) },
    recentFiles: { accepts: [], run: () => recentFiles(this.#options.settings) },
    loadSetting: { accepts: [isText], run: (key) => this.#options.settings.load(pageKey(key)) },
    saveSetting: {
      accepts: [isText, isAnything],
      run: (key, value) => this.#options.settings.save(pageKey(key), value),
    },
    watchSimulation: { accepts: [], run: () => this.#watchSimulation() },
    nextBuild: { accepts: [isText], run: (watchId) => this.#watches.get(watchId)?.next() },
    stopWatching: { accepts: [isText], run: (watchId) => this.#stopWatching(watchId) },
  };

  /** Every way to open a file ends here. */
  open(path: string): OpenResult {
    try {
      const file = this.files.open(path);
      rememberFile(this.#options.settings, path);
      this.#options.onOpened?.(path);
      return { file };
    } catch (error) {
      return { name: basename(path), error: messageOf(error) };
    }
  }

  openAll(paths: string[]): OpenResult[] {
    return paths.map((path) => this.open(path));
  }

  /** Takes back all that the page was given, when it has gone. */
  release(): void {
    this.hasStarted = false;
    for (const watchId of this.#watches.keys()) this.#stopWatching(watchId);
    this.files.closeAll();
  }

  #launchRequest(): LaunchRequest {
    const { paths, tick, simulationPath, problems = [] } = this.launch;
    this.hasStarted = true;
    this.#unclaimedSimulationPath = simulationPath;
    const opened = [...this.openAll(paths), ...problems];
    return { opened, tick, simulation: simulationPath && basename(simulationPath) };
  }

  async #openKnown(path: string): Promise<OpenResult> {
    const samples = await listSamples(this.#options.packageRoot);
    const known = [...samples.flatMap((sample) => sample.paths), ...recentFiles(this.#options.settings)];
    if (known.includes(path)) return this.open(path);
    const error = `${path} is no longer among the samples or the recent files. If it has moved, open it again.`;
    return { name: basename(path), error };
  }

  async #watchSimulation(): Promise<string | undefined> {
    const path = this.#unclaimedSimulationPath ?? (await this.#options.chooseSimulation());
    this.#unclaimedSimulationPath = undefined;
    if (path === undefined) return undefined;
    const watchId = randomUUID();
    this.#watches.set(watchId, new SimulationWatch(path));
    return watchId;
  }

  #stopWatching(watchId: string): void {
    this.#watches.get(watchId)?.stop();
    this.#watches.delete(watchId);
  }
}
