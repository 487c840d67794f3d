import type { ReplayEngine } from "#internal";
import {
  compareReplays,
  diffRuns,
  diffStates,
  exportDiff as formatDiff,
  Player,
  type DiffFormat,
  type DiffReport,
  type DiffSide,
} from "retick";
import { clamp } from "../../numbers.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { DiffSettings } from "../../protocol/views.ts";
import { openEngine } from "../replays.ts";

interface ExportRequest {
  /** Two runs, or the one run whose ticks `pinnedTick` and `tick` are compared. */
  runs: { replay: ReplayRef; name: string; useCode: boolean }[];
  tick: number;
  pinnedTick?: number;
  format: DiffFormat;
  settings: DiffSettings;
}

async function reportOnTicks(
  engine: ReplayEngine,
  request: ExportRequest,
  context: MethodContext,
): Promise<DiffReport> {
  const { firstTick, lastTick } = engine.replay;
  async function sideAt(wanted: number): Promise<DiffSide> {
    const { tick, status, shown } = (
      await engine.frameAt(engine.nearestTick(clamp(wanted, firstTick, lastTick)), context)
    ).frame;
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
  [a, b]: ReplayEngine[],
  { runs, tick: playhead, settings }: ExportRequest,
  context: MethodContext,
): Promise<DiffReport> {
  const comparison = await compareReplays(a.replay, b.replay, context);
  const { firstTick, firstDivergentTick, lastSameTick } = comparison;
  const shared = clamp(playhead, firstTick, Math.min(a.replay.lastTick, b.replay.lastTick));
  const isBeforeDivergence = firstDivergentTick !== null && shared <= (lastSameTick ?? -1);
  const tick = isBeforeDivergence ? undefined : b.nearestTick(a.nearestTick(shared));
  return diffRuns(
    await Player.open(a.replay, { liveState: false }),
    await Player.open(b.replay, { liveState: false }),
    {
      ...context,
      ...settings,
      comparison,
      tick,
      labels: [runs[0].name, runs[1].name],
    },
  );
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
  const players = await Promise.all(request.runs.map(({ replay, useCode }) => openEngine(replay, useCode)));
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
