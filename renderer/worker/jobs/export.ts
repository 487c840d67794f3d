import { exportRunDiff, exportTickDiff, type ExportedDiff } from "#internal";
import type { DiffFormat } from "retick";
import type { MethodContext, RunRef } from "../../protocol/messages.ts";
import type { DiffSettings } from "../../protocol/views.ts";
import { openRun } from "../replays.ts";

interface ExportRequest {
  /** Two runs, or the one run whose ticks `pinnedTick` and `tick` are compared. */
  runs: RunRef[];
  tick: number;
  pinnedTick?: number;
  format: DiffFormat;
  settings: DiffSettings;
}

export async function exportDiff(
  { runs, tick, pinnedTick, format, settings }: ExportRequest,
  context: MethodContext,
): Promise<Omit<ExportedDiff, "text"> & { bytes: Uint8Array }> {
  const [a, b] = await Promise.all(runs.map(openRun));
  const options = { ...context, ...settings, tick };
  const { text, ...exported } =
    pinnedTick === undefined
      ? await exportRunDiff([a, b], format, { ...options, skipsAhead: true })
      : await exportTickDiff(a, format, { ...options, fromTick: pinnedTick });
  return { ...exported, bytes: new TextEncoder().encode(text) };
}
