import type { LaneTicks, LogRow, MarkLane, Verification } from "../protocol/views.ts";
import type { JobStatus } from "./jobs.ts";
import { Part } from "./part.ts";
import type { ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

/** Leaves the cores to the first picture. */
const VERIFY_DELAY_MS = 400;

/** What the passes over a whole run have found so far. */
export interface RunScan {
  lanes?: LaneTicks;
  /** Absent where the run has no code. */
  verification?: JobStatus<Verification>;
  printed?: LogRow[];
}

type Needs = "runs" | "jobs" | "toasts";

function joined(earlier: LaneTicks | undefined, later: LaneTicks): LaneTicks {
  if (!earlier) return later;
  const lanes = Object.keys(earlier) as MarkLane[];
  return Object.fromEntries(lanes.map((lane) => [lane, earlier[lane].concat(later[lane])])) as LaneTicks;
}

/** By run id: the two passes over each shown run. One reads the timeline's marks, and the other re-simulates. */
export class Scans extends Part<Record<string, RunScan | undefined>, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    session.runs.onShownChange(({ added }) => {
      this.reset(Object.fromEntries(session.runs.shown.map(({ id }) => [id, this.state[id]])));
      for (const run of added) this.#start(run);
    });
  }

  /** Re-simulates the whole run, for its hashes, its invariants and what it prints. */
  async verify(run: ShownRun): Promise<void> {
    this.#update(run, () => ({ verification: { state: "running" }, printed: [] }));
    const verification = await this.session.jobs.run(
      { label: `Verifying ${run.name}`, runs: [run], queue: "verify" },
      "verify",
      { replay: run.source.ref },
      (lines) => this.#update(run, ({ printed = [] }) => ({ printed: printed.concat(lines) })),
    );
    this.#update(run, () => ({ verification }));
  }

  #start(run: ShownRun): void {
    const onPartial = (more: LaneTicks): void =>
      this.#update(run, ({ lanes }) => ({ lanes: joined(lanes, more) }));
    void this.session.toasts.reportErrors(() => run.reader.call("scanLanes", undefined, { onPartial }), run);
    if (!run.info.hasCode) return;
    this.#update(run, () => ({ verification: { state: "running" } }));
    setTimeout(() => void this.verify(run), VERIFY_DELAY_MS);
  }

  #update(run: ShownRun, change: (scan: RunScan) => RunScan): void {
    const scan = this.state[run.id] ?? {};
    if (!run.signal.aborted) this.set({ [run.id]: { ...scan, ...change(scan) } });
  }
}
