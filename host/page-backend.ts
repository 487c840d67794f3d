import { randomUUID } from "node:crypto";
import { basename, relative } from "node:path";
import { RetickError } from "retick";
import * as v from "valibot";
import { bundleView } from "../toolchain/bundle/bundle-simulation.ts";
import { findBuild } from "../toolchain/bundle/index.ts";
import { FolderWatch } from "./folder-watch.ts";
import type { Launch } from "./launch.ts";
import { describeChoice, isCollected, isFolder, matchIn } from "./match-folder.ts";
import { hostErrorOf, type MethodTable } from "./methods.ts";
import { OpenFiles } from "./open-files.ts";
import type { Arrival, FollowedFolder, LaunchRequest, OpenResult, SharedMethods } from "./protocol.ts";
import { listSamples } from "./samples.ts";
import type { Settings } from "./settings.ts";
import { SimulationWatch } from "./simulation-watch.ts";

const ByteCount = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export interface PageBackendOptions {
  packageRoot: string;
  settings: Settings;
  launch: Launch;
  /** Undefined when the user cancels. */
  chooseSimulation(): Promise<string | undefined>;
  chooseView(): Promise<string | undefined>;
  onOpened?(path: string): void;
}

// The page's keys get a prefix. Without it, the page could add any path to the recent files and then open it.
const pageKey = (key: string): string => `page:${key}`;

/** Answers one window or browser tab, and holds its open files and watched simulations. */
export class PageBackend {
  readonly files = new OpenFiles();
  launch: Launch;
  /** Whether the page has asked what to open. Before that it would miss any event. */
  hasStarted = false;
  readonly #options: PageBackendOptions;
  readonly #watches = new Map<string, SimulationWatch>();
  readonly #folders = new Map<string, { folder: FollowedFolder; watch: FolderWatch }>();
  /** The watches of each file that the user has chosen, by its path. */
  readonly #chosen = new Map<string, SimulationWatch[]>();
  /** The `--sim` file, which the first watch takes without a dialog. */
  #launchSimulationPath: string | undefined;
  #launchViewPath: string | undefined;

  constructor(options: PageBackendOptions) {
    this.#options = options;
    this.launch = options.launch;
  }

