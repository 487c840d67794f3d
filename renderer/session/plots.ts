import { create } from "zustand";
import type { Samples } from "../protocol/views.ts";
import type { Outcome } from "../stores/jobs.ts";
import { useGameNotes } from "../stores/notes.ts";
import type { Run } from "../stores/runs.ts";
import { runJob } from "./jobs.ts";

interface PlotData {
  samples: Samples;
  outcome: Outcome<unknown>;
}

export const usePlots = create<Record<string, PlotData | undefined>>(() => ({}));

export const plotKey = (run: Run, expression: string): string => `${run.id} ${expression}`;

/** Streams an expression's values over the whole run. They are kept while the run is open and the plot wanted. */
export async function startPlot(run: Run, expression: string): Promise<void> {
  const key = plotKey(run, expression);
  if (usePlots.getState()[key]) return;
  const unwanted = new AbortController();
  const unsubscribe = useGameNotes.subscribe(({ watches }) => {
    if (!watches.some((watch) => watch.expression === expression && watch.plotted)) unwanted.abort();
  });
  run.lifetime.signal.addEventListener("abort", () => unwanted.abort(), unwanted);
  unwanted.signal.addEventListener("abort", () => {
    unsubscribe();
    usePlots.setState(({ [key]: _dropped, ...others }) => others, true);
  });

  // Appended to in place: copying an hour of samples for each batch would be quadratic.
  const samples: Samples = { ticks: [], values: [] };
  const publish = (outcome: Outcome<unknown>): void =>
    void (!unwanted.signal.aborted && usePlots.setState({ [key]: { samples, outcome } }));
  publish({ state: "running" });
  const job = { label: `Plotting ${expression}`, runs: [run], signal: unwanted.signal };
  publish(
    await runJob(job, "plot", { replay: run.source.ref, expression }, (more) => {
      more.ticks.forEach(
        (tick, index) => (samples.ticks.push(tick), samples.values.push(more.values[index])),
      );
      samples.doubt ??= more.doubt;
      publish({ state: "running" });
    }),
  );
}
