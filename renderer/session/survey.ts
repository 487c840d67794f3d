import type { LaneTicks, MarkLane } from "../protocol/views.ts";
import { updateMarks } from "../stores/marks.ts";
import type { Run } from "../stores/runs.ts";
import { reportErrors, runJob } from "./jobs.ts";

/** Leaves the cores to the first picture. */
const SURVEY_DELAY_MS = 400;

function joined(earlier: LaneTicks | undefined, later: LaneTicks): LaneTicks {
  if (!earlier) return later;
  const lanes = Object.keys(earlier) as MarkLane[];
  return Object.fromEntries(lanes.map((lane) => [lane, earlier[lane].concat(later[lane])])) as LaneTicks;
}

/** Reads the marks of the timeline from the file, and runs no code. */
export function scanLanes(run: Run): Promise<void> {
  const onPartial = (more: LaneTicks): void =>
    updateMarks(run.id, ({ lanes }) => ({ lanes: joined(lanes, more) }));
  return reportErrors(() => run.reader.call("scanLanes", undefined, { onPartial }));
}

/** Re-simulates the whole run, for its hashes, its invariants and what it prints. */
export async function survey(run: Run): Promise<void> {
  updateMarks(run.id, () => ({ survey: { state: "running" }, printed: [] }));
  const outcome = await runJob(
    { label: `Verifying ${run.name}`, runs: [run], queue: "verify" },
    "verify",
    { replay: run.source.ref },
    (lines) => updateMarks(run.id, ({ printed = [] }) => ({ printed: printed.concat(lines) })),
  );
  if (!run.lifetime.signal.aborted) updateMarks(run.id, () => ({ survey: outcome }));
}

export function surveySoon(run: Run): void {
  if (!run.info.hasCode) return;
  updateMarks(run.id, () => ({ survey: { state: "running" } }));
  const timer = setTimeout(() => void survey(run), SURVEY_DELAY_MS);
  run.lifetime.signal.addEventListener("abort", () => clearTimeout(timer));
}
