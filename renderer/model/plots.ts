import { countBelow } from "../numbers.ts";
import type { PlotBatch } from "../protocol/growth.ts";
import type { Samples } from "../protocol/views.ts";
import type { JobStatus } from "./jobs.ts";
import { Part } from "./part.ts";
import type { Run, ShownRun } from "./runs.ts";
import type { Session } from "./session.ts";

export interface PlotData {
  samples: Samples;
  /** When done, it has the sentences that explain the gaps. */
  status: JobStatus<string[]>;
}

type Needs = "notes" | "jobs";

export const plotKey = (run: Run, expression: string): string => `${run.id} ${expression}`;

function dropAfter(samples: Samples, tick: number): void {
  const { ticks, values, doubt } = samples;
  ticks.length = values.length = countBelow(ticks.length, (at) => ticks[at], tick + 1);
  if (doubt && doubt.tick > tick) samples.doubt = undefined;
}

/** By `plotKey`: the values of each plotted watch over a whole run. */
export class Plots extends Part<Record<string, PlotData | undefined>, Needs> {
  constructor(session: Pick<Session, Needs>) {
    super(session, {});
  }

  /** Streams the values, unless they are there. They are kept while the run is shown and the watch is plotted. */
  async start(run: ShownRun, expression: string): Promise<void> {
    const { notes, jobs } = this.session;
    const key = plotKey(run, expression);
    if (this.state[key] || run.signal.aborted) return;
    const unwanted = new AbortController();
    const { signal } = unwanted;
    const unsubscribe = notes.subscribe(() => notes.isPlotted(expression) || unwanted.abort());
    run.signal.addEventListener("abort", () => unwanted.abort(), { signal });
    signal.addEventListener("abort", () => {
      unsubscribe();
      const { [key]: _dropped, ...others } = this.state;
      this.reset(others);
    });

    // Appended to in place: copying an hour of samples for each batch would be quadratic.
    const samples: Samples = { ticks: [], values: [] };
    const publish = (status: PlotData["status"]): void => {
      if (!signal.aborted) this.set({ [key]: { samples, status } });
    };
    let status: PlotData["status"] = { state: "running" };
    const append = (more: PlotBatch): void => {
      if ("keptTick" in more) return dropAfter(samples, more.keptTick);
      for (const tick of more.ticks) samples.ticks.push(tick);
      for (const value of more.values) samples.values.push(value);
      samples.doubt ??= more.doubt;
      samples.isSparse ||= more.isSparse;
      publish(status);
    };
    publish(status);
    const job = { label: `Plotting ${expression}`, runs: [run], signal };
    const onStatus = (latest: PlotData["status"]): void => publish((status = latest));
    await jobs.follow(job, "plot", { replay: run.source.ref, expression }, { onPartial: append, onStatus });
  }
}
