import { sourceLinesOf } from "#internal";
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
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import { lineIn, type LogBatch, type LogLine, type LogSummary } from "../../protocol/source.ts";
import { openForQuestions } from "../replays.ts";
import { plottable } from "../values.ts";

/** Logs nothing of interest at the first tick, which leaves the code parsed for the log line that is being typed. */
export async function prepareLogLine(args: { replay: ReplayRef; place: SourcePlace }): Promise<void> {
  const replay = await openForQuestions(args.replay);
  await logInCore(replay, args.place, "0", { to: replay.firstTick }).catch((error: unknown) => {
    // The log line itself will tell of a line with no code.
    if (!isRetickError(error, "bad-input")) throw error;
  });
}

/** Streams a log line's values over the whole run, beginning near `tick`. */
export async function logLine(
  { replay: ref, log, tick }: { replay: ReplayRef; log: LogLine; tick: number },
  context: MethodContext<LogBatch>,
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
  const options = { ...context, condition, around: tick, onBatch };
  const { sentences, remedyCode, isCut, mismatches } = await logInCore(
    replay,
    { file, line },
    expression,
    options,
  );
  return { line, sentences, remedyCode, isCut: isCut || mismatches.length > 0 };
}
