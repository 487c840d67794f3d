import { lastSettledTick, RewindWatch, sourceLinesOf, startLog } from "#internal";
import {
  Codec,
  isRetickError,
  logLine as logInCore,
  type LogHit,
  RetickError,
  type SourcePlace,
} from "retick";
import { baseName } from "../../format.ts";
import type { ConsoleMessage } from "../../protocol/logs.ts";
import type { LivePass, MethodContext, ReplayRef } from "../../protocol/messages.ts";
import { lineIn, type LogBatch, type LogLine, type LogSummary } from "../../protocol/source.ts";
import { openForQuestions } from "../replays.ts";
import { plottable } from "../values.ts";

/** Logs nothing of interest at the first tick, which leaves the code parsed for the log line that is being typed. */
export async function prepareLogLine(args: { replay: ReplayRef; place: SourcePlace }): Promise<void> {
  const replay = await openForQuestions(args.replay);
  await logInCore(replay, args.place, "0", { to: replay.firstTick }).catch((error: unknown) => {
    // The log line itself will report a line with no code.
    if (!isRetickError(error, "bad-input")) throw error;
  });
}

let kept: { logOn: Awaited<ReturnType<typeof startLog>>; rewinds: RewindWatch; lastTick: number } | undefined;

/** Streams a log line's values over the whole run, beginning near `tick`. "start" says that any earlier ones are void. */
export async function logLine(
  {
    replay: ref,
    log,
    tick,
    isLive,
    goesOn,
  }: { replay: ReplayRef; log: LogLine; tick: number } & Partial<LivePass>,
  context: MethodContext<LogBatch | "start">,
): Promise<LogSummary> {
  const { file, expression, condition } = log;
  const replay = await openForQuestions(ref);
  const bundle = await replay.code();
  const line = lineIn(bundle && sourceLinesOf(bundle, file), log);
  if (line === undefined)
    throw new RetickError(
      "bad-input",
      `In this run's code, ${file} no longer has the line \`${log.lineText}\`.`,
    );
  const codec = new Codec({ allowsGaps: true });
  const label = `${baseName(file)}:${line} ${expression}`;
  const messageOf = ({ tick, value, error }: LogHit): ConsoleMessage => ({
    ...{ tick, label, depth: 0, isCut: false },
    method: error === undefined ? "log-line" : "error",
    values: codec.encode([error === undefined ? value : `threw ${error}`]),
  });
  function onBatch(batch: LogHit[]): void {
    const hits = batch.filter(({ status }) => status !== "mismatch");
    context.send({ messages: hits.map(messageOf), numbers: hits.map(({ value }) => plottable(value)) });
  }
  if (!kept || !goesOn || kept.rewinds.take() < kept.lastTick) {
    kept = undefined;
    context.send("start");
    const logOn = await startLog(replay, { file, line }, expression, { condition });
    kept = { logOn, rewinds: new RewindWatch(replay), lastTick: -1 };
  }
  const to = isLive && !replay.failure ? await lastSettledTick([replay]) : undefined;
  kept.lastTick = Math.max(kept.lastTick, to ?? replay.failure?.tick ?? replay.lastTick);
  const { sentences, remedyCode, isCut, mismatches } = await kept.logOn({
    ...context,
    to,
    around: tick,
    onBatch,
  });
  return { line, sentences, remedyCode, isCut: isCut || mismatches.length > 0 };
}
