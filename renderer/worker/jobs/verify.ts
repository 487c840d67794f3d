import { Verifier } from "#internal";
import type { Replay } from "retick";
import type { PrintedBatch } from "../../protocol/growth.ts";
import type { ConsoleMessage } from "../../protocol/logs.ts";
import type { LivePass, MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { Verification } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { redirectConsole } from "../console.ts";
import { ConsoleCapture } from "../console/capture.ts";
import { openReplay, sourceTraceOf } from "../replays.ts";

const MAX_BROKEN_RANGES = 10_000;

let kept: { replay: Replay; verifier: Verifier } | undefined;
let capture: ConsoleCapture | undefined;
let messages: ReturnType<typeof batcher<ConsoleMessage>>;

/** Re-simulates the run, and streams what it prints. */
export async function verify(
  { replay: ref, isLive, goesOn }: { replay: ReplayRef } & Partial<LivePass>,
  context: MethodContext<PrintedBatch>,
): Promise<Verification> {
  if (!goesOn) kept = undefined;
  const replay = kept?.replay ?? (await openReplay(ref));
  const { verifier } = (kept ??= { replay, verifier: new Verifier(replay) });
  messages = batcher<ConsoleMessage>(context.send);
  function onStart(): void {
    context.send("start");
    capture = new ConsoleCapture((message) => messages.add(message));
    redirectConsole(capture.print);
  }
  const { verifiedTickCount, mismatch, error, brokenInvariants, notices } = await verifier
    .verify({ ...context, isLive, onStart, onStep: ({ tick }) => capture!.reachTick(tick) })
    .finally(() => {
      capture?.finish(replay.firstTick);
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
