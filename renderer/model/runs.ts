// Any number of runs can be open. At most two are shown, and only those hold workers.
//
// Every change of the two lists goes through `#arrange`, one at a time. It asks about unsaved runs, starts the
// workers that are missing, and only then changes the state, so a change that fails or is declined leaves no trace.
import { plural } from "../format.ts";
import type { FollowedFolder, OpenResult } from "../host/host.ts";
import type { Failure } from "../protocol/failure.ts";
import type { RunInfo } from "../protocol/views.ts";
import type { ReplaySource, WorkerClient } from "./environment.ts";
import { Part } from "./part.ts";
import { describeFailure, withRemedy } from "./remedies.ts";
import { MAX_SHOWN_RUNS, RunWorkers } from "./run-workers.ts";
import type { Session } from "./session.ts";
import { naming } from "./toasts.ts";

export interface Run {
  id: string;
  name: string;
  source: ReplaySource;
  info: RunInfo;
  /** The host's id of the file that it was opened from. */
  fileId?: string;
  /** Where that file is, if the host knows. */
  path?: string;
  /** Names the hash and the folders, where the replay has no code and its build was not found. */
  missingBuild?: string;
  /** Set on a run that the app made. */
  bytes?: Uint8Array;
  /** Those bytes are in no file yet. */
  isUnsaved?: boolean;
}

export interface ShownRun extends Run {
  /** Hosts the player. */
  player: WorkerClient;
  /** Serves lanes, inputs and events, and runs no simulation code. */
  reader: WorkerClient;
  /** False where the replay has no code, or the user chose to go on without it. */
  usesCode: boolean;
  /** Why the player cannot go on. */
  problem?: Failure;
  /** Aborts when the run leaves the screen, or gets other code. */
  signal: AbortSignal;
}

export interface ShownChange {
  before: ShownRun[];
  /** The runs that were not on the screen before, or had other code. */
  added: ShownRun[];
  /** No run that was open before is still open. */
  isFresh: boolean;
  /** Where the playhead should go. */
  tick?: number;
}

export interface UnopenedFile {
  name: string;
  /** It names the file too. */
  error: string;
}

interface RunsState {
  all: Run[];
  /** A and B. */
  shown: ShownRun[];
  /** The files that were to be opened with these runs, and could not be. */
  unopened: UnopenedFile[];
  /** What is being opened. */
  opening?: string;
  /** The folder that the runs are from, or are waited for in. */
  folder?: FollowedFolder;
}

interface OpenOptions {
  /** Adds to the open runs. */
  beside?: boolean;
  /** The added runs are shown only where there is a place left. */
  keepsShown?: boolean;
  /** The id of the one open run to replace. */
  inPlaceOf?: string;
  tick?: number;
}

export interface Placement {
  original?: Run;
  /** An unsaved run that may go without a question. */
  supersededId?: string;
  /** The made run is opened, but not shown. */
  keepsShown?: boolean;
}

interface Arrangement {
  all: Run[];
  /** The runs to show first. Places that are left are filled from `all`. */
  show: Run[];
  /** An unsaved run that may go without a question. */
  supersededId?: string;
  tick?: number;
  /** What failed beside the runs that arrive. */
  unopened?: UnopenedFile[];
  folder?: FollowedFolder;
}

type Needs = "environment" | "toasts" | "dialogs";

const unopenedFile = (name: string, error: string): UnopenedFile => ({ name, error: naming(name, error) });
const isAmong = (runs: Run[], run: Run): boolean => runs.some(({ id }) => id === run.id);
const without = (runs: Run[], others: Run[]): Run[] => runs.filter((run) => !isAmong(others, run));

export class Runs extends Part<RunsState, Needs> {
  readonly #listeners: ((change: ShownChange) => void)[] = [];
  readonly #workers: RunWorkers;
  #lastArrangement: Promise<unknown> = Promise.resolve();

  constructor(session: Pick<Session, Needs>) {
    super(session, { all: [], shown: [], unopened: [] });
    this.#workers = new RunWorkers(session, (player, seconds) => this.#noteSilence(player, seconds));
  }

  get shown(): ShownRun[] {
    return this.state.shown;
  }

  /** Calls back when other runs are shown, or the same ones in another order. */
  onShownChange(listener: (change: ShownChange) => void): void {
    this.#listeners.push(listener);
  }

