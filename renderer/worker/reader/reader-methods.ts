import { ABSENT, decodeInert, ROOT_PATH, stringifyJson, toJson, type Replay, type TickRecord } from "retick";
import type { LogPage, LogQuery } from "../../protocol/log-page.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { InputPage, LaneTicks, MarkLane, RunInfo, TickRange } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { openReplay, sourceTraceOf } from "../replays.ts";
import { addColumns, readSegments, valueText, type Columns } from "../values.ts";
import { MarkLog } from "./mark-log.ts";

const MARK_LANES = { event: "events", marker: "markers", desync: "desyncs", rollback: "rollbacks" } as const;
const IDENTITY_TICKS = 600;
/** The input grid takes its first columns from this many inputs, so that they seldom change while it scrolls. */
const SAMPLED_INPUTS = 200;

let replay: Replay;
const marks = new MarkLog();
const inputColumns: Columns = new Map();

const sameBytes = (a: Uint8Array, b: Uint8Array | undefined): boolean =>
  a === b || (a.length === b?.length && a.every((byte, index) => byte === b[index]));

/** Bookmarks are stored under this, so it must stay the same in every release. */
async function identityOf({ header, lastTick, byteSize }: Replay): Promise<string> {
  let hashSum = 0;
  for await (const { hashes } of replay.hashes(lastTick - IDENTITY_TICKS))
    for (const hash of hashes) hashSum += hash ?? 0;
  return [header.name, header.seed, lastTick, byteSize, hashSum].join(" ");
}

export async function describe(args: { replay: ReplayRef }): Promise<RunInfo> {
  replay = await openReplay(args.replay);
  const { header, firstTick, lastTick, hasCode, complete, damage, keyframeTicks, failure } = replay;
  return {
    ...{ firstTick, lastTick, hasCode, complete, damage, keyframeTicks },
    ...{ name: header.name, seed: String(header.seed), engine: header.engine, tickRate: header.tickRate },
    // A damaged end is told where it is reached; it must not keep the rest from opening.
    identity: await identityOf(replay).catch(() =>
      [header.name, header.seed, lastTick, replay.byteSize].join(" "),
    ),
    failure: failure && {
      tick: failure.tick,
      message: `${failure.name}: ${failure.message}`,
      input: valueText(failure.input).text,
      source: await sourceTraceOf(replay, failure.stack),
    },
  };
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

export async function scanLanes(_: undefined, context: MethodContext<LaneTicks>): Promise<void> {
  const found = batcher<[MarkLane, number]>((entries) => context.send(lanesOf(entries)));
  let lastInput: Uint8Array | undefined;
  let inputCount = 0;
  function note({ tick, input, ambient, write, marks: tickMarks }: TickRecord): void {
    if (tick > replay.firstTick && !sameBytes(input, lastInput)) {
      lastInput = input;
      found.add(["inputs", tick]);
      if (inputCount++ < SAMPLED_INPUTS) addColumns(inputColumns, decodeInert(input));
    }
    if (ambient?.reads.length) found.add(["ambient", tick]);
    if (write) found.add(["writes", tick]);
    for (const mark of tickMarks) {
      marks.add(mark);
      found.add([MARK_LANES[mark.kind], tick]);
    }
  }
  try {
    for await (const records of replay.records()) {
      records.forEach(note);
      await context.onProgress(0, 1);
    }
  } finally {
    found.flush();
  }
}

export function eventRows(query: LogQuery): LogPage {
  return marks.page(query);
}

export async function inputRows({ firstTick, lastTick }: TickRange): Promise<InputPage> {
  const records: TickRecord[] = [];
  // One more before the range, to tell whether its first input is a new one.
  const [from, to] = [Math.max(firstTick - 1, replay.firstTick + 1), Math.min(lastTick, replay.lastTick)];
  if (from <= to) for await (const batch of replay.records(from, to)) records.push(...batch);
  const inputs = records.map(({ input }) => decodeInert(input));
  for (const input of inputs) addColumns(inputColumns, input);
  const columns: Columns = inputColumns.size > 0 ? inputColumns : new Map([[ROOT_PATH, []]]);
  const rows = records.map(({ tick, input }, index) => ({
    tick,
    digest: input.join(),
    changed: !sameBytes(input, records[index - 1]?.input),
    cells: [...columns.values()].map((segments) => {
      const value = readSegments(inputs[index], segments);
      return value === ABSENT ? "" : valueText(value).text;
    }),
  }));
  return { columns: [...columns.keys()], rows };
}

export async function inputJson({ tick }: { tick: number }): Promise<string> {
  return stringifyJson(toJson(decodeInert((await replay.record(tick)).input)), 2);
}
