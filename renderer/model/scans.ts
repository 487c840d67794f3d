import { countBelow } from "../numbers.ts";
import type { LaneBatch, PrintedBatch } from "../protocol/growth.ts";
import type { LaneTicks, MarkLane, Verification } from "../protocol/views.ts";
import { coalesce } from "./coalesce.ts";
import type { JobStatus } from "./jobs.ts";
import { latestOnly, Part } from "./part.ts";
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
  /** Changes with the lanes, also where a rollback leaves as many marks as before. */
  batchCount?: number;
}

type Needs = "runs" | "live" | "jobs" | "toasts";

function joined(
  earlier: LaneTicks | undefined,
  { lanes: later, replacesFrom = Infinity }: LaneBatch,
): LaneTicks {
  if (!earlier) return later;
  const join = ([lane, ticks]: [string, number[]]): [string, number[]] => [
    lane,
    ticks
      .slice(
        0,
        countBelow(ticks.length, (at) => ticks[at], replacesFrom),
      )
      .concat(later[lane as MarkLane]),
  ];
  return Object.fromEntries(Object.entries(earlier).map(join)) as LaneTicks;
}

/** By run id: the passes over each shown run, which read its marks, check its chunks and re-simulate it. */
export class Scans extends Part<Record<string, RunScan | undefined>, Needs> {
  /** By the signal of the run. */
  readonly #work = new WeakMap<AbortSignal, { scanOn(): void; verifying(): AbortSignal }>();

  constructor(session: Pick<Session, Needs>) {
    super(session, {});
    session.runs.onShownChange(({ added }) => {
      const kept = session.runs.shown.filter((run) => !added.includes(run));
      this.reset(Object.fromEntries(kept.map(({ id }) => [id, this.state[id]])));
      for (const run of added) this.#start(run);
    });
    session.live.onGrowth(({ run: { id } }) => {
      for (const run of session.runs.shown) if (run.id === id) this.#work.get(run.signal)?.scanOn();
    });
  }

  /** Re-simulates the whole run, for its hashes, its invariants and what it prints. */
  async verify(run: ShownRun): Promise<void> {
    const signal = this.#work.get(run.signal)!.verifying();
    this.#update(run, () => ({ verification: { state: "running" }, printedCount: 0 }));
    // A reader that has ended shows that in the panel.
    const ignore = (): void => undefined;
    const onPartial = (messages: PrintedBatch): void => {
      if (messages === "start") run.reader.call("clearConsole", undefined).catch(ignore);
      else run.reader.call("addToConsole", { messages }).catch(ignore);
      this.#update(run, ({ printedCount = 0 }) => ({
        printedCount: messages === "start" ? 0 : printedCount + messages.length,
      }));
    };
    await this.session.jobs.follow(
      { label: `Verifying ${run.name}`, runs: [run], queue: "verify", signal },
      "verify",
      { replay: run.source.ref },
      {
        onPartial,
        onStatus: (verification) => signal.aborted || this.#update(run, () => ({ verification })),
      },
    );
  }

  #start(run: ShownRun): void {
    const onPartial = (batch: LaneBatch): void =>
      this.#update(run, ({ lanes, batchCount = 0 }) => ({
        lanes: joined(lanes, batch),
        batchCount: batchCount + 1,
      }));
    const { toasts } = this.session;
    const scan = (): Promise<void> =>
      toasts.reportErrors(() => run.reader.call("scanLanes", undefined, { onPartial }), run);
    const first = scan();
    void first.then(() => toasts.reportErrors(() => this.#findDamage(run), run));
    this.#work.set(run.signal, { scanOn: coalesce(() => first.then(scan)), verifying: latestOnly() });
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
