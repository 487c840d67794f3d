import {
  blame as blameInCore,
  debugTick as debugInCore,
  find,
  findChange as findChangeInCore,
  history,
  numericValueOf,
  type HistoryRow,
} from "retick";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { Finding, Samples } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { restoreConsole } from "../console.ts";
import { openReplay, sourceTraceOf } from "../replays.ts";

interface AtTick {
  replay: ReplayRef;
  tick: number;
}

export async function blame(
  { replay: ref, path, tick }: AtTick & { path: string },
  context: MethodContext,
): Promise<Finding> {
  const replay = await openReplay(ref);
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

export async function findChange(
  { replay, path, tick, backward }: AtTick & { path: string; backward: boolean },
  context: MethodContext,
): Promise<number | undefined> {
  return findChangeInCore(await openReplay(replay), path, tick, { ...context, backward });
}

export async function findTick(
  args: AtTick & { expression: string; backward: boolean },
  context: MethodContext,
): Promise<number | undefined> {
  const replay = await openReplay(args.replay);
  const { backward, tick } = args;
  const [from, to] = backward ? [replay.firstTick, tick - 1] : [tick + 1, replay.lastTick];
  if (from > to) return undefined;
  return (await find(replay, args.expression, { ...context, from, to, backward, limit: 1 })).at(0)?.tick;
}

function plottable(value: unknown): number | null {
  const number = typeof value === "boolean" ? Number(value) : numericValueOf(value);
  return number !== undefined && Number.isFinite(number) ? number : null;
}

export async function plot(
  { replay, expression }: { replay: ReplayRef; expression: string },
  context: MethodContext<Samples>,
): Promise<void> {
  const rows = batcher<Pick<HistoryRow, "tick" | "status"> & { value: number | null }>((batch) =>
    context.send({
      ticks: batch.map(({ tick }) => tick),
      values: batch.map(({ value }) => value),
      doubt: batch.find(({ status }) => status === "mismatch"),
    }),
  );
  const onBatch = (batch: readonly HistoryRow[]): void =>
    batch.forEach(({ tick, status, values }) => rows.add({ tick, status, value: plottable(values[0]) }));
  try {
    await history(await openReplay(replay), [expression], { ...context, onBatch });
  } finally {
    rows.flush();
  }
}

export async function debugTick({ replay, tick }: AtTick, context: MethodContext): Promise<void> {
  restoreConsole();
  await debugInCore(await openReplay(replay), tick, context);
}
