import { messageOf } from "retick";
import { host, type OpenedFile, type OpenResult } from "../host/index.ts";
import { WorkerLink, type ReplaySource } from "../link/worker-link.ts";
import { resetCamera } from "../stores/camera.ts";
import { useFindings } from "../stores/findings.ts";
import { forgetMarks } from "../stores/marks.ts";
import { contains, seek, setRange, usePlayback } from "../stores/playback.ts";
import { openRuns, updateRun, useRuns, type Run } from "../stores/runs.ts";
import { useSelection } from "../stores/selection.ts";
import { showTab, toast } from "../stores/workspace.ts";
import { reportErrors } from "./jobs.ts";
import { scanLanes, surveySoon } from "./survey.ts";
import { mayClose } from "./unsaved.ts";

let nextRunId = 0;

function startPlayer(source: ReplaySource, useCode: boolean): WorkerLink {
  const player = new WorkerLink([source], { watched: true });
  // A failure to start is told by the first view, where the scene can offer a way on.
  player.call("startPlayer", { replay: source.ref, useCode }).catch(() => undefined);
  return player;
}

export function restartPlayer(run: Run, usesCode: boolean): void {
  run.player.end();
  updateRun(run.id, { player: startPlayer(run.source, usesCode), usesCode, problem: undefined });
}

async function loadRun(
  name: string,
  size: number,
  read: ReplaySource["read"],
  isMadeHere = false,
): Promise<Run> {
  const id = `run-${nextRunId++}`;
  const source = { ref: { sourceId: id, size, isMadeHere }, read };
  const reader = new WorkerLink([source], { watched: false });
  const player = startPlayer(source, true);
  try {
    const info = await reader.call("describe", { replay: source.ref });
    return {
      id,
      name,
      source,
      info,
      player,
      reader,
      usesCode: info.hasCode,
      lifetime: new AbortController(),
    };
  } catch (error) {
    reader.end();
    player.end();
    throw error;
  }
}

export async function loadBytes(name: string, bytes: Uint8Array): Promise<Run> {
  const run = await loadRun(
    name,
    bytes.length,
    async (offset, length) => bytes.slice(offset, offset + length),
    true,
  );
  return { ...run, bytes, isUnsaved: true };
}

async function loadFile(file: OpenedFile): Promise<Run[]> {
  try {
    const run = await loadRun(file.name, file.size, (offset, length) => host.read(file.id, offset, length));
    run.lifetime.signal.addEventListener("abort", () => host.close(file.id));
    return [run];
  } catch (error) {
    host.close(file.id);
    toast(`${file.name}: ${messageOf(error)}`, "error");
    return [];
  }
}

export function closeRun(run: Run): void {
  run.lifetime.abort();
  run.player.end();
  run.reader.end();
  forgetMarks(run.id);
}

const isAmong = (runs: Run[], run: Run): boolean => runs.some(({ id }) => id === run.id);

interface ChangeOptions {
  tick?: number;
  /** The id of an unsaved run that may go without a question. */
  supersededId?: string;
}

/** Every way to open, close or reorder runs ends here. False where the user kept an unsaved run instead. */
export async function setRuns(wanted: Run[], { tick, supersededId }: ChangeOptions = {}): Promise<boolean> {
  const leaving = openRuns().filter((run) => !isAmong(wanted, run) && run.id !== supersededId);
  const arriving = wanted.filter((run) => !isAmong(openRuns(), run));
  const isAgreed = await mayClose(leaving);
  if (isAgreed) showRuns(wanted, tick);
  else arriving.forEach(closeRun);
  return isAgreed;
}

function showRuns(wanted: Run[], tick: number | undefined): void {
  const before = openRuns();
  const isOpen = (run: Run): boolean => isAmong(before, run);
  const runs = wanted.map((run) => before.find(({ id }) => id === run.id) ?? run);
  const startsAfresh = !runs.some(isOpen);
  before.filter((run) => !runs.includes(run)).forEach(closeRun);
  if (startsAfresh) {
    useSelection.setState(useSelection.getInitialState(), true);
    usePlayback.setState(usePlayback.getInitialState(), true);
    resetCamera();
  }
  useSelection.setState({ runIndex: 0 });
  useFindings.setState({ lastWrite: undefined });
  if (runs.length > 0) {
    const firstTick = Math.min(...runs.map((run) => run.info.firstTick));
    const lastTick = Math.max(...runs.map((run) => run.info.lastTick));
    setRange({ firstTick, lastTick }, runs[0].info.tickRate);
    if (tick !== undefined) seek(tick);
  }
  useRuns.setState({ runs });
  for (const run of runs.filter((candidate) => !isOpen(candidate))) {
    if (run.info.failure) showTab("cause");
    void scanLanes(run);
    surveySoon(run);
  }
}

/** With `beside`, a single file becomes the second run. What fails to open leaves the open runs alone. */
export async function openFiles(
  results: OpenResult[],
  { beside, tick }: { beside?: boolean; tick?: number } = {},
): Promise<void> {
  const files = results.flatMap((result) => ("file" in result ? result.file : []));
  for (const result of results) if ("error" in result) toast(result.error, "error");
  for (const extra of files.splice(2)) {
    host.close(extra.id);
    toast(`Two runs can be open at a time, so ${extra.name} was left out.`);
  }
  if (files.length === 0) return;
  useRuns.setState({ opening: files.map((file) => file.name).join(" and ") });
  const loaded = (await Promise.all(files.map(loadFile))).flat();
  const kept = openRuns().slice(0, beside && files.length === 1 ? 1 : 0);
  const isShown = loaded.length > 0 && (await setRuns([...kept, ...loaded], { tick }));
  useRuns.setState({ opening: undefined });
  const { range } = usePlayback.getState();
  if (isShown && tick !== undefined && !contains(range, tick)) {
    toast(`There is no tick ${tick}: the ticks go from ${range.firstTick} to ${range.lastTick}.`, "error");
  }
}

export function openPaths(paths: string[]): Promise<void> {
  return reportErrors(async () => openFiles(await Promise.all(paths.map((path) => host.openKnown(path)))));
}
