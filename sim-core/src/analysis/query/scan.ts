import type { ReplayEngine, ScannedTick } from "../../replay/engine/engine.ts";
import type { Replay, TickRange, TickRecord, WorkOptions } from "../../replay/index.ts";
import { reportProgress } from "../../replay/work.ts";
import { decodeInert, shownStateOf } from "../../simulation/index.ts";
import { Codec, type ShownState, type StateStatus } from "../../state/index.ts";
import { readableData } from "../shown.ts";
import type { ExpressionScope } from "./expression.ts";
import type { AnalysisOptions } from "../options.ts";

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

/** Ranges that cover a range from its end. They grow, since each may have to start from the beginning. */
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

/** Visits each tick of a range in order. Without code, a scan that needs the state visits only the recorded ones. */
export async function scanTicks(engine: ReplayEngine, scan: Scan, work: WorkOptions): Promise<void> {
  const { replay } = engine;
  const { firstTick, lastTick, onPause } = scan;
  const inert = new Codec();
  if (scan.needsState) {
    const onTick = ({ record, status, machine, snapshot }: ScannedTick): boolean | void => {
      const shown = machine
        ? { data: readableData(machine), random: machine.random.getState() }
        : shownStateOf(snapshot);
      return scan.visit(viewOf(replay, record, status, machine?.codec ?? inert, shown));
    };
    return engine.scan(scan, { onTick, onPause, work });
  }
  for await (const records of replay.records(firstTick, lastTick)) {
    if (records.some((record) => scan.visit(viewOf(replay, record, "recorded", inert)))) return;
    await onPause?.();
    await reportProgress(work, records.at(-1)!.tick - firstTick, lastTick - firstTick);
  }
}
