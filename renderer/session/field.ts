import { host } from "../host/index.ts";
import { clamp } from "../numbers.ts";
import { ancestorsOf } from "../protocol/paths.ts";
import { useFindings } from "../stores/findings.ts";
import { setWatch, useGameNotes } from "../stores/notes.ts";
import { playhead, seek } from "../stores/playback.ts";
import type { Run } from "../stores/runs.ts";
import { activeRun, select, setExpanded, useSelection } from "../stores/selection.ts";
import { showTab, toast } from "../stores/workspace.ts";
import { replaceable, reportErrors, runJob } from "./jobs.ts";

const blaming = replaceable();

/** The playhead, or the run's end where it lies beyond. */
export const tickIn = ({ info }: Run): number => clamp(playhead(), info.firstTick, info.lastTick);

/** Selects a field and opens the tree down to it, at `tick` where one is given. */
export function reveal(path: string, runIndex?: number, tick?: number): Promise<void> {
  return reportErrors(() => {
    if (tick !== undefined) seek(tick);
    setExpanded(ancestorsOf(path), true);
    select(path, runIndex);
  });
}

export async function whoWrote(path: string): Promise<void> {
  const signal = blaming();
  const run = activeRun();
  useFindings.setState({ lastWrite: { path, outcome: { state: "running" } } });
  showTab("write");
  const job = { label: `Tracing writes to ${path}`, runs: [run], signal };
  const outcome = await runJob(job, "blame", { replay: run.source.ref, path, tick: tickIn(run) });
  if (!signal.aborted && !run.lifetime.signal.aborted) useFindings.setState({ lastWrite: { path, outcome } });
}

export function watchField(path: string, plotted: boolean): void {
  const isPlotted = useGameNotes
    .getState()
    .watches.some((watch) => watch.expression === path && watch.plotted);
  setWatch({ expression: path, plotted: plotted || isPlotted });
  showTab("watches");
}

export async function copyPath(path: string): Promise<void> {
  await host.copyText(path);
  toast(`Copied \`${path}\``);
}

export async function copyValue(path: string): Promise<void> {
  const { json, tick, status } = await activeRun().player.call("valueJson", { path });
  await host.copyText(String(json));
  toast(`Copied the value of \`${path}\` at tick ${tick} (${status})`);
}

export function showTable(path: string): void {
  useSelection.setState({ tablePath: path, tableSort: undefined });
  showTab("table");
}

export function ignoreField(path: string): void {
  useGameNotes.setState(({ diffSettings }) => ({
    diffSettings: { ...diffSettings, ignore: [...new Set([...diffSettings.ignore, path])] },
  }));
}
