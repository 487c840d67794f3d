import { describeRanges, dropAfter, HistoryReader } from "#internal";
import {
  blame as blameInCore,
  find,
  findChange as findChangeInCore,
  type HistoryRow,
  type Searched,
  type SearchOptions,
} from "retick";
import type { PlotBatch } from "../../protocol/growth.ts";
import type { LivePass, MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { Finding, SearchAnswer, TickRange } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { openForQuestions, openReplay, sourceTraceOf } from "../replays.ts";
import { plottable } from "../values.ts";

interface AtTick {
  replay: ReplayRef;
  tick: number;
}

export async function blame(
  { replay: ref, path, tick }: AtTick & { path: string },
  context: MethodContext,
): Promise<Finding> {
  const replay = await openForQuestions(ref);
  const found = await blameInCore(replay, path, tick, context);
  const isDoubtful = found.status === "mismatch" || found.status === "unverified";
  return {
    label: path,
    tick: found.tick,
    sentences: found.sentences,
    remedyCode: found.remedyCode,
    fields: [],
    notices: isDoubtful ? [`The status of that tick's state is \`${found.status}\`.`] : [],
    source: await sourceTraceOf(replay, found.stack),
  };
}

/** Runs a search that gives a tick or none, and adds what it looked at. */
async function answerOf(
  search: (options: SearchOptions) => Promise<number | undefined>,
): Promise<SearchAnswer> {
  const answer: SearchAnswer = { isComplete: true, sentences: [] };
  const onSearched = ({ isComplete, sentences, remedyCode }: Searched): void =>
    void Object.assign(answer, { isComplete, sentences, remedyCode });
  answer.tick = await search({ onSearched });
  return answer;
}

export async function findChange(
  { replay: ref, path, tick, backward }: AtTick & { path: string; backward: boolean },
  context: MethodContext,
): Promise<SearchAnswer> {
  const replay = await openForQuestions(ref);
  return answerOf((options) => findChangeInCore(replay, path, tick, { ...context, ...options, backward }));
}

export async function findTick(
  { replay: ref, expression, tick, backward }: AtTick & { expression: string; backward: boolean },
  context: MethodContext,
): Promise<SearchAnswer> {
  const replay = await openForQuestions(ref);
  const [from, to] = backward ? [replay.firstTick, tick - 1] : [tick + 1, replay.lastTick];
  return answerOf(async (options) => {
    if (from > to) return undefined;
    return (await find(replay, expression, { ...context, ...options, from, to, backward, limit: 1 })).at(0)
      ?.tick;
  });
}

let plotted: { reader: HistoryReader; absent: TickRange[] } | undefined;

/** Streams the samples, and returns notes on the gaps between them. A later call sends only what is new. */
export async function plot(
  { replay, expression, goesOn }: { replay: ReplayRef; expression: string } & Partial<LivePass>,
  context: MethodContext<PlotBatch>,
): Promise<string[]> {
  if (!plotted || !goesOn)
    plotted = { reader: new HistoryReader(await openReplay(replay), expression), absent: [] };
  const { reader, absent } = plotted;
  const { keptTick } = reader;
  context.send({ keptTick });
  dropAfter(absent, keptTick);
  let isSparse = false;
  const samples = batcher<Pick<HistoryRow, "tick" | "status"> & { value: number | null }>((batch) =>
    context.send({
      ticks: batch.map(({ tick }) => tick),
      values: batch.map(({ value }) => value),
      doubt: batch.find(({ status }) => status === "mismatch"),
      isSparse,
    }),
  );
  const remarks: string[] = [];
  let wasAbsent = absent.at(-1)?.lastTick === keptTick;
  function add({ tick, status, values: [value], errors, skippedBefore = 0 }: HistoryRow): void {
    const isAbsent = value === undefined && !errors;
    if (wasAbsent) absent.at(-1)!.lastTick = tick - skippedBefore - (isAbsent && skippedBefore === 0 ? 0 : 1);
    if (isAbsent && (!wasAbsent || skippedBefore > 0)) absent.push({ firstTick: tick, lastTick: tick });
    wasAbsent = isAbsent;
    isSparse ||= skippedBefore > 0;
    if (skippedBefore > 0) samples.add({ tick: tick - skippedBefore, status, value: null });
    samples.add({ tick, status, value: plottable(value) });
  }
  function onSearched({ sentences, remedyCode }: Searched): void {
    isSparse ||= remedyCode === "give-code";
    remarks.push(...sentences);
  }
  try {
    await reader.read({
      ...context,
      onSearched,
      onBatch: (rows) => rows.forEach(add),
    });
  } finally {
    samples.flush();
  }
  return absent.length > 0 ? [`The value is absent at ${describeRanges(absent)}.`, ...remarks] : remarks;
}