  readonly methods: MethodTable<SharedMethods> = {
    launchRequest: { accepts: [], run: () => this.#launchRequest() },
    openKnown: { accepts: [v.string()], run: (path) => this.#openKnown(path) },
    read: { accepts: [v.string(), ByteCount, ByteCount], run: (...range) => this.files.read(...range) },
    close: { accepts: [v.string()], run: (id) => void (this.#folders.delete(id) || this.files.close(id)) },
    fileStatuses: {
      accepts: [v.array(v.string())],
      run: (fileIds) => Promise.all(fileIds.map((fileId) => this.files.status(fileId))),
    },
    reopen: { accepts: [v.string()], run: (fileId) => this.#reopen(fileId) },
    newRecordings: { accepts: [v.string()], run: (folderId) => this.#newRecordings(folderId) },
    findBuild: {
      accepts: [v.string(), v.string()],
      run: (fileId, hash) => findBuild(hash, this.launch.builds, this.files.pathOf(fileId)),
    },
    samples: { accepts: [], run: () => listSamples(this.#options.packageRoot) },
    recentFiles: { accepts: [], run: () => this.#options.settings.recentFiles() },
    loadSetting: {
      accepts: [v.string()],
      run: (key) => this.#options.settings.load(pageKey(key), v.unknown()),
    },
    saveSetting: {
      accepts: [v.string(), v.unknown()],
      run: (key, value) => this.#options.settings.save(pageKey(key), value),
    },
    settingKeys: { accepts: [v.string()], run: (prefix) => this.#settingKeys(prefix) },
    watchSimulation: { accepts: [], run: () => this.#watchSimulation() },
    watchView: { accepts: [], run: () => this.#watchView() },
    nextBuild: { accepts: [v.string()], run: (watchId) => this.#watches.get(watchId)?.next() },
    readAsset: { accepts: [v.string(), v.string()], run: (path, name) => this.#readAsset(path, name) },
    stopWatching: { accepts: [v.string()], run: (watchId) => this.#stopWatching(watchId) },
  };

  open(path: string): OpenResult {
    const result = this.#openFile(path, basename(path));
    if ("file" in result) this.#remember(path);
    return result;
  }

  /** Opens files, and the match in each folder. */
  openAll(paths: string[]): OpenResult[] {
    return paths.flatMap((path) => (isFolder(path) ? this.#openFolder(path) : this.open(path)));
  }

  /** Closes the files and stops the watches of a page that has closed or reloaded. */
  release(): void {
    this.hasStarted = false;
    for (const watchId of this.#watches.keys()) this.#stopWatching(watchId);
    this.#chosen.clear();
    this.#folders.clear();
    this.files.closeAll();
  }

  /** Every way to open a file ends here. */
  #openFile(path: string, name: string): OpenResult {
    try {
      return { file: this.files.open(path, name) };
    } catch (error) {
      return { name, ...hostErrorOf(error) };
    }
  }

  /** The folder is remembered, and not its files, which would crowd out all other recent ones. */
  #openFolder(path: string): OpenResult[] {
    try {
      const match = matchIn(path);
      const folder = { id: randomUUID(), path };
      this.#folders.set(folder.id, { folder, watch: new FolderWatch(path, match) });
      if (match.paths.length === 0)
        return [
          { name: basename(path), error: `There is no .replay file in ${path}.`, folder, isEmpty: true },
        ];
      this.#remember(path);
      const notice = describeChoice(path, match);
      return this.#openMatch(path, match).map((result) => ({ ...result, notice, folder }));
    } catch (error) {
      return [{ name: basename(path), ...hostErrorOf(error) }];
    }
  }

  /** A subfolder stays in the runs' names, since it may be a peer's, unless a collector wrote it. */
  #openMatch(root: string, { folder, paths }: { folder: string; paths: string[] }): OpenResult[] {
    const base = isCollected(folder) ? folder : root;
    return paths.map((path) => this.#openFile(path, relative(base, path)));
  }

  #reopen(fileId: string): OpenResult {
    const { path, name } = this.files.entryOf(fileId);
    return this.#openFile(path, name);
  }

  async #newRecordings(folderId: string): Promise<Arrival | undefined> {
    const followed = this.#folders.get(folderId);
    const found = await followed?.watch.next();
    if (!found || !this.#folders.has(folderId)) return undefined;
    const opened = this.#openMatch(followed!.folder.path, found).map((result) => ({
      ...result,
      folder: followed!.folder,
    }));
    return { opened, joinsMatch: found.joinsMatch };
  }

  #remember(path: string): void {
    this.#options.settings.addRecentFile(path);
    this.#options.onOpened?.(path);
  }

  #launchRequest(): LaunchRequest {
    const { paths, tick, simulationPath, viewPath, problems = [] } = this.launch;
    this.hasStarted = true;
    this.#launchSimulationPath = simulationPath;
    this.#launchViewPath = viewPath;
    const opened = [...this.openAll(paths), ...problems];
    return {
      opened,
      tick,
      simulation: simulationPath && basename(simulationPath),
      view: viewPath && basename(viewPath),
    };
  }

  async #openKnown(path: string): Promise<OpenResult[]> {
    const samples = await listSamples(this.#options.packageRoot);
    const known = [...samples.flatMap((sample) => sample.paths), ...this.#options.settings.recentFiles()];
    if (known.includes(path)) return this.openAll([path]);
    const error = `${path} is no longer among the samples or the recent files. If it has moved, open it again.`;
    return [{ name: basename(path), error }];
  }

  #settingKeys(prefix: string): string[] {
    return this.#options.settings
      .keysStartingWith(pageKey(prefix))
      .map((key) => key.slice(pageKey("").length));
  }

  async #watchSimulation(): Promise<string | undefined> {
    const path = this.#launchSimulationPath ?? (await this.#options.chooseSimulation());
    this.#launchSimulationPath = undefined;
    if (path === undefined) return undefined;
    const watchId = randomUUID();
    const watch = new SimulationWatch(path);
    this.#watches.set(watchId, watch);
    this.#chosen.set(path, [...(this.#chosen.get(path) ?? []).filter(({ isStopped }) => !isStopped), watch]);
    return watchId;
  }

  async #watchView(): Promise<string | undefined> {
    const path = this.#launchViewPath ?? (await this.#options.chooseView());
    this.#launchViewPath = undefined;
    if (path === undefined) return undefined;
    const watchId = randomUUID();
    this.#watches.set(watchId, new SimulationWatch(path, bundleView));
    return watchId;
  }

  async #readAsset(simulationPath: string, name: string): Promise<Uint8Array | undefined> {
    const watches = this.#chosen.get(simulationPath);
    if (!watches) throw new RetickError("misuse", "That simulation file has not been chosen.");
    return (await Promise.all(watches.map((watch) => watch.readAsset(name)))).at(-1);
  }

  #stopWatching(watchId: string): void {
    this.#watches.get(watchId)?.stop();
    this.#watches.delete(watchId);
  }
}
