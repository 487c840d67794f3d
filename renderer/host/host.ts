import type {
  Arrival,
  FileStatus,
  BuiltSimulation,
  FoundBuild,
  LaunchRequest,
  MenuCommand,
  OpenResult,
  SampleEntry,
  SaveRequest,
  UnsavedRun,
} from "../../host/protocol.ts";

export type { BuiltSimulation, LaunchRequest, MenuCommand, OpenResult, SampleEntry, SaveRequest };
export type { Arrival, FileStatus, FollowedFolder, OpenedFile } from "../../host/protocol.ts";

export interface SaveTarget {
  /** The chosen name; its extension picks the format. */
  name: string;
  write(bytes: Uint8Array): Promise<void>;
}

export type Unsubscribe = () => void;

export type SuccessfulBuild = Exclude<BuiltSimulation, { error: string }>;

/** All that the UI needs from outside the page. The desktop app and the browser mode each provide it. */
export interface Host {
  readonly kind: "desktop" | "browser";
  /** What was named on the command line. */
  launchRequest(): Promise<LaunchRequest>;
  /** Files that the system asks the running app to open. */
  onOpenRequest(listener: (opened: OpenResult[]) => void): Unsubscribe;
  chooseReplays(): Promise<OpenResult[]>;
  chooseFolder(): Promise<OpenResult[]>;
  /** Files and folders. It must be called within the drop event, after which the browser hides them. */
  openDropped(dropped: DataTransfer): Promise<OpenResult[]>;
  /** Opens a path that `samples` or `recentFiles` gave; any other is refused. */
  openKnown(path: string): Promise<OpenResult[]>;
  read(fileId: string, byteOffset: number, byteLength: number): Promise<Uint8Array>;
  /** Also stops following the folder with that id. */
  close(fileId: string): void;
  /** Makes what has been appended readable. Null for a file that cannot be followed, as one dropped on a browser. */
  fileStatuses(fileIds: string[]): Promise<(FileStatus | null)[]>;
  /** Opens what is at an open file's path by now. */
  reopen(fileId: string): Promise<OpenResult>;
  newRecordings(folderId: string): Promise<Arrival | undefined>;
  /** Looks for the external build that an open replay names. */
  findBuild(fileId: string, hash: string): Promise<FoundBuild>;
  samples(): Promise<SampleEntry[]>;
  recentFiles(): Promise<string[]>;
  /** Undefined when the user cancels. */
  chooseSaveTarget(request: SaveRequest): Promise<SaveTarget | undefined>;
  /** Asks for a simulation file and reports a build now and at each save. Undefined when the user cancels. */
  watchSimulation(listener: (built: BuiltSimulation) => void): Promise<Unsubscribe | undefined>;
  /** The same for a file that exports `draw` or `render`. */
  watchView(listener: (built: BuiltSimulation) => void): Promise<Unsubscribe | undefined>;
  /** An asset of a simulation file that the user has chosen. Undefined where there is no such file. */
  readAsset(simulationPath: string, name: string): Promise<Uint8Array | undefined>;
  /** JSON values that outlive the window: layout, watches, bookmarks. */
  loadSetting(key: string): Promise<unknown>;
  saveSetting(key: string, value: unknown): Promise<void>;
  /** The keys of the saved settings that start with this. */
  settingKeys(prefix: string): Promise<string[]>;
  copyText(text: string): Promise<void>;
  setMenu(commands: MenuCommand[]): void;
  onMenuCommand(listener: (id: string) => void): Unsubscribe;
  /** Repeats while the page holds more than the limit: its busy workers must end. A browser cannot tell. */
  onOutOfMemory(listener: (limitBytes: number) => void): Unsubscribe;
  /** Resolves once they are open, which is before they attach to the workers. False where the page cannot open them. */
  openDevTools(): Promise<boolean>;
  /** All the runs that are only in the page's memory. The desktop app saves them if the page crashes. */
  keepUnsaved(runs: UnsavedRun[]): void;
}
