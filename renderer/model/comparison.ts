import type { Divergence, Finding, TickRange } from "../protocol/views.ts";
import { valueOf, type JobStatus } from "./jobs.ts";
import { latestOnly, onChange, Part } from "./part.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

const COUNT_POINTS = 200;
const ZOOM_SETTLE_MS = 400;

interface ComparisonState {
  /** Absent unless two runs are shown. */
  divergence?: JobStatus<Divergence>;
  /** The count of differing fields at sampled ticks. */
  counts: ReadonlyMap<number, number>;
  /** Why the two runs diverge, or why one does not reproduce. */
  explanation?: JobStatus<Finding>;
}

type Needs = "runs" | "playback" | "scans" | "notes" | "preferences" | "jobs";

/** Where the shown runs diverge over their whole length, and why. */
export class Comparison extends Part<ComparisonState, Needs> {
  readonly #comparing = latestOnly();
  readonly #explaining = latestOnly();
  readonly #counting = latestOnly();

  constructor(session: Pick<Session, Needs>) {
    super(session, { counts: new Map() });
    const { runs, playback, scans, notes, preferences } = session;
    runs.onShownChange(({ added }) => {
      if (added.some((run) => run.info.failure)) preferences.showTab("cause");
      void this.compare();
    });
    onChange(
      [this, scans],
      () => this.#runsToExplain().map((run) => run.id),
      () => void this.explain(),
    );
    onChange(
      [this, notes],
      () => [this.state.divergence, notes.state.diffSettings],
      () => {
        this.set({ counts: new Map() });
        this.#countSoon();
      },
    );
    onChange(
      [playback],
      () => [playback.state.visible],
      () => this.#countSoon(),
    );
  }

  get divergentRanges(): TickRange[] {
    return valueOf(this.state.divergence)?.ranges ?? [];
  }

  get firstDifference(): number | undefined {
    return this.divergentRanges.at(0)?.firstTick;
  }

  /** The start of the next range of differing ticks. Within the last range, the next tick. */
  get nextDifference(): number | undefined {
    const [ranges, { tick }] = [this.divergentRanges, this.session.playback];
    const ahead = ranges.find((range) => range.firstTick > tick);
    return ahead?.firstTick ?? (tick < (ranges.at(-1)?.lastTick ?? tick) ? tick + 1 : undefined);
  }

  get previousDifference(): number | undefined {
    return this.divergentRanges.findLast((range) => range.firstTick < this.session.playback.tick)?.firstTick;
  }

  async compare(): Promise<void> {
    const { playback, preferences, jobs } = this.session;
    const signal = this.#comparing();
    const runs = this.session.runs.shown;
    this.set({ divergence: runs.length > 1 ? { state: "running" } : undefined });
    if (runs.length < 2) return;
    preferences.showTab("cause");
    const [a, b] = runs.map((run) => run.source.ref);
    const divergence = await jobs.run({ label: "Comparing hashes", runs, signal }, "compare", { a, b });
    if (signal.aborted) return;
    this.set({ divergence });
    // A branch or a run on new code is made to see where it diverges.
    if (runs[1].bytes && this.firstDifference !== undefined) playback.seek(this.firstDifference);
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

  /** Two runs that diverge, or else a run that does not reproduce. */
  #runsToExplain(): ShownRun[] {
    const { runs, scans } = this.session;
    if (this.state.divergence?.state === "running") return [];
    if (this.divergentRanges.length > 0 && runs.shown.length > 1) return runs.shown;
    const hasMismatch = (run: ShownRun): boolean =>
      valueOf(scans.state[run.id]?.verification)?.mismatchTick !== undefined;
    return runs.shown.filter(hasMismatch).slice(0, 1);
  }

  /** Samples the count of differing fields over the ticks in view, so that zooming in brings detail. */
  #countSoon(): void {
    const { playback, notes, jobs } = this.session;
    const signal = this.#counting();
    const runs = this.session.runs.shown;
    const ranges = this.divergentRanges;
    if (runs.length < 2 || ranges.length === 0) return;
    const { visible } = playback.state;
    const firstTick = Math.max(ranges[0].firstTick, Math.ceil(visible.firstTick));
    const lastTick = Math.min(ranges[ranges.length - 1].lastTick, Math.floor(visible.lastTick));
    if (firstTick > lastTick) return;
    const [a, b] = runs.map((run) => run.source.ref);
    const count = (): unknown =>
      jobs.run(
        { label: "Counting differences", runs, signal, queue: "count" },
        "countDifferences",
        {
          a,
          b,
          range: { firstTick, lastTick },
          pointCount: COUNT_POINTS,
          settings: notes.state.diffSettings,
        },
        (more) => this.set({ counts: new Map([...this.state.counts, ...more]) }),
      );
    setTimeout(count, ZOOM_SETTLE_MS);
  }
}
