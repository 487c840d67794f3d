import { formatCount } from "../format.ts";
import { coalesce } from "../link/coalesce.ts";
import { WorkerLink } from "../link/worker-link.ts";
import { failureOf } from "../protocol/failure.ts";
import type { DiffSettings } from "../protocol/views.ts";
import { useComparison, type DiffSide } from "../stores/comparison.ts";
import { useGameNotes } from "../stores/notes.ts";
import { openRuns, useRuns, type Run } from "../stores/runs.ts";
import { activeRun } from "../stores/selection.ts";
import { useViews, useWindows } from "../stores/views.ts";
import { watchKeys } from "./watch-keys.ts";

/** Marks of an earlier tick may bridge a quick diff, but not a slow one. */
const STALE_MARKS_MS = 100;
const NO_PATHS: ReadonlySet<string> = new Set();

let link: WorkerLink | undefined;
let held: { sides: [DiffSide, DiffSide]; settings: DiffSettings } | undefined;

function sideOf(run: Run | undefined): DiffSide | undefined {
  const frame = run && useViews.getState().views[run.id]?.frame;
  return (
    run &&
    frame?.snapshot && { name: run.name, tick: frame.tick, status: frame.status, snapshot: frame.snapshot }
  );
}

/** The two states to compare, or why there are none. */
function wantedSides(): [DiffSide, DiffSide] | string | undefined {
  const { pinned } = useComparison.getState();
  const runs = openRuns();
  const [a, b] = pinned
    ? [pinned, sideOf(runs.find((run) => run.id === pinned.runId))]
    : [sideOf(runs[0]), sideOf(runs[1])];
  if (!a || !b)
    return runs.length > 1 && runs.some((run) => run.problem)
      ? "One of the runs has no state to show."
      : undefined;
  if (pinned || a.tick === b.tick) return [a, b];
  return `Run A shows tick ${formatCount(a.tick)} and run B tick ${formatCount(b.tick)}.`;
}

function pathsOnScreen(): string[] {
  const paths = new Set<string>();
  for (const view of Object.values(useViews.getState().views)) {
    for (const { path } of [...(view?.tree.rows ?? []), ...(view?.frame.picture.shapes ?? [])])
      if (path) paths.add(path);
  }
  return [...paths];
}

async function refresh(): Promise<void> {
  const sides = wantedSides();
  if (typeof sides !== "object") {
    const { diff, diffGap, diffError } = useComparison.getState();
    if (diff || diffError || diffGap !== sides) {
      useComparison.setState({ diff: undefined, diffError: undefined, diffGap: sides, differing: NO_PATHS });
    }
    return;
  }
  const settings = useGameNotes.getState().diffSettings;
  const isHeld =
    held?.settings === settings && held.sides.every((side, index) => side.snapshot === sides[index].snapshot);
  const stale = setTimeout(() => !isHeld && useComparison.setState({ differing: NO_PATHS }), STALE_MARKS_MS);
  link ??= new WorkerLink([], { watched: false });
  try {
    const compared = isHeld ? undefined : { snapshots: sides.map((side) => side.snapshot), settings };
    const { page, differing } = await link.call("diffView", {
      compared,
      window: useWindows.getState().diff,
      paths: pathsOnScreen(),
    });
    held = { sides, settings };
    useComparison.setState({
      diff: { sides, page },
      differing: new Set(differing),
      diffError: undefined,
      diffGap: undefined,
    });
  } catch (error) {
    const { code, message } = failureOf(error);
    stopWorker();
    if (code !== "cancelled")
      useComparison.setState({ diff: undefined, diffError: message, differing: NO_PATHS });
  } finally {
    clearTimeout(stale);
  }
}

function stopWorker(): void {
  link?.end();
  link = held = undefined;
}

/** Pins the state that is shown, to compare other ticks of its run with it. */
export async function togglePin(): Promise<void> {
  if (useComparison.getState().pinned) return useComparison.setState({ pinned: undefined });
  const run = activeRun();
  const state = await run.player.call("shownSnapshot", undefined);
  useComparison.setState({ pinned: { ...state, name: run.name, runId: run.id } });
}

/** The diff follows the views in a worker of its own, so that a large one never holds up the scenes. */
export function startDiffLoop(): void {
  const keysOf = (): unknown[] => [
    useViews.getState().views,
    useWindows.getState().diff,
    useGameNotes.getState().diffSettings,
    useComparison.getState().pinned,
  ];
  watchKeys([useViews, useWindows, useGameNotes, useComparison], keysOf, coalesce(refresh));
  watchKeys(
    [useRuns],
    () => openRuns().map((run) => run.id),
    () => {
      stopWorker();
      useComparison.setState({ pinned: undefined, diff: undefined, differing: NO_PATHS });
    },
  );
}
