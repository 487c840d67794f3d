import type { Differences } from "#internal";
import type { Finding, TickRange } from "../protocol/views.ts";
import { valueOf, type JobStatus } from "./jobs.ts";
import { refOf } from "./loans.ts";
import { latestOnly, onChange, Part } from "./part.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

const COUNT_POINTS = 200;
const ZOOM_SETTLE_MS = 400;

interface ComparisonState {
  /** Absent unless two runs are shown. */
  differences?: JobStatus<Differences>;
  /** Where the runs differ beyond the diff settings, as far as the comparison has come. */
  ranges: TickRange[];
  /** Whether they are known to differ at all. */
  diverges: boolean;
  /** The count of differing fields at sampled ticks. */
  counts: ReadonlyMap<number, number>;
  /** Why the two runs diverge, or why one does not reproduce. */
  explanation?: JobStatus<Finding>;
}

type Needs = "runs" | "live" | "playback" | "scans" | "notes" | "preferences" | "jobs" | "match";

/** Where the shown runs diverge over their whole length, and why. */
export class Comparison extends Part<ComparisonState, Needs> {
  readonly #comparing = latestOnly();
  readonly #explaining = latestOnly();
  readonly #counting = latestOnly();
  #seeksFirstDifference = false;

  constructor(session: Pick<Session, Needs>) {
    super(session, { ranges: [], diverges: false, counts: new Map() });
    const { runs, live, playback, scans, notes, preferences, match } = session;
    runs.onShownChange(({ added }) => {
      if (runs.shown.length > 1 || added.some((run) => run.info.failure)) preferences.showTab("cause");
      // A branch or a run on new code is made to see where it diverges.
      this.#seeksFirstDifference = runs.shown[1]?.bytes !== undefined;
      this.set({ diverges: false });
      void this.compare();
    });
    onChange(
      [notes],
      () => [JSON.stringify(notes.state.diffSettings)],
      () => void this.compare(),
    );
    onChange(
      [this, scans, notes, match],
      () => [notes.state.ownPackages?.join(), ...this.#runsToExplain().map((run) => run.signal)],
      () => void this.explain(),
    );
    onChange(
      [this, playback, live],
      () => Object.values(this.#rangeToCount() ?? {}),
      () => this.#countSoon(),
    );
    live.onGrowth(({ run: { id, info } }) => {
      if (!info.failure && runs.shown.some((run) => run.id === id && run.info.failure))
        preferences.showTab("cause");
    });
  }

  get firstDifference(): number | undefined {
    return this.state.ranges.at(0)?.firstTick;
  }

  /** The start of the next range of differing ticks. Within the last range, the next tick. */
  get nextDifference(): number | undefined {
    const { tick } = this.session.playback;
    const lastTick = valueOf(this.state.differences)?.ranges.at(-1)?.lastTick ?? tick;
    return (
      this.state.ranges.find((range) => range.firstTick > tick)?.firstTick ??
      (tick < lastTick ? tick + 1 : undefined)
    );
  }

  get previousDifference(): number | undefined {
    const [{ ranges, differences }, { tick }] = [this.state, this.session.playback];
    const hasPassedPlayhead =
      differences?.state === "done" || ranges.some((range) => range.lastTick >= tick - 1);
    return hasPassedPlayhead ? ranges.findLast((range) => range.firstTick < tick)?.firstTick : undefined;
  }

  async compare(): Promise<void> {
    const { notes, jobs } = this.session;
    const signal = this.#comparing();
    const runs = this.session.runs.shown;
    this.set({
      differences: runs.length > 1 ? { state: "running" } : undefined,
      ranges: [],
      counts: new Map(),
    });
    if (runs.length < 2) return;
    const onStatus = (differences: JobStatus<Differences>): void => {
      if (signal.aborted) return;
      if (differences.state !== "done") return this.set({ differences });
      const { ranges, verdict } = differences.value;
      this.#found({ differences, ranges, diverges: verdict === "different" || verdict === "unconfirmed" });
    };
    await jobs.follow(
      { label: "Comparing the runs", runs, signal },
      "compare",
      { runs: runs.map(refOf), settings: notes.state.diffSettings },
      { onPartial: (ranges) => signal.aborted || this.#found({ ranges, diverges: true }), onStatus },
    );
  }

  async explain(): Promise<void> {
    const { preferences, jobs } = this.session;
    const signal = this.#explaining();
    const runs = this.#runsToExplain();
    this.set({ explanation: runs.length > 0 ? { state: "running" } : undefined });
    if (runs.length === 0) return;
    if (runs.length === 1) preferences.showTab("cause");
    const [a, b] = runs.map((run) => run.source.ref);
    const explanation = await jobs.run({ label: "Looking for the cause", runs, signal }, "explain", { a, b });
    if (!signal.aborted) this.set({ explanation });
  }

  #found(change: Partial<ComparisonState>): void {
    this.set(change);
    if (!this.#seeksFirstDifference || this.firstDifference === undefined) return;
    this.#seeksFirstDifference = false;
    this.session.playback.seek(this.firstDifference);
  }

  /** Two runs that diverge, or else a run that does not reproduce. */
  #runsToExplain(): ShownRun[] {
    const { runs, scans, match } = this.session;
    // The match explains its own splits.
    if (match.shownSplit) return [];
    if (this.state.diverges && runs.shown.length > 1) return runs.shown;
    if (this.state.differences?.state === "running") return [];
    const hasMismatch = (run: ShownRun): boolean =>
      valueOf(scans.state[run.id]?.verification)?.mismatchTick !== undefined;
    return runs.shown.filter(hasMismatch).slice(0, 1);
  }

  /** The differing ticks in view. While a running game adds to them, a count would be out of date before it is done. */
  #rangeToCount(): TickRange | undefined {
    const { runs, live, playback } = this.session;
    const ranges = valueOf(this.state.differences)?.ranges ?? [];
    if (runs.shown.length < 2 || ranges.length === 0) return undefined;
    const { visible, range } = playback.state;
    const showsEnd = visible.lastTick >= range.lastTick || playback.state.staysAtNewest;
    if (showsEnd && runs.shown.some((run) => live.isRunning(run))) return undefined;
    const firstTick = Math.max(ranges[0].firstTick, Math.ceil(visible.firstTick));
    const lastTick = Math.min(ranges[ranges.length - 1].lastTick, Math.floor(visible.lastTick));
    return firstTick > lastTick ? undefined : { firstTick, lastTick };
  }

  /** Samples the count of differing fields over the ticks in view, so that zooming in brings detail. */
  #countSoon(): void {
    const { notes, jobs } = this.session;
    const signal = this.#counting();
    const runs = this.session.runs.shown;
    const range = this.#rangeToCount();
    if (!range) return;
    const [a, b] = runs.map((run) => run.source.ref);
    const count = (): unknown =>
      jobs.run(
        { label: "Counting differences", runs, signal, queue: "count" },
        "countDifferences",
        {
          a,
          b,
          range,
          pointCount: COUNT_POINTS,
          settings: notes.state.diffSettings,
        },
        (more) => this.set({ counts: new Map([...this.state.counts, ...more]) }),
      );
    setTimeout(count, ZOOM_SETTLE_MS);
  }
}
