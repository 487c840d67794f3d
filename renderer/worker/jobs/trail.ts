import { anchorOf } from "../../geometry.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { TickRange, TrailPoint } from "../../protocol/views.ts";
import { pictureOf } from "../player/picture.ts";
import { openEngine } from "../replays.ts";

const TICKS_PER_POINT = 3;

export async function trail(
  { replay, path, range }: { replay: ReplayRef; path: string; range: TickRange },
  context: MethodContext,
): Promise<TrailPoint[]> {
  const engine = await openEngine(replay, true, { draw: true, snapshotBudgetBytes: 0 });
  const firstTick = Math.max(range.firstTick, engine.replay.firstTick);
  const lastTick = Math.min(range.lastTick, engine.replay.lastTick);
  const points: TrailPoint[] = [];
  for (let tick = firstTick; tick <= lastTick; tick += TICKS_PER_POINT) {
    const { frame } = await engine.frameAt(tick, context);
    // A trail has no way to show a status, so it leaves out what did not happen.
    const anchor = frame.status !== "mismatch" && anchorOf(pictureOf(frame).shapes, path);
    if (anchor) points.push({ tick, ...anchor });
    await context.onProgress(tick - firstTick, lastTick - firstTick);
  }
  return points;
}
