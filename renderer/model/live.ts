// A file without an end marker may still be written to, so the host is asked for its size a few times a second. When it
// has grown, a reader reads the new chunks, the run gets its new length, and the other parts are told.
//
// A file cannot say whether its writer is alive. All that is known is when it was last written, so a run counts as live
// for a few seconds after that, and from then on the game is "paused or has ended".
import type { FileStatus } from "../host/host.ts";
import type { WorkerClient } from "./environment.ts";
import { onChange, Part } from "./part.ts";
import { describeFailure } from "./remedies.ts";
import type { Run } from "./runs.ts";
import type { Session } from "./session.ts";

const POLL_MS = { live: 100, quiet: 400 };
/** A recorder writes at least once a second. */
const LIVE_MS = 3000;

export interface Writing {
  /**
   * - "live": it was written to just now.
   * - "quiet": it was not, but may be again.
   * - "ended": it has its end marker, is damaged, or cannot be followed.
   */
  status: "live" | "quiet" | "ended";
  /** When it was last written, once it is quiet. */
  writtenMs?: number;
  /** Whether it has grown while it was open. Until then it may as well be a fresh copy of a file that was cut off. */
  hasGrown: boolean;
  /** Its path has another recording now. */
  isReplaced?: boolean;
  /** It cannot be read further, because of `error` or since only the page holds it. */
  isOutOfReach?: boolean;
  error?: string;
}

export interface RunGrowth {
  /** As it was before. */
  run: Run;
  /** The ticks after this one are new, or other than they were before a rollback. */
  keptTick: number;
}

type Needs = "environment" | "runs";

const OUT_OF_REACH = { status: "ended", isOutOfReach: true } as const;

const isUnfinished = ({ info, fileId }: Run): boolean =>
  fileId !== undefined && !info.complete && !info.corrupt;

