import { Player, type Replay, type TickRange, type TickRecord } from "../../replay/index.ts";
import { type Resimulation, codeFor, isSimulationFault } from "../../replay/playing/resimulation.ts";
import { reportProgress } from "../../replay/work.ts";
import { decodeInert } from "../../simulation/index.ts";
import { Codec, type ShownState, type StateStatus } from "../../state/index.ts";
import { type AnalysisOptions, play, scriptOf } from "../play.ts";
import { startsAtOrBefore } from "../reproduce.ts";
import { readableData } from "../shown.ts";
import type { ExpressionScope } from "./expression.ts";

/** One tick of a scan. `state` may be live, so it holds only until the visit ends. */
export interface TickView extends ExpressionScope {
  status: StateStatus;
  /** Can encode and hash the parts of `state`. */
  codec: Codec;
}

export interface RangeOptions extends AnalysisOptions {
  /** The first and the last tick, both included; the whole replay if absent. */
  from?: number;
  to?: number;
}

export interface Scan extends TickRange {
  needsState: boolean;
  /** `true` ends the scan. */
  visit(view: TickView): boolean | void;
  /** Called between batches of ticks, and waited for. */
  onPause?(): unknown;
}

const SHORTEST_WINDOW = 16;

export function rangeOf(replay: Replay, options: RangeOptions): TickRange {
  const { from = replay.firstTick, to = replay.lastTick } = options;
  replay.assertTick(from);
  replay.assertTick(to);
  return { firstTick: from, lastTick: to };
}

/** Stretches that cover a range from its end. They grow, since each may have to start from the beginning. */
export function* windowsBackward(replay: Replay, { firstTick, lastTick }: TickRange): Generator<TickRange> {
  for (let end = lastTick, length = SHORTEST_WINDOW; end >= firstTick; length *= 2) {
    const keyframeTick = replay.header.snapshots
      ? replay.keyframeTickAtOrBefore(Math.max(0, end - length))
      : 0;
    const start = Math.max(firstTick, keyframeTick ?? 0);
    yield { firstTick: start, lastTick: end };
    end = start - 1;
  }
}

function viewOf(
  replay: Replay,
  record: TickRecord,
  status: StateStatus,
  codec: Codec,
  shown?: ShownState,
): TickView {
  return {
    tick: record.tick,
    status,
    codec,
    state: shown?.data,
    random: shown?.random,
    get input() {
      return record.tick === replay.firstTick ? undefined : decodeInert(record.input);
    },
    get events() {
      const events = record.marks.filter(({ kind }) => kind === "event");
      return events.map(({ label, data }) => ({ type: label, data: decodeInert(data) }));
    },
  };
}

/** The quick way, which copies nothing. Gives the first tick that it could not visit. */
async function scanLive(replay: Replay, scan: Scan, options: AnalysisOptions): Promise<number> {
  let nextTick = scan.firstTick;
  const onTick = (run: Resimulation, record: TickRecord): boolean => {
    if (record.tick < nextTick) return false;
    const status = run.statusAt(record);
    if (status === "mismatch") return true;
    const { machine } = run;
    const shown = { data: readableData(machine), random: machine.random.getState() };
    const ends = scan.visit(viewOf(replay, record, status, machine.codec, shown)) === true;
    nextTick = ends ? Infinity : record.tick + 1;
    return ends;
  };
  const [from] = await startsAtOrBefore(replay, scan.firstTick);
  const code = await codeFor(replay, options.code);
  const { lastTick: to, onPause } = scan;
  await play(scriptOf(replay), code, { from, to, onTick, onPause, work: options }).catch((error: unknown) => {
    if (!isSimulationFault(error)) throw error;
  });
  return nextTick;
}

/**
 * Visits each tick of a range in order. From a tick that does not match on, a player takes over, which knows
 * other ways to reach one. Without code, only the recorded states are visited.
 */
export async function scanTicks(replay: Replay, scan: Scan, options: AnalysisOptions): Promise<void> {
  const { needsState, lastTick } = scan;
  const canSimulate = options.code !== undefined || replay.hasCode;
  const firstTick = needsState && canSimulate ? await scanLive(replay, scan, options) : scan.firstTick;
  if (firstTick > lastTick) return;
  const player = needsState ? await Player.open(replay, { code: options.code, liveState: false }) : undefined;
  const codec = new Codec();
  const report = (tick: number): Promise<void> =>
    reportProgress(options, tick - scan.firstTick, lastTick - scan.firstTick);
  for await (const records of replay.records(firstTick, lastTick)) {
    for (const record of records) {
      const { tick } = record;
      if (player && !canSimulate && replay.recordedTickAtOrBefore(tick) !== tick) continue;
      const frame = await player?.seek(tick, { onProgress: () => report(tick) });
      if (scan.visit(viewOf(replay, record, frame?.status ?? "recorded", codec, frame?.shown))) return;
    }
    await scan.onPause?.();
    await report(records.at(-1)!.tick);
  }
}
