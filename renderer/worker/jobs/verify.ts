import { verifyReplay } from "retick";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { LogRow, Verification } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { redirectConsole } from "../console.ts";
import { openReplay, sourceTraceOf } from "../replays.ts";
import { valueText } from "../values.ts";

const MAX_LINES = 100_000;
const MAX_LINE_LENGTH = 400;
const MAX_BROKEN_RANGES = 10_000;

function textOf(value: unknown): string {
  try {
    return typeof value === "string" || value instanceof Error
      ? String(value)
      : valueText(value, MAX_LINE_LENGTH).text;
  } catch {
    // Printing must not change the run, even where a getter throws.
    return "(a value that cannot be shown)";
  }
}

/** Re-simulates the whole run, and streams what it prints. */
export async function verify(
  args: { replay: ReplayRef },
  context: MethodContext<LogRow[]>,
): Promise<Verification> {
  const replay = await openReplay(args.replay);
  const lines = batcher(context.send);
  let tick = replay.firstTick;
  let latestTick = tick;
  let lineCount = 0;
  redirectConsole((level, values) => {
    // A second pass over the same ticks prints nothing new.
    if (tick < latestTick || ++lineCount > MAX_LINES) return;
    const text =
      lineCount < MAX_LINES
        ? values.map(textOf).join(" ")
        : `The log ends here, at its limit of ${MAX_LINES} lines.`;
    lines.add({
      tick,
      kind: level,
      label: level,
      text: text.slice(0, MAX_LINE_LENGTH).replace(/\r?\n/g, " ⏎ "),
    });
  });
  const { verifiedTickCount, mismatch, error, brokenInvariants, notices } = await verifyReplay(replay, {
    ...context,
    onStep(record) {
      tick = record.tick + 1;
      latestTick = Math.max(latestTick, tick);
    },
  }).finally(lines.flush);
  return {
    verifiedTickCount,
    mismatchTick: mismatch?.tick,
    error: error && {
      tick: error.tick,
      message: error.message,
      source: await sourceTraceOf(replay, error.stack),
    },
    brokenInvariants: brokenInvariants.slice(0, MAX_BROKEN_RANGES),
    notices,
  };
}
