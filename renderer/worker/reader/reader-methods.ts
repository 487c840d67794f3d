// What a run's reader answers. It reads the file and runs none of its code.
import { decodeInert, isRetickError, stringifyJson, toJson, type Replay, type TickRecord } from "retick";
import { equalBytes, RewindWatch } from "#internal";
import type {
  ConsoleMessage,
  ConsolePage,
  InputPage,
  LogPage,
  LogQuery,
  TextLine,
} from "../../protocol/logs.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { Growth, LaneBatch, RunExtent } from "../../protocol/growth.ts";
import type { LaneTicks, MarkLane, RunInfo } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { bytesOf, openReplay, sourceTraceOf } from "../replays.ts";
import { valueText } from "../values.ts";
import { ConsoleLog } from "./console-log.ts";
import { describeDamage } from "./damage.ts";
import { EventLog } from "./event-log.ts";
import { identify } from "./identity.ts";
import { InputLog } from "./input-log.ts";
import { LogRows } from "./log-rows.ts";

const MARK_LANES = { event: "events", marker: "markers", desync: "desyncs", rollback: "rollbacks" } as const;

let replay: Replay;
const events = new EventLog();
const eventLogRows = new LogRows(events);
let printed = new ConsoleLog();
let consoleLogRows = new LogRows(printed);
let inputs: Promise<InputLog> | undefined;
/** How far the last scan of the lanes came. */
let scanned: { tick: number; rewinds: RewindWatch } | undefined;
/** By source id. One reader describes all the runs that are not shown. */
const described = new Map<string, Replay>();

export async function describe(args: { replay: ReplayRef }): Promise<RunInfo> {
  replay = await openReplay(args.replay);
  if (!replay.complete) described.set(args.replay.sourceId, replay);
  const { header, firstTick, hasCode } = replay;
  return {
    ...{ firstTick, hasCode },
    ...(await extentOf(replay)),
    ...{ name: header.name, seed: String(header.seed), engine: header.engine, tickRate: header.tickRate },
    codeHash: header.codeHash,
    ...(await identify(replay)),
  };
}

/** What has become of a file since it had `earlierSize`. */
export async function describeGrowth(args: { replay: ReplayRef; earlierSize: number }): Promise<Growth> {
  const grown = described.get(args.replay.sourceId) ?? (await openReplay(args.replay));
  described.set(args.replay.sourceId, grown);
  return {
    extent: await extentOf(grown),
    rewindTick: grown.rewindSince(args.earlierSize),
    holdsCode: args.replay.borrowed ? grown.sizeByChunkType().code > 0 : grown.hasCode,
  };
}

/** As the file is by now. */
export async function identity(): Promise<string> {
  return (await identify(replay)).identity;
}

async function extentOf(replay: Replay): Promise<RunExtent> {
  const { lastTick, byteSize, complete, corrupt, damage, keyframeTicks, failure } = replay;
  return {
    ...{ lastTick, byteSize, complete, corrupt, damage, keyframeTicks },
    dumpedRanges: replay.header.imported && replay.tickRanges,
    failure: failure && {
      tick: failure.tick,
      message: `${failure.name}: ${failure.message}`,
      input: valueText(failure.input).text,
      source: await sourceTraceOf(replay, failure.stack),
    },
  };
}

export function findDamage(args: { replay: ReplayRef }): Promise<string | undefined> {
  return describeDamage(bytesOf(args.replay));
}

function lanesOf(entries: [MarkLane, number][]): LaneTicks {
  const lanes: LaneTicks = {
    inputs: [],
    events: [],
    ambient: [],
    rollbacks: [],
    markers: [],
    writes: [],
    desyncs: [],
  };
  for (const [lane, tick] of entries) lanes[lane].push(tick);
  return lanes;
}

/**
 * A later call reads only what the file has gained. It takes the last tick again, since a marker may have come for it.
 * It goes on past a damaged chunk, and fails with the first one's error at the end.
 */
export async function scanLanes(_: undefined, context: MethodContext<LaneBatch>): Promise<void> {
  const startTick = scanned ? Math.min(scanned.tick, scanned.rewinds.take()) : replay.firstTick;
  scanned = { tick: replay.lastTick, rewinds: new RewindWatch(replay) };
  events.dropFrom(startTick);
  eventLogRows.dropFrom(events.count);
  let replacesFrom: number | undefined = startTick;
  const found = batcher<[MarkLane, number]>((entries) => {
    context.send({ lanes: lanesOf(entries), replacesFrom });
    replacesFrom = undefined;
  });
  let lastInput: Uint8Array | undefined;
  let followsWriteMark = false;
  function note({ tick, input, ambient, write, marks }: TickRecord): void {
    if (tick < startTick) {
      lastInput = tick >= replay.firstInputTick ? input : undefined;
      followsWriteMark = marks.some(({ kind }) => kind === "write");
      return;
    }
    if (tick >= replay.firstInputTick && input !== lastInput) {
      if (!lastInput || !equalBytes(input, lastInput)) found.add(["inputs", tick]);
      lastInput = input;
    }
    if (ambient?.reads.length) found.add(["ambient", tick]);
    if (write || followsWriteMark) found.add(["writes", tick]);
    for (const mark of marks) {
      events.add(mark);
      if (mark.kind !== "write") found.add([MARK_LANES[mark.kind], tick]);
    }
    followsWriteMark = marks.some(({ kind }) => kind === "write");
  }
  let failure: unknown;
  for (let nextTick = Math.max(replay.firstTick, startTick - 1); nextTick <= replay.lastTick; nextTick++) {
    try {
      for await (const records of replay.records(nextTick)) {
        records.forEach(note);
        nextTick = records.at(-1)!.tick + 1;
        await context.onProgress(0, 1);
      }
    } catch (error) {
      failure ??= error;
      if (!isRetickError(error, "damaged")) break;
    }
  }
  found.flush();
  if (failure) throw failure;
}

export function eventRows(query: LogQuery): Promise<LogPage<TextLine>> {
  return eventLogRows.page(query);
}

export function clearConsole(): void {
  printed = new ConsoleLog();
  consoleLogRows = new LogRows(printed);
}

export function addToConsole({ messages }: { messages: ConsoleMessage[] }): void {
  for (const message of messages) printed.add(message);
}

export async function consoleRows(query: LogQuery): Promise<ConsolePage> {
  return { ...(await consoleLogRows.page(query)), cutCount: printed.cutCount };
}

/** A worker is always asked about the same replays. */
export async function inputRows({
  replays,
  ...query
}: LogQuery & { replays: ReplayRef[] }): Promise<InputPage> {
  inputs ??= Promise.all(replays.map(openReplay)).then((opened) => new InputLog(opened));
  return (await inputs).page(query);
}

export async function inputJson({ tick }: { tick: number }): Promise<string> {
  const { failure } = replay;
  const { input } = tick === failure?.tick ? failure.record : await replay.record(tick);
  return stringifyJson(toJson(decodeInert(input)), 2);
}
