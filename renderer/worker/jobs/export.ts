import { exportRunDiff, exportTickDiff, type ExportedDiff } from "#internal";
import type { Change, DiffFormat } from "retick";
import type { MethodContext, RunRef } from "../../protocol/messages.ts";
import type { DiffSettings } from "../../protocol/views.ts";
import { touchedBy } from "../diff-view.ts";
import { openRun } from "../replays.ts";

interface ExportRequest {
  /** Two runs, or the one run whose ticks `pinnedTick` and `tick` are compared. */
  runs: RunRef[];
  tick: number;
  pinnedTick?: number;
  format: DiffFormat;
  settings: DiffSettings;
}

/** For a page, `differing` has the paths to mark in the picture of A, and of B if those are others. */
export async function exportDiff(
  { runs, tick, pinnedTick, format, settings }: ExportRequest,
  context: MethodContext,
): Promise<ExportedDiff & { differing: Set<string>[] }> {
  const [a, b] = await Promise.all(runs.map(openRun));
  let changes: readonly Change[] = [];
  const options = { ...context, ...settings, tick, onChanges: (all: typeof changes) => (changes = all) };
  const exported =
    pinnedTick === undefined
      ? await exportRunDiff([a, b], format, { ...options, skipsAhead: true })
      : await exportTickDiff(a, format, { ...options, fromTick: pinnedTick });
  return { ...exported, differing: format === "html" ? touchedBy(changes) : [] };
}
