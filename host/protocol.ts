// What the page and its two back ends say to each other. The page imports this, so it has no Node imports.
import type { RemedyCode } from "retick";

export interface HostError {
  error: string;
  /** The page turns this into advice that names its own controls. */
  remedyCode?: RemedyCode;
}

/** A file that the user opened. The page can read only these, and only by their id. */
export interface OpenedFile {
  id: string;
  name: string;
  /** Absent where the host cannot know it, as for a file dropped on a browser. */
  path?: string;
  size: number;
}

export interface SampleEntry {
  title: string;
  description: string;
  /** One replay, or a pair to compare. */
  paths: string[];
  /** A data URL. */
  thumbnail?: string;
}

export interface SaveRequest {
  suggestedName: string;
  filters: { name: string; extensions: string[] }[];
}

/** A simulation file on disk, bundled by the host, which never runs it. */
export type BuiltSimulation = { path: string; name: string } & (
  { code: string; sourceMap: string; hash: string } | HostError
);

/** The build of a replay that holds only its hash, or a sentence on where it was looked for. */
export type FoundBuild =
  { bundle: { hash: string; code: string; sourceMap?: string } } | { bundle?: undefined; fault: string };

export type OpenResult = ({ file: OpenedFile } | ({ name: string } & HostError)) & {
  /** Says why this file was chosen, where a folder holds others that were not. */
  notice?: string;
  /** The folder that was opened, which `newRecordings` follows. */
  folder?: FollowedFolder;
  /** That folder has no replay yet. */
  isEmpty?: boolean;
};

export interface FollowedFolder {
  id: string;
  path: string;
}

/** Recordings that have appeared in a folder since it was opened. */
export interface Arrival {
  opened: OpenResult[];
  /** They belong to the match that was given last. Otherwise they begin a newer one. */
  joinsMatch: boolean;
}

/** The status of an open file that may still be written to. */
export interface FileStatus {
  size: number;
  modifiedMs: number;
  /** Its path has another recording now, which `reopen` gives. */
  isReplaced: boolean;
  /** Why it cannot be read further. */
  error?: string;
}

export interface MenuCommand {
  id: string;
  label: string;
  menu: "File" | "View" | "Playback" | "Debug" | "Help";
  /** In Electron's accelerator syntax. Shown only: the page handles the keys. */
  shortcut?: string;
  enabled: boolean;
}

export interface LaunchRequest {
  opened: OpenResult[];
  tick?: number;
  /** The name of the `--sim` file. The first `watchSimulation` then takes it without asking. */
  simulation?: string;
  /** The same for the `--view` file and `watchView`. */
  view?: string;
}

/** The methods that both the desktop app and the browser mode answer. */
export interface SharedMethods {
  launchRequest(): LaunchRequest;
  openKnown(path: string): OpenResult[];
  read(fileId: string, byteOffset: number, byteLength: number): Uint8Array;
  /** Also stops following the folder with that id. */
  close(fileId: string): void;
  /** Makes what has been appended readable. Null for a file that the host does not hold. */
  fileStatuses(fileIds: string[]): (FileStatus | null)[];
  /** Opens what is at an open file's path by now. */
  reopen(fileId: string): OpenResult;
  newRecordings(folderId: string): Arrival | undefined;
  findBuild(fileId: string, hash: string): FoundBuild;
  samples(): SampleEntry[];
  recentFiles(): string[];
  loadSetting(key: string): unknown;
  saveSetting(key: string, value: unknown): void;
  settingKeys(prefix: string): string[];
  /** Returns the id of a new watch, or undefined when the user cancels. */
  watchSimulation(): string | undefined;
  watchView(): string | undefined;
  /** Waits for a build that the page has not had. Undefined once the watch has stopped. */
  nextBuild(watchId: string): BuiltSimulation | undefined;
  /** An asset of a simulation file that the user has chosen. Undefined where there is no such file. */
  readAsset(simulationPath: string, name: string): Uint8Array | undefined;
  stopWatching(watchId: string): void;
}

export interface UnsavedRun {
  name: string;
  bytes: Uint8Array;
}

export interface DesktopMethods extends SharedMethods {
  chooseReplays(): OpenResult[];
  chooseFolder(): OpenResult[];
  chooseSaveTarget(request: SaveRequest): { id: string; name: string } | undefined;
  write(targetId: string, bytes: Uint8Array): void;
  copyText(text: string): void;
  setMenu(commands: MenuCommand[]): void;
  openDevTools(): boolean;
  keepUnsaved(runs: UnsavedRun[]): void;
}

export interface DesktopEvents {
  openRequest: OpenResult[];
  menuCommand: string;
  /** The limit that was passed, in bytes. */
  outOfMemory: number;
}

export type Reply = { value?: unknown } | HostError;

/** All that the preload script gives the page. */
export interface Bridge {
  call(method: keyof DesktopMethods, args: unknown[]): Promise<Reply>;
  /** Undefined for a file that is not on disk. The page cannot name a path itself. */
  openDropped(file: File): Promise<Reply | undefined>;
  listen<Name extends keyof DesktopEvents>(
    name: Name,
    listener: (value: DesktopEvents[Name]) => void,
  ): () => void;
}

/** The body of a request in the browser mode. The method is one of `SharedMethods`, or "leave" when the tab closes. */
export interface BrowserRequest {
  /** Tells tabs apart, so that closing one closes only its files. */
  pageId: string;
  method: string;
  args: unknown;
}
