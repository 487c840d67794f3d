import type { LaneTicks, MarkLane, Verification } from "../protocol/views.ts";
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
  /** How many console messages the run's reader has been given. */
  printedCount?: number;
  /** What is wrong with a file whose bytes have changed since it was written. */
  damage?: string;
}

type Needs = "runs" | "jobs" | "toasts";

function joined(earlier: LaneTicks | undefined, later: LaneTicks): LaneTicks {
  if (!earlier) return later;
  const lanes = Object.keys(earlier) as MarkLane[];
  return Object.fromEntries(lanes.map((lane) => [lane, earlier[lane].concat(later[lane])])) as LaneTicks;
}

/** By run id: the passes over each shown run, which read its marks, check its chunks and re-simulate it. */
export class Scans extends Part<Record<string, RunScan | undefined>, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    session.runs.onShownChange(({ added }) => {
      const kept = session.runs.shown.filter((run) => !added.includes(run));
      this.reset(Object.fromEntries(kept.map(({ id }) => [id, this.state[id]])));
      for (const run of added) this.#start(run);
    });
  }

  /** Re-simulates the whole run, for its hashes, its invariants and what it prints. */
  async verify(run: ShownRun): Promise<void> {
    this.#update(run, () => ({ verification: { state: "running" }, printedCount: 0 }));
    // A reader that has ended shows that in the panel.
    const ignore = (): void => undefined;
    run.reader.call("clearConsole", undefined).catch(ignore);
    const verification = await this.session.jobs.run(
      { label: `Verifying ${run.name}`, runs: [run], queue: "verify" },
      "verify",
      { replay: run.source.ref },
      (messages) => {
        run.reader.call("addToConsole", { messages }).catch(ignore);
        this.#update(run, ({ printedCount = 0 }) => ({ printedCount: printedCount + messages.length }));
      },
    );
    this.#update(run, () => ({ verification }));
  }

  #start(run: ShownRun): void {
    const onPartial = (more: LaneTicks): void =>
      this.#update(run, ({ lanes }) => ({ lanes: joined(lanes, more) }));
    const { toasts } = this.session;
    void toasts
      .reportErrors(() => run.reader.call("scanLanes", undefined, { onPartial }), run)
      .then(() => toasts.reportErrors(() => this.#findDamage(run), run));
    if (!run.info.hasCode) return;
    this.#update(run, () => ({ verification: { state: "running" } }));
    setTimeout(() => void this.verify(run), VERIFY_DELAY_MS);
  }

  async #findDamage(run: ShownRun): Promise<void> {
    // Opening has checked every chunk of an incomplete file, and a run that the app made has never been on disk.
    if (!run.info.complete || run.bytes) return;
    const damage = await run.reader.call("findDamage", { replay: run.source.ref });
    if (damage) this.#update(run, () => ({ damage }));
  }

  #update(run: ShownRun, change: (scan: RunScan) => RunScan): void {
    const scan = this.state[run.id] ?? {};
    if (!run.signal.aborted) this.set({ [run.id]: { ...scan, ...change(scan) } });
  }
}
