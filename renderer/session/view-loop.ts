import { coalesce } from "../link/coalesce.ts";
import { type WorkerLink } from "../link/worker-link.ts";
import { failureOf } from "../protocol/failure.ts";
import { boundsOf, union } from "../geometry.ts";
import { unpackDrawing } from "../protocol/packed-drawing.ts";
import type { ViewRequest } from "../protocol/views.ts";
import { useCamera } from "../stores/camera.ts";
import { useComparison } from "../stores/comparison.ts";
import { useGameNotes } from "../stores/notes.ts";
import { playhead, usePlayback } from "../stores/playback.ts";
import { openRuns, updateRun, useRuns, type Run } from "../stores/runs.ts";
import { activeRun, setExpanded, useSelection } from "../stores/selection.ts";
import { FIRST_WINDOW, useViews, useWindows, type ShownView } from "../stores/views.ts";
import { usePreferences } from "../stores/workspace.ts";
import { reportErrors } from "./jobs.ts";
import { watchKeys } from "./watch-keys.ts";

const SLOW_SEEK_MS = 300;

let pending: { tick: number; stop: AbortController } | undefined;
/** The players whose frames are on the screen. A restarted one has yet to send its own. */
const answered = new WeakSet<WorkerLink>();

export const isSeeking = (): boolean => pending !== undefined;

function requestFor(run: Run, tick: number): ViewRequest {
  const { expanded, path, tablePath, tableSort } = useSelection.getState();
  const { trees, table } = useWindows.getState();
  const shown = useViews.getState().views[run.id];
  const withSnapshot = openRuns().length > 1 || useComparison.getState().pinned !== undefined;
  const showsWatches = usePreferences.getState().tab === "watches";
  return {
    tick,
    withSnapshot,
    skipFrame:
      answered.has(run.player) &&
      shown?.askedTick === tick &&
      (!withSnapshot || shown.frame.snapshot !== undefined),
    tree: { expanded, selectedPath: path, window: trees[run.id] ?? FIRST_WINDOW },
    table: table && run === activeRun() ? { ...table, path: tablePath, sort: tableSort } : undefined,
    watches: showsWatches ? useGameNotes.getState().watches.map((watch) => watch.expression) : [],
  };
}

/** Undefined where the seek was replaced. A run that fails keeps its last view, which carries its own tick. */
async function fetchView(
  run: Run,
  tick: number,
  signal: AbortSignal,
): Promise<[string, ShownView | undefined] | undefined> {
  const shown = useViews.getState().views[run.id];
  const onProgress = (fraction: number): void =>
    void (useViews.getState().slowSeek && useViews.setState({ slowSeek: { tick, fraction } }));
  try {
    const view = await run.player.call("view", requestFor(run, tick), { signal, onProgress });
    const frame = view.frame ? { ...view.frame, picture: unpackDrawing(view.frame.picture) } : shown?.frame;
    answered.add(run.player);
    if (run.problem) updateRun(run.id, { problem: undefined });
    return [run.id, frame && { ...view, frame, askedTick: tick }];
  } catch (error) {
    const problem = failureOf(error);
    if (problem.code === "cancelled") return undefined;
    if (problem.message !== run.problem?.message) updateRun(run.id, { problem });
    return [run.id, shown];
  }
}

/** Sets what the camera shows at first: the simulation's own view, or else all that has been drawn so far. */
export function frameScenes(): void {
  const pictures = openRuns().flatMap((run) => useViews.getState().views[run.id]?.frame.picture ?? []);
  const { home: before, center } = useCamera.getState();
  if (before && center) return;
  const drawn = (): typeof before =>
    pictures.flatMap(({ shapes }) => boundsOf(shapes) ?? []).reduce(union, before);
  const home = pictures.find((picture) => picture.view)?.view ?? drawn();
  if (JSON.stringify(home) !== JSON.stringify(before)) useCamera.setState({ home });
}

async function refresh(): Promise<void> {
  const runs = openRuns();
  const { tick, stop } = (pending = { tick: playhead(), stop: new AbortController() });
  const slow = setTimeout(() => useViews.setState({ slowSeek: { tick, fraction: 0 } }), SLOW_SEEK_MS);
  const fetched = await Promise.all(runs.map((run) => fetchView(run, tick, stop.signal)));
  clearTimeout(slow);
  pending = undefined;
  const before = useViews.getState().views;
  const isWhole = fetched.every((entry) => entry !== undefined);
  useViews.setState({ views: isWhole ? Object.fromEntries(fetched) : before, slowSeek: undefined });
  if (!isWhole) return;
  void reportErrors(frameScenes);
  if (fetched[0]?.[1] && runs.every((run) => !before[run.id])) {
    void reportErrors(async () => setExpanded(await runs[0].player.call("firstExpanded", undefined), true));
  }
}

/** Keeps the views at the playhead. Only the latest wish is ever fetched, and it replaces a long seek. */
export function startViewLoop(): void {
  const request = coalesce(refresh);
  const keysOf = (): unknown[] => [
    playhead(),
    useSelection.getState(),
    useWindows.getState().trees,
    useWindows.getState().table,
    useGameNotes.getState().watches,
    usePreferences.getState().tab,
    useComparison.getState().pinned,
    ...openRuns().map((run) => run.player),
  ];
  watchKeys(
    [usePlayback, useSelection, useWindows, useGameNotes, usePreferences, useComparison, useRuns],
    keysOf,
    () => {
      if (pending && pending.tick !== playhead()) pending.stop.abort();
      request();
    },
  );
}
