import { keepEngineOf, ReplayEngine, withBorrowedCode, type EngineOptions, type NamedRun } from "#internal";
import { Replay, sourceTextOf, type StackFrame } from "retick";
import type { ReplayRef, RunRef } from "../protocol/messages.ts";
import type { SourceTrace } from "../protocol/views.ts";
import { keepUpToDate, sizeOf } from "./growing-files.ts";
import { readFromPage } from "./serve.ts";

export interface ReplayBytes {
  size: number;
  read(byteOffset: number, byteLength: number): Promise<Uint8Array>;
}

export function bytesOf({ sourceId, size }: ReplayRef): ReplayBytes {
  return {
    get size() {
      return sizeOf(sourceId) ?? size;
    },
    read: (byteOffset, byteLength) => readFromPage({ sourceId, byteOffset, byteLength }),
  };
}

async function readReplay(ref: ReplayRef, useCode: boolean): Promise<Replay> {
  const replay = await Replay.open(bytesOf(ref));
  if (!useCode) return replay.withCode(undefined);
  if (ref.build) return replay.withCode(ref.build);
  return ref.borrowed ? withBorrowedCode(replay, ref.borrowed.bundle, ref.borrowed.lenderName) : replay;
}

/** It grows with its file, between calls. */
export function openReplay(ref: ReplayRef): Promise<Replay> {
  return openAsRun({ replay: ref, useCode: true });
}

export async function openAsRun({ replay: ref, useCode }: Omit<RunRef, "name">): Promise<Replay> {
  const replay = await readReplay(ref, useCode);
  if (!replay.complete) keepUpToDate(replay);
  return replay;
}

/** The library says that the ticks after an unfinished file's last are lost. The page knows whether more may come. */
export function withoutNoticesOnCuts(notices: readonly string[], replays: (Replay | undefined)[]): string[] {
  const cuts = replays.flatMap((replay) => (replay?.damage && !replay.corrupt ? replay.damage : []));
  return notices.filter((notice) => !cuts.some((cut) => notice.includes(cut)));
}

const asked = new Map<ReplayRef["sourceId"], Promise<Replay>>();

/** For a worker that is kept between questions. The page starts another when a run's code changes. */
export function openForQuestions(ref: ReplayRef): Promise<Replay> {
  const replay = asked.get(ref.sourceId) ?? openReplay(ref).then((opened) => (keepEngineOf(opened), opened));
  asked.set(ref.sourceId, replay);
  return replay;
}

/** Without `useCode`, the run is read as if it held none. */
export async function openEngine(
  ref: ReplayRef,
  useCode: boolean,
  options?: EngineOptions,
): Promise<ReplayEngine> {
  const engine = new ReplayEngine(await readReplay(ref, useCode), options);
  // Through the engine, since it may be prefetching between calls.
  if (!engine.replay.complete) keepUpToDate(engine);
  return engine;
}

export async function openRun({ replay, name, useCode }: RunRef): Promise<NamedRun> {
  return { name, engine: await openEngine(replay, useCode) };
}

export async function sourceTraceOf(replay: Replay, stack: readonly StackFrame[]): Promise<SourceTrace> {
  const bundle = stack.length > 0 ? await replay.code() : undefined;
  const files = [...new Set(stack.map(({ file }) => file))].flatMap((file) => {
    const text = bundle && sourceTextOf(bundle, file);
    return text === undefined ? [] : { file, text };
  });
  return { stack: [...stack], files };
}
