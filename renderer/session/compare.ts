import { useComparison } from "../stores/comparison.ts";
import { useFindings } from "../stores/findings.ts";
import { valueOf } from "../stores/jobs.ts";
import { useMarks } from "../stores/marks.ts";
import { useGameNotes } from "../stores/notes.ts";
import { seek, usePlayback } from "../stores/playback.ts";
import { openRuns, useRuns, type Run } from "../stores/runs.ts";
import { showTab } from "../stores/workspace.ts";
import { replaceable, runJob } from "./jobs.ts";
import { watchKeys } from "./watch-keys.ts";

const COUNT_POINTS = 200;
const ZOOM_SETTLE_MS = 400;

const comparing = replaceable();
const explaining = replaceable();
const counting = replaceable();

const divergence = (): ReturnType<typeof useComparison.getState>["divergence"] =>
  useComparison.getState().divergence;

export async function compareRuns(): Promise<void> {
  const signal = comparing();
  const runs = openRuns();
  useComparison.setState({ divergence: runs.length > 1 ? { state: "running" } : undefined });
  if (runs.length < 2) return;
  showTab("cause");
  const [a, b] = runs.map((run) => run.source.ref);
  const outcome = await runJob({ label: "Comparing hashes", runs, signal }, "compare", { a, b });
  if (signal.aborted) return;
  useComparison.setState({ divergence: outcome });
  // Of a branch or a run on new code, the one question is where it departs.
  const departure = valueOf(outcome)?.ranges[0]?.firstTick;
  if (runs[1].bytes && departure !== undefined) seek(departure);
}

/** Two runs that part, or else a run that does not reproduce. */
function runsToExplain(): Run[] {
  if (divergence()?.state === "running") return [];
  if (valueOf(divergence())?.ranges.length) return openRuns();
  const departs = (run: Run): boolean =>
    valueOf(useMarks.getState()[run.id]?.survey)?.mismatchTick !== undefined;
  return openRuns().filter(departs).slice(0, 1);
}

export async function explain(): Promise<void> {
  const signal = explaining();
  const runs = runsToExplain();
  useFindings.setState({ explanation: runs.length > 0 ? { state: "running" } : undefined });
  if (runs.length === 0) return;
  if (runs.length === 1) showTab("cause");
  const [a, b] = runs.map((run) => run.source.ref);
  const explanation = await runJob({ label: "Looking for the cause", runs, signal }, "explain", { a, b });
  if (!signal.aborted) useFindings.setState({ explanation });
}

/** Samples the count of differing fields over the ticks in view, so that zooming in brings detail. */
function countSoon(): void {
  const signal = counting();
  const runs = openRuns();
  const ranges = valueOf(divergence())?.ranges ?? [];
  if (runs.length < 2 || ranges.length === 0) return;
  const { visible } = usePlayback.getState();
  const firstTick = Math.max(ranges[0].firstTick, Math.ceil(visible.firstTick));
  const lastTick = Math.min(ranges[ranges.length - 1].lastTick, Math.floor(visible.lastTick));
  if (firstTick > lastTick) return;
  const [a, b] = runs.map((run) => run.source.ref);
  const args = {
    a,
    b,
    range: { firstTick, lastTick },
    pointCount: COUNT_POINTS,
    settings: useGameNotes.getState().diffSettings,
  };
  const onPartial = (more: [number, number][]): void =>
    useComparison.setState(({ counts }) => ({ counts: new Map([...counts, ...more]) }));
  setTimeout(
    () =>
      void runJob(
        { label: "Counting differences", runs, signal, queue: "count" },
        "countDifferences",
        args,
        onPartial,
      ),
    ZOOM_SETTLE_MS,
  );
}

export function startComparing(): void {
  const ids = (runs: Run[]): string[] => runs.map((run) => run.id);
  watchKeys(
    [useRuns],
    () => ids(openRuns()),
    () => void compareRuns(),
  );
  watchKeys(
    [useRuns, useComparison, useMarks],
    () => ids(runsToExplain()),
    () => void explain(),
  );
  watchKeys(
    [useComparison, useGameNotes],
    () => [divergence(), useGameNotes.getState().diffSettings],
    () => {
      useComparison.setState({ counts: new Map() });
      countSoon();
    },
  );
  watchKeys([usePlayback], () => [usePlayback.getState().visible], countSoon);
}
