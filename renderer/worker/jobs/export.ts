import {
  compareReplays,
  diffRuns,
  diffStates,
  exportDiff as formatDiff,
  type DiffFormat,
  type DiffReport,
  type DiffSide,
} from "retick";
import { clamp } from "../../numbers.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { DiffSettings } from "../../protocol/views.ts";
import { openPlayer, type OpenPlayer } from "../replays.ts";

interface ExportRequest {
  /** Two runs, or the one run whose ticks `pinnedTick` and `tick` are compared. */
  runs: { replay: ReplayRef; name: string; useCode: boolean }[];
  tick: number;
  pinnedTick?: number;
  format: DiffFormat;
  settings: DiffSettings;
}

async function reportOnTicks(
  { player, nearestTick }: OpenPlayer,
  request: ExportRequest,
  context: MethodContext,
): Promise<DiffReport> {
  const { firstTick, lastTick } = player.replay;
  async function sideAt(wanted: number): Promise<DiffSide> {
    const { tick, status, shown } = await player.seek(
      nearestTick(clamp(wanted, firstTick, lastTick)),
      context,
    );
    return { label: request.runs[0].name, tick, status, state: shown };
  }
  const [a, b] = [await sideAt(request.pinnedTick ?? firstTick), await sideAt(request.tick)];
  return {
    tick: b.tick,
    firstDivergentTick: null,
    a,
    b,
    changes: diffStates(a.state, b.state, request.settings),
    notices: [],
  };
}

/** Before the runs diverge there is no diff, so the first divergent tick is exported. */
async function reportOnRuns(
  [a, b]: OpenPlayer[],
  { runs, tick: playhead, settings }: ExportRequest,
  context: MethodContext,
): Promise<DiffReport> {
  const comparison = await compareReplays(a.player.replay, b.player.replay, context);
  const { firstTick, firstDivergentTick, lastSameTick } = comparison;
  const shared = clamp(playhead, firstTick, Math.min(a.player.replay.lastTick, b.player.replay.lastTick));
  const isBeforeDivergence = firstDivergentTick !== null && shared <= (lastSameTick ?? -1);
  const tick = isBeforeDivergence ? undefined : b.nearestTick(a.nearestTick(shared));
  return diffRuns(a.player, b.player, {
    ...context,
    ...settings,
    comparison,
    tick,
    labels: [runs[0].name, runs[1].name],
  });
}

function noticesOn({ tolerance, ignore }: DiffSettings): string[] {
  return [
    ...(tolerance > 0 ? [`Numbers within ${tolerance} of each other count as the same.`] : []),
    ...(ignore.length > 0 ? [`These paths are ignored: ${ignore.join(", ")}.`] : []),
  ];
}

export async function exportDiff(
  request: ExportRequest,
  context: MethodContext,
): Promise<{ bytes: Uint8Array; tick: number; changeCount: number }> {
  const players = await Promise.all(request.runs.map(({ replay, useCode }) => openPlayer(replay, useCode)));
  const report = await (players.length > 1
    ? reportOnRuns(players, request, context)
    : reportOnTicks(players[0], request, context));
  await context.onProgress(1, 2);
  const text = formatDiff(
    { ...report, notices: [...report.notices, ...noticesOn(request.settings)] },
    request.format,
  );
  return { bytes: new TextEncoder().encode(text), tick: report.tick, changeCount: report.changes.length };
}
