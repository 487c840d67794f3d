// Notes live in the app's settings, never in a replay. They are those of run A.
import type { LogLine } from "../protocol/source.ts";
import type { DiffSettings } from "../protocol/views.ts";
import { onChange } from "./part.ts";
import type { Session } from "./session.ts";
import {
  bookmarksKey,
  gameKey,
  readBookmarks,
  readGameNotes,
  type Bookmark,
  type StoredBookmarks,
  type StoredGameNotes,
  type StoredLogLine,
  type Watch,
} from "./settings.ts";
import { StoredPart } from "./stored-part.ts";

export const logKey = ({ file, line, lineText, expression, condition }: LogLine): string =>
  JSON.stringify([file, line, lineText, expression, condition]);

/** Watches, log lines and diff settings. They are kept by simulation, so they come back with every replay of the game. */
export class GameNotes extends StoredPart<StoredGameNotes, "preferences"> {
  constructor(session: Pick<Session, "environment" | "toasts" | "runs" | "preferences">) {
    super(session, readGameNotes);
    const { runs } = session;
    runs.onShownChange(() => void this.useKey(runs.shown[0] && gameKey(runs.shown[0].info)));
  }

  isPlotted(expression: string): boolean {
    return this.state.watches.some((watch) => watch.expression === expression && watch.plotted);
  }

  setWatch(watch: Watch): void {
    const { watches } = this.state;
    const index = watches.findIndex(({ expression }) => expression === watch.expression);
    this.save({ watches: index < 0 ? [...watches, watch] : watches.with(index, watch) });
  }

  /** Shows a field among the watches. A plot that it has stays. */
  watchField(path: string, plotted: boolean): void {
    this.setWatch({ expression: path, plotted: plotted || this.isPlotted(path) });
    this.session.preferences.showTab("watches");
  }

  removeWatch(expression: string): void {
    this.save({ watches: this.state.watches.filter((watch) => watch.expression !== expression) });
  }

  setLogLine(log: StoredLogLine): void {
    const { logLines = [] } = this.state;
    const index = logLines.findIndex((other) => logKey(other) === logKey(log));
    this.save({ logLines: index < 0 ? [...logLines, log] : logLines.with(index, log) });
  }

  removeLogLine(log: LogLine): void {
    this.save({ logLines: this.state.logLines?.filter((other) => logKey(other) !== logKey(log)) });
  }

  setDiffSettings(diffSettings: DiffSettings): void {
    this.save({ diffSettings });
  }

  /** Says whether analyses are to name the lines in an npm package as the game's own. */
  setOwnPackage(name: string, isOwn: boolean): void {
    const others = (this.state.ownPackages ?? []).filter((own) => own !== name);
    this.save({ ownPackages: isOwn ? [...others, name] : others });
  }

  ignoreField(path: string): void {
    const { tolerance, ignore } = this.state.diffSettings;
    this.setDiffSettings({ tolerance, ignore: [...new Set([...ignore, path])] });
  }
}

/** They are kept by recording. */
export class Bookmarks extends StoredPart<StoredBookmarks, "runs" | "live" | "playback"> {
  constructor(session: Pick<Session, "environment" | "toasts" | "runs" | "live" | "playback">) {
    super(session, readBookmarks);
    const { runs, live } = session;
    runs.onShownChange(() => void this.useKey(runs.shown[0] && bookmarksKey(runs.shown[0].info.identity)));
    // A recording's identity changes as it grows, so its bookmarks are saved again when it stops growing.
    const hasSettled = (run = runs.shown.at(0)): boolean =>
      run !== undefined && live.state[run.id]?.hasGrown === true && !live.isLive(run);
    let hasHadAny = false;
    onChange(
      [this, live],
      () => [hasSettled() && this.state],
      () => {
        hasHadAny ||= this.state.bookmarks.length > 0;
        if (!hasSettled() || !hasHadAny) return;
        const [run] = runs.shown;
        void session.toasts.reportErrors(async () => {
          const identity = await run.reader.call("identity", undefined);
          if (run.id === runs.shown.at(0)?.id) await this.copyTo(bookmarksKey(identity));
        }, run);
      },
    );
  }

  /** Replaces the one that the tick has. */
  put(bookmark: Bookmark): void {
    this.save({ bookmarks: [...this.#allBut(bookmark.tick), bookmark].sort((a, b) => a.tick - b.tick) });
  }

  remove(tick: number): void {
    this.save({ bookmarks: this.#allBut(tick) });
  }

  goToNext(backward: boolean): void {
    const { playback } = this.session;
    const ticks = this.state.bookmarks.map(({ tick }) => tick);
    const next = backward
      ? ticks.findLast((tick) => tick < playback.tick)
      : ticks.find((tick) => tick > playback.tick);
    playback.seek(next ?? playback.tick);
  }

  /**
   * The first release kept bookmarks under the file's size too, so each copy with other code attached had its own.
   * Those of all sizes are joined.
   */
  protected override async loadEarlier(): Promise<StoredBookmarks> {
    const { host } = this.session.environment;
    const { beforeSize, afterSize } = this.session.runs.shown[0].info.firstReleaseIdentity;
    const start = bookmarksKey(beforeSize);
    const notesByTick = new Map<number, Set<string>>();
    for (const key of await host.settingKeys(start)) {
      if (key !== `${start}${parseInt(key.slice(start.length))}${afterSize}`) continue;
      for (const { tick, note } of readBookmarks(await host.loadSetting(key)).bookmarks) {
        notesByTick.set(tick, (notesByTick.get(tick) ?? new Set<string>()).add(note));
      }
    }
    const bookmarks = [...notesByTick].map(([tick, notes]) => ({
      tick,
      note: [...notes].filter(Boolean).join("; "),
    }));
    return { bookmarks: bookmarks.sort((a, b) => a.tick - b.tick) };
  }

  #allBut(tick: number): Bookmark[] {
    return this.state.bookmarks.filter((bookmark) => bookmark.tick !== tick);
  }
}
