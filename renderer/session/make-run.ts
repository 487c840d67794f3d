import { messageOf } from "retick";
import { create } from "zustand";
import { stemOf } from "../format.ts";
import { host, type BuiltSimulation } from "../host/index.ts";
import type { TickRange } from "../protocol/views.ts";
import type { Outcome } from "../stores/jobs.ts";
import { openRuns, type Run } from "../stores/runs.ts";
import { dismissToast, openDialog, toast } from "../stores/workspace.ts";
import type { RecordSettings } from "../protocol/views.ts";
import { replaceable, runJob } from "./jobs.ts";
import { closeRun, loadBytes, setRuns } from "./open.ts";

type SoundBuild = Exclude<BuiltSimulation, { error: string }>;

interface SimulationFilesState {
  /** The file that the first run is replayed on at each save. */
  watched?: { name: string; failed: boolean };
  /** The file that the record dialog is about. */
  toRecord?: SoundBuild;
}

export const useSimulationFiles = create<SimulationFilesState>(() => ({}));

const watching = replaceable();
const rerunning = replaceable();
let failureToastId: number | undefined;
/** The run of the watched file's last save, which the next save replaces unasked. */
let lastRerunId: string | undefined;

const showNotice = (text: string): void => void toast(String(text));

interface Placement {
  name: string;
  signal: AbortSignal;
  /** The run that it opens beside. */
  original?: Run;
  supersededId?: string;
}

/** Opens the run that a job made. It counts as cancelled where the user keeps an unsaved run instead. */
async function openMade(
  outcome: Outcome<Uint8Array>,
  { name, signal, original, supersededId }: Placement,
): Promise<Outcome<Run>> {
  if (outcome.state !== "done") return outcome;
  try {
    const made = await loadBytes(`${name}.replay`, outcome.value);
    const runs = original && !original.lifetime.signal.aborted ? [original, made] : [made];
    if (signal.aborted) closeRun(made);
    else if (await setRuns(runs, { supersededId })) return { state: "done", value: made };
    return { state: "cancelled" };
  } catch (error) {
    return { state: "failed", message: messageOf(error) };
  }
}

export async function branch(
  run: Run,
  range: TickRange,
  inputJson: string,
  signal: AbortSignal,
): Promise<Outcome<unknown>> {
  const outcome = await runJob(
    { label: "Branching", runs: [run], signal },
    "branch",
    {
      replay: run.source.ref,
      range,
      inputJson,
    },
    showNotice,
  );
  // A branch of a branch still belongs beside the recording that it all started from.
  const original = run.bytes ? openRuns()[0] : run;
  const name = `${stemOf(original.name)}-branch-${range.firstTick}`;
  const opened = await openMade(outcome, { name, signal, original });
  if (opened.state === "done") stopWatching();
  return opened;
}

export function stopWatching(): void {
  watching();
  rerunning();
  lastRerunId = undefined;
  useSimulationFiles.setState({ watched: undefined });
}

async function rerun(run: Run, built: BuiltSimulation): Promise<void> {
  const signal = rerunning();
  if (failureToastId !== undefined) dismissToast(failureToastId);
  useSimulationFiles.setState({ watched: { name: built.name, failed: false } });
  const outcome: Outcome<Uint8Array> =
    "error" in built
      ? { state: "failed", message: built.error }
      : await runJob(
          { label: `Running on ${built.name}`, runs: [run], signal },
          "rerun",
          {
            replay: run.source.ref,
            built,
          },
          showNotice,
        );
  const name = `${stemOf(run.name)}-on-${stemOf(built.name)}`;
  const opened = await openMade(outcome, { name, signal, original: run, supersededId: lastRerunId });
  if (signal.aborted) return;
  if (opened.state === "done") lastRerunId = opened.value.id;
  // The user kept the run that this one would replace, and is not to be asked again at each save.
  if (outcome.state === "done" && opened.state === "cancelled") stopWatching();
  if (opened.state === "failed") {
    failureToastId = toast(opened.message, "error");
    useSimulationFiles.setState({ watched: { name: built.name, failed: true } });
  }
}

/** Replays the first run's inputs on a file from disk, now and at each save, into a second run. */
export async function runOnFile(): Promise<void> {
  const run = openRuns().at(0);
  if (!run) return;
  stopWatching();
  const signal = watching();
  const unwatch = await host.watchSimulation((built) => void (!signal.aborted && rerun(run, built)));
  if (!unwatch) return;
  if (signal.aborted) return unwatch();
  signal.addEventListener("abort", unwatch);
  run.lifetime.signal.addEventListener("abort", stopWatching, { signal });
}

export async function chooseSimulationToRecord(): Promise<void> {
  let deliver: (built: BuiltSimulation) => void = () => undefined;
  const firstBuild = new Promise<BuiltSimulation>((resolve) => (deliver = resolve));
  const unwatch = await host.watchSimulation(deliver);
  if (!unwatch) return;
  const built = await firstBuild;
  unwatch();
  if ("error" in built) throw new Error(built.error);
  useSimulationFiles.setState({ toRecord: built });
  openDialog("record");
}

export async function recordRun(
  built: SoundBuild,
  settings: RecordSettings,
  signal: AbortSignal,
): Promise<Outcome<unknown>> {
  const outcome = await runJob({ label: "Recording", runs: [], signal }, "record", { built, settings });
  return openMade(outcome, { name: stemOf(built.name), signal });
}
