import { configureHost, debugTick as debugInCore } from "retick";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import { restoreConsole } from "../console.ts";
import { openReplay } from "../replays.ts";
import { nowMs } from "../serve.ts";

/** A script can tell that a debugger paused it only from the time that passed. Nobody resumes faster than this. */
const SHORTEST_PAUSE_MS = 200;

export async function debugTick(
  { replay, tick }: { replay: ReplayRef; tick: number },
  context: MethodContext,
): Promise<{ hasPaused: boolean }> {
  restoreConsole();
  let stepStartMs = Infinity;
  // This replaces the heartbeat, which a worker without a watchdog does not need.
  configureHost({ onStep: () => void (stepStartMs = nowMs()) });
  await debugInCore(await openReplay(replay), tick, context);
  return { hasPaused: nowMs() - stepStartMs >= SHORTEST_PAUSE_MS };
}