/** By run id: whether each open file that had no end marker is still being written. */
export class Live extends Part<Record<string, Writing | undefined>, Needs> {
  readonly #listeners: ((growth: RunGrowth) => void)[] = [];
  /** The ids of the runs whose new chunks are being read. */
  readonly #growing = new Set<string>();
  /** By run id: the size at the last look, and since when the file has had it. */
  readonly #seen = new Map<string, { size: number; writtenMs: number }>();
  /** Reads the runs that are not shown, and so have no reader of their own. */
  #spare: WorkerClient | undefined;
  #isPolling = false;

  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    const { runs } = session;
    onChange(
      [runs],
      () => runs.state.all.map(({ id }) => id),
      () => {
        this.#endSpareReader();
        for (const id of this.#seen.keys()) if (!this.#find(id)) this.#seen.delete(id);
        this.reset(Object.fromEntries(Object.entries(this.state).filter(([id]) => this.#find(id))));
        void this.#poll();
      },
    );
  }

  onGrowth(listener: (growth: RunGrowth) => void): void {
    this.#listeners.push(listener);
  }

  isLive({ id }: Run): boolean {
    return this.state[id]?.status === "live";
  }

  /** Whether a game is seen to write it. */
  isRunning(run: Run): boolean {
    return this.isLive(run) && this.state[run.id]!.hasGrown;
  }

  /** Whether more ticks can still come. */
  mayGrow({ id }: Run): boolean {
    const run = this.#find(id);
    return run !== undefined && isUnfinished(run) && !this.state[id]?.isOutOfReach;
  }

  /** Whether a game is known to write the file: it does so now, or has done since the file was opened. */
  isExpectedToGrow(run: Run): boolean {
    return this.mayGrow(run) && (this.isLive(run) || this.state[run.id]?.hasGrown === true);
  }

  #find(id: string): Run | undefined {
    const { all, shown } = this.session.runs.state;
    return shown.find((run) => run.id === id) ?? all.find((run) => run.id === id);
  }

  /** A file that has ended is still looked at, since the game's next start may replace it. */
  #watched(): Run[] {
    return this.session.runs.state.all.filter((run) => {
      const writing = this.state[run.id];
      if (!writing || this.mayGrow(run)) return isUnfinished(run);
      return !writing.isReplaced && (!writing.isOutOfReach || writing.error !== undefined);
    });
  }

  async #poll(): Promise<void> {
    if (this.#isPolling) return;
    this.#isPolling = true;
    for (let watched; (watched = this.#watched()).length > 0;) {
      try {
        const statuses = await this.session.environment.host.fileStatuses(watched.map((run) => run.fileId!));
        watched.forEach(({ id }, at) => this.#takeIn(id, statuses[at]));
      } catch (thrown) {
        const error = describeFailure(thrown).message;
        for (const run of watched) if (this.mayGrow(run)) this.#note(run.id, { ...OUT_OF_REACH, error });
        break;
      }
      const waitMs = watched.some((run) => this.isLive(run)) ? POLL_MS.live : POLL_MS.quiet;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
    }
    this.#isPolling = false;
  }

  #takeIn(id: string, file: FileStatus | null): void {
    const run = this.#find(id);
    if (!run) return;
    if (!file) return this.#note(id, OUT_OF_REACH);
    const { size, isReplaced, error } = file;
    if (!this.mayGrow(run)) return this.#note(id, { status: "ended", isReplaced });
    if (error) return this.#note(id, { ...OUT_OF_REACH, isReplaced, error });
    const seen = this.#seen.get(id);
    const hasGrown = size > (seen?.size ?? run.info.byteSize);
    // The file's own time may be that of another machine's clock, so it counts only at the first look.
    const writtenMs = hasGrown ? Date.now() : (seen?.writtenMs ?? Math.min(file.modifiedMs, Date.now()));
    this.#seen.set(id, { size, writtenMs });
    const isLive = Date.now() - writtenMs < LIVE_MS;
    this.#note(id, {
      ...(isLive ? { status: "live", writtenMs: undefined } : { status: "quiet", writtenMs }),
      ...(hasGrown && { hasGrown }),
      isReplaced,
    });
    if (size > run.info.byteSize && !this.#growing.has(id)) void this.#grow(run, size);
  }

  #note(id: string, change: Partial<Writing>): void {
    const before = this.state[id];
    const writing: Writing = { status: "quiet", hasGrown: false, ...before, ...change };
    if (JSON.stringify(writing) !== JSON.stringify(before) && this.#find(id)) this.set({ [id]: writing });
  }

  async #grow(run: Run, size: number): Promise<void> {
    const { runs } = this.session;
    const { id, info } = run;
    this.#growing.add(id);
    try {
      // Each call to a worker carries this size, which lets the worker read the appended bytes.
      for (const { source } of [...runs.state.all, ...runs.shown].filter((open) => open.id === id))
        source.ref = { ...source.ref, size };
      const reader = runs.shown.find((shown) => shown.id === id)?.reader ?? this.#spareReader();
      const args = { replay: run.source.ref, earlierSize: info.byteSize };
      const { extent, rewindTick, holdsCode } = await reader.call("describeGrowth", args);
      if (!this.#find(id)) return;
      runs.updateInfo(id, (known) => (known.byteSize <= extent.byteSize ? { ...known, ...extent } : known));
      // Any change of the state wakes the jobs that keep up with the run.
      const writing = this.state[id]!;
      this.set({ [id]: { ...writing, ...(!this.mayGrow(run) && { status: "ended" }) } });
      for (const listener of this.#listeners)
        listener({ run, keptTick: Math.min(info.lastTick, rewindTick) });
      if (holdsCode && runs.state.all.some((open) => open.id === id && !open.info.hasCode)) {
        runs.updateInfo(id, (known) => ({ ...known, hasCode: true }));
        await runs.reloadCode();
      }
    } catch (thrown) {
      const { code, message } = describeFailure(thrown);
      // A reader ends when its run comes on the screen or leaves it. The next look then tries again.
      if (code !== "cancelled") this.#note(id, { ...OUT_OF_REACH, error: message });
    } finally {
      this.#growing.delete(id);
    }
  }

  #spareReader(): WorkerClient {
    const { environment, runs } = this.session;
    const sources = runs.state.all.filter(isUnfinished).map(({ source }) => source);
    return (this.#spare ??= environment.startWorker(sources, { hasWatchdog: false }));
  }

  #endSpareReader(): void {
    this.#spare?.end();
    this.#spare = undefined;
  }
}
