import type { SampleEntry } from "../host/host.ts";
import { Camera } from "./camera.ts";
import { Checkpoints } from "./checkpoints.ts";
import { followGame, startClock } from "./clock.ts";
import { Comparison } from "./comparison.ts";
import { Dialogs } from "./dialogs.ts";
import { Diff } from "./diff.ts";
import type { Environment } from "./environment.ts";
import { Jobs } from "./jobs.ts";
import { LineHits } from "./line-hits.ts";
import { Live } from "./live.ts";
import { LogLines } from "./log-lines.ts";
import { Logs } from "./logs.ts";
import { Match } from "./match.ts";
import { NewerRuns } from "./newer-runs.ts";
import { Bookmarks, GameNotes } from "./notes.ts";
import { Pictures } from "./pictures.ts";
import { Playback } from "./playback.ts";
import { Plots } from "./plots.ts";
import { Preferences } from "./preferences.ts";
import { Queries } from "./queries.ts";
import { RunMaker } from "./run-maker.ts";
import { Runs } from "./runs.ts";
import { Scans } from "./scans.ts";
import { Search } from "./search.ts";
import { Selection } from "./selection.ts";
import { Source } from "./source.ts";
import { Table } from "./table.ts";
import { Thumbnails } from "./thumbnails.ts";
import { Toasts } from "./toasts.ts";
import { Views } from "./views.ts";
import { Why } from "./why.ts";

/**
 * All that one window knows, as parts by concern. Panels read a part's `state` and call its methods:
 *
 * ```ts
 * const session = new Session(environment);
 * await session.runs.open(files);
 * session.playback.seek(120); // session.views follows
 * ```
 *
 * A part uses only those that are made before it, and they hear of a change of runs in that order.
 */
export class Session {
  readonly environment: Environment;
  readonly toasts: Toasts;
  readonly dialogs: Dialogs;
  readonly preferences: Preferences;
  readonly runs: Runs;
  readonly live: Live;
  readonly playback: Playback;
  readonly newerRuns: NewerRuns;
  readonly selection: Selection;
  readonly table: Table;
  readonly logs: Logs;
  readonly notes: GameNotes;
  readonly bookmarks: Bookmarks;
  readonly jobs: Jobs;
  readonly scans: Scans;
  readonly pictures: Pictures;
  readonly views: Views;
  readonly checkpoints: Checkpoints;
  readonly camera: Camera;
  readonly thumbnails: Thumbnails;
  readonly diff: Diff;
  readonly match: Match;
  readonly comparison: Comparison;
  readonly plots: Plots;
  readonly queries: Queries;
  readonly search: Search;
  readonly source: Source;
  readonly lineHits: LineHits;
  readonly logLines: LogLines;
  readonly why: Why;
  readonly maker: RunMaker;

  constructor(environment: Environment) {
    this.environment = environment;
    this.toasts = new Toasts();
    this.dialogs = new Dialogs();
    this.preferences = new Preferences(this);
    this.runs = new Runs(this);
    this.live = new Live(this);
    this.playback = new Playback(this);
    this.newerRuns = new NewerRuns(this);
    this.selection = new Selection(this);
    this.table = new Table(this);
    this.logs = new Logs(this);
    this.notes = new GameNotes(this);
    this.bookmarks = new Bookmarks(this);
    this.jobs = new Jobs(this);
    this.scans = new Scans(this);
    this.pictures = new Pictures(this);
    this.views = new Views(this);
    this.checkpoints = new Checkpoints(this);
    this.camera = new Camera(this);
    this.thumbnails = new Thumbnails(this);
    this.diff = new Diff(this);
    this.match = new Match(this);
    this.comparison = new Comparison(this);
    this.plots = new Plots(this);
    this.queries = new Queries(this);
    this.search = new Search(this);
    this.source = new Source(this);
    this.lineHits = new LineHits(this);
    this.logLines = new LogLines(this);
    this.why = new Why(this);
    this.maker = new RunMaker(this);
    startClock(this);
    followGame(this);
  }

  /** Opens what the command line named, and from then on the files that the system sends. */
  start(): Promise<void> {
    const { host } = this.environment;
    host.onOpenRequest((opened) => void this.runs.open(opened));
    return this.toasts.reportErrors(async () => {
      const { opened, tick, simulation, view } = await host.launchRequest();
      if (view) await this.pictures.chooseView();
      await this.runs.open(opened, { tick });
      if (simulation) await this.maker.runOnFile();
    });
  }

  /** Loads the notes that another window has saved. */
  async reloadNotes(): Promise<void> {
    await Promise.all([this.notes.reload(), this.bookmarks.reload()]);
  }

  listSamples(): Promise<SampleEntry[]> {
    return this.environment.host.samples();
  }

  listRecentFiles(): Promise<string[]> {
    return this.environment.host.recentFiles();
  }
}
