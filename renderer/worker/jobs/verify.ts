import { verifyReplay } from "retick";
import type { ConsoleMessage } from "../../protocol/logs.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { Verification } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { redirectConsole } from "../console.ts";
import { ConsoleCapture } from "../console/capture.ts";
import { openReplay, sourceTraceOf } from "../replays.ts";

const MAX_BROKEN_RANGES = 10_000;

/** Re-simulates the whole run, and streams what it prints. */
export async function verify(
  args: { replay: ReplayRef },
  context: MethodContext<ConsoleMessage[]>,
): Promise<Verification> {
  const replay = await openReplay(args.replay);
  const messages = batcher(context.send);
  const capture = new ConsoleCapture(messages.add);
  redirectConsole(capture.print);
  const { verifiedTickCount, mismatch, error, brokenInvariants, notices } = await verifyReplay(replay, {
    ...context,
    onStep: ({ tick }) => capture.reachTick(tick),
  }).finally(() => {
    capture.finish(replay.firstTick);
    messages.flush();
  });
  return {
    verifiedTickCount,
    mismatchTick: mismatch?.tick,
    error: error && {
      tick: error.tick,
      message: error.message,
      remedyCode: error.remedyCode,
      source: await sourceTraceOf(replay, error.stack),
    },
    brokenInvariants: brokenInvariants.slice(0, MAX_BROKEN_RANGES),
    notices,
  };
}