  /** Replaces the open runs, or with `beside` adds to them. If no file opens, they stay as they are. */
  async open(
    results: OpenResult[],
    { beside, keepsShown, inPlaceOf, tick }: OpenOptions = {},
  ): Promise<void> {
    if (results.length === 0) return;
    const { toasts } = this.session;
    if (!keepsShown) toasts.dismissErrorsWithoutSubject();
    const { folder } = results.find((result) => result.folder) ?? {};
    if (results.every(({ isEmpty }) => isEmpty) && this.state.all.length === 0) return this.set({ folder });
    const files = results.flatMap((result) => ("file" in result ? result.file : []));
    const unopened = results.flatMap((result) =>
      "error" in result ? unopenedFile(result.name, withRemedy(result.error, result.remedyCode)) : [],
    );
    const names = files.map(({ name }) => name);
    const opening = files.length > MAX_SHOWN_RUNS ? plural(files.length, "file") : names.join(" and ");
    this.set({ opening: opening || undefined });
    const runs = await this.#workers.readFiles(files, (name, error) =>
      unopened.push(unopenedFile(name, error)),
    );
    if (runs.length > 0)
      await this.#arrange(runs, (state) => {
        const { all, shown } = state;
        const replacing = (list: Run[]): Run[] => list.flatMap((run) => (run.id === inPlaceOf ? runs : run));
        if (all.some(({ id }) => id === inPlaceOf))
          return { all: replacing(all), show: replacing(shown), folder: state.folder };
        const show = beside && runs.length === 1 ? [...shown.slice(0, 1), ...runs] : runs;
        return {
          all: beside ? [...all, ...runs] : runs,
          show: keepsShown ? shown : show,
          tick,
          unopened,
          folder,
        };
      });
    else if (beside && this.state.all.length > 0)
      this.set({ unopened: [...this.state.unopened, ...unopened] });
    this.set({ opening: undefined });
    // One toast for all, since only a few can stand at a time.
    if (unopened.length > 0) toasts.showError(unopened.map(({ error }) => error).join("\n"));
    for (const notice of new Set(results.flatMap((result) => result.notice ?? []))) toasts.inform(notice);
    const lacking = this.shown.find((run) => run.missingBuild && !run.info.hasCode && isAmong(runs, run));
    if (lacking) toasts.inform(lacking.missingBuild!, lacking);
  }

  async choose(options?: { beside: boolean }): Promise<void> {
    return this.open(await this.session.environment.host.chooseReplays(), options);
  }

  async chooseFolder(): Promise<void> {
    return this.open(await this.session.environment.host.chooseFolder());
  }

  /** Opens samples or recent files. */
  openKnown(paths: string[]): Promise<void> {
    const { environment, toasts } = this.session;
    return toasts.reportErrors(async () =>
      this.open((await Promise.all(paths.map((path) => environment.host.openKnown(path)))).flat()),
    );
  }

  /** Reads a replay that the app made. It must then be given to `place` or `discard`. */
  readBytes(name: string, bytes: Uint8Array): Promise<Run> {
    return this.#workers.readBytes(name, bytes);
  }

  /**
   * Shows a run that the app made: beside its original, in place of the made run that is shown there, or else alone.
   * False where the user kept an unsaved run instead.
   */
  place(made: Run, { original, supersededId, keepsShown }: Placement): Promise<boolean> {
    return this.#arrange([made], ({ all, shown }) => {
      if (!original) return { all: [made], show: [made] };
      const isReplaced = (run: Run): boolean =>
        run.id !== original.id && (run.id === supersededId || (Boolean(run.bytes) && isAmong(shown, run)));
      const show = keepsShown ? shown : [original, made];
      return { all: [...all.filter((run) => !isReplaced(run)), made], show, supersededId };
    });
  }

  /** Frees a run that is not among the open ones. */
  discard(run: Run): void {
    this.#workers.discard(run);
  }

  /** Shows these open runs as A and B. */
  show(ids: string[]): Promise<boolean> {
    return this.#arrange([], ({ all }) => ({
      all,
      show: ids.flatMap((id) => all.filter((run) => run.id === id)),
    }));
  }

  /** Shows an open run as A (0) or B (1). One that is shown already changes places. */
  showAt(runIndex: number, id: string): Promise<boolean> {
    const ids = this.shown.map((run) => run.id);
    return this.show(
      ids.map((other, index) => (index === runIndex ? id : other === id ? ids[runIndex] : other)),
    );
  }

  swap(): Promise<boolean> {
    return this.#arrange([], ({ all, shown }) => ({ all, show: shown.toReversed() }));
  }

  close(id: string): Promise<boolean> {
    return this.#arrange([], ({ all, shown }) => ({ all: all.filter((run) => run.id !== id), show: shown }));
  }

  closeAll(): Promise<boolean> {
    return this.#arrange([], () => ({ all: [], show: [] }));
  }

  /** Writes a run that the app made to a file. False when the user cancels. */
  save({ id, name, bytes }: Run): Promise<boolean> {
    const { environment, dialogs, toasts } = this.session;
    return dialogs.during(async () => {
      const filters = [{ name: "Replay", extensions: ["replay"] }];
      const target = await environment.host.chooseSaveTarget({ suggestedName: name, filters });
      if (!target || !bytes) return false;
      await target.write(bytes);
      this.#update(id, { name: target.name, isUnsaved: false });
      toasts.inform(`Saved ${target.name}`);
      return true;
    });
  }

  restartPlayer(run: ShownRun, usesCode: boolean): void {
    run.player.end();
    const player = this.#workers.startPlayer(run.source, usesCode, run.signal);
    this.#update(run.id, { player, usesCode, problem: undefined });
  }

  setProblem(id: string, problem: Failure | undefined): void {
    this.#update(id, { problem });
  }

  /** Changes what is known about a run's file, for example when it has grown. */
  updateInfo(id: string, change: (info: RunInfo) => RunInfo): void {
    const update = <Entry extends Run>(run: Entry): Entry =>
      run.id === id ? { ...run, info: change(run.info) } : run;
    const isShown = this.shown.some((run) => run.id === id);
    this.set({ all: this.state.all.map(update), ...(isShown && { shown: this.shown.map(update) }) });
  }

  /** Restarts the shown runs that can get other code than they were started with. */
  reloadCode(): Promise<boolean> {
    return this.#arrange([], ({ all, shown }) => ({
      all,
      show: shown.flatMap((run) => all.filter((open) => open.id === run.id)),
    }));
  }

  #update(id: string, change: Partial<ShownRun>): void {
    const update = <Entry extends Run>(run: Entry): Entry => (run.id === id ? { ...run, ...change } : run);
    this.set({ all: this.state.all.map(update), shown: this.shown.map(update) });
  }

  /** From outside, one long step, `setup` or rewrite looks just like an endless loop, so the user decides. */
  #noteSilence(player: WorkerClient, seconds: number): void {
    const run = this.shown.find((shown) => shown.player === player);
    const message = `It has not responded for ${seconds} seconds, and is still running. It may be slow, or in an endless loop.`;
    if (run && seconds > 0) this.setProblem(run.id, { code: "silent", message });
    else if (run?.problem?.code === "silent") this.setProblem(run.id, undefined);
  }

  /** `plan` is asked when the earlier changes are over. False where the user kept an unsaved run instead. */
  #arrange(arriving: Run[], plan: (state: RunsState) => Arrangement): Promise<boolean> {
    const { dialogs } = this.session;
    // An open question belongs to a change that this one puts out of date.
    dialogs.withdrawQuestion();
    const earlier = this.#lastArrangement;
    const arranged = dialogs.during(async () => {
      await earlier;
      const arrangement = plan(this.state);
      for (const run of without(this.state.all, arrangement.all)) {
        if (!run.isUnsaved || run.id === arrangement.supersededId || (await dialogs.askToSave(run))) continue;
        for (const declined of arriving) this.discard(declined);
        return false;
      }
      this.#commit(arrangement, await this.#startShown(arrangement));
      return true;
    });
    this.#lastArrangement = arranged.catch(() => undefined);
    return arranged;
  }

  /** A run whose file can no longer be read is reported, and stays off the screen. */
  async #startShown({ all, show }: Arrangement): Promise<ShownRun[]> {
    const candidates = [...show.filter((run) => isAmong(all, run)), ...without(all, show)];
    const shown: ShownRun[] = [];
    for (const run of candidates) {
      if (shown.length === MAX_SHOWN_RUNS) break;
      try {
        shown.push(await this.#workers.ensureStarted(run, all));
      } catch (error) {
        this.session.toasts.showError(naming(run.name, describeFailure(error).message));
      }
    }
    return shown;
  }

  #commit(arrangement: Arrangement, started: ShownRun[]): void {
    const before = this.state;
    // While the question was open, a run may have been saved or its player restarted.
    const all = arrangement.all.map((run) => before.all.find(({ id }) => id === run.id) ?? run);
    const shown = started.map((run) => before.shown.find(({ signal }) => signal === run.signal) ?? run);
    const isSame = shown.length === before.shown.length && shown.every((run, at) => run === before.shown[at]);
    for (const run of without(before.all, all)) this.discard(run);
    for (const run of without(all, shown)) this.#workers.stop(run.id);
    if (all.length === 0) this.session.toasts.dismissErrorsWithoutSubject();
    const isFresh = !all.some((run) => isAmong(before.all, run));
    const unopened = [...(isFresh ? [] : before.unopened), ...(arrangement.unopened ?? [])];
    const folder = arrangement.folder ?? (isFresh ? undefined : before.folder);
    this.set({ all, shown: isSame ? before.shown : shown, unopened, folder });
    if (isSame) return;
    const added = shown.filter((run) => !before.shown.includes(run));
    for (const listener of this.#listeners)
      listener({ before: before.shown, added, isFresh, tick: arrangement.tick });
  }
}
