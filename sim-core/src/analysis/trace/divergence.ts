// Finds where two executions of one tick diverge: it traces the tick in both runs, and has compare-traces.ts follow a
// differing field back. A long tick is traced again wherever the trail leads into its earlier part.
import type { Reproduction } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { StackFrame } from "../../simulation/index.ts";
import { parsePath } from "../../state/index.ts";
import {
  Comparison,
  type Difference,
  Findings,
  type Origin,
  type Pair,
  type Side,
} from "./compare-traces.ts";
import type { TraceEvent } from "./events.ts";
import { livePlacesAlong } from "./find-write.ts";
import { lastWriteIn } from "./last-write.ts";
import { PlaceNames } from "./place-names.ts";
import { needsHeap } from "./places.ts";
import { traceTick } from "./trace-tick.ts";
import { tracedCodeOf } from "./traced-code.ts";

export interface ExecutionDivergence {
  /** The differing field that was followed. */
  path: string;
  /** The stack of the last write to it, in each run that made one. */
  writes: { a?: StackFrame[]; b?: StackFrame[] };
  /** The earliest branch, call or value that differs and feeds that field. */
  first: Difference;
  /** The earliest branch on the trail that went another way. */
  branch?: Difference;
  /** A call that only one run made, and that changed what later calls of its function gave, as a draw does. */
  call?: Difference;
  /** Where the difference entered the tick, earliest first. */
  origins: Origin[];
  /** False where the tick was too long to follow every trail to its end, or the tracer may have lost a link. */
  isComplete: boolean;
}

const MAX_FOLLOWED_PATHS = 4;
const MAX_ORIGINS = 12;
/** How often a long tick is traced again, to follow a trail into its earlier part. */
const MAX_RETRACES = 6;

async function traceSide(
  reproduction: Reproduction,
  paths: readonly string[],
  work: WorkOptions,
  heap: boolean,
  until?: number,
): Promise<Side | undefined> {
  const { bundle } = reproduction.code;
  const found: Partial<Side> = {};
  found.trace =
    bundle &&
    (await traceTick(reproduction, work, {
      until,
      heap: heap || paths.some((path) => needsHeap(parsePath(path))),
      onBegin(context, machine) {
        const traced = tracedCodeOf(bundle);
        found.names = new PlaceNames(context, machine, traced);
        found.before = paths.map((path) => machine && livePlacesAlong(parsePath(path), machine, traced));
      },
    }));
  return found.trace && (found as Side);
}

/** The events that gave a path its value in one run. */
function writesOf({ trace, before }: Side, path: string, index: number): TraceEvent[] {
  const segments = parsePath(path);
  const write = lastWriteIn(trace, segments, "contents", before[index]);
  return write ? [write] : [];
}

/**
 * Traces one tick in two runs, of one build or of two, and follows the first of the differing fields that gives a
 * trail. Undefined where a run cannot be traced, or neither wrote any of these fields. With `heap`, variables and
 * private fields have paths among the origins.
 */
export async function findExecutionDivergence(
  a: Reproduction,
  b: Reproduction,
  differingPaths: readonly string[],
  work: WorkOptions,
  { heap = false } = {},
): Promise<ExecutionDivergence | undefined> {
  const paths = differingPaths.slice(0, MAX_FOLLOWED_PATHS);
  const traceBoth = async (until?: Pair): Promise<Side[] | undefined> => {
    const first = await traceSide(a, paths, work, heap, until?.[0].index);
    const second = first && (await traceSide(b, paths, work, heap, until?.[1].index));
    return second && [first, second];
  };
  // Two runs may share one instance by checkpoints, so the first run's places are looked up before the second runs.
  const first = await traceSide(a, paths, work, heap);
  const ofA = first && paths.map((path, index) => writesOf(first, path, index));
  const second = first && (await traceSide(b, paths, work, heap));
  if (!first || !ofA || !second) return undefined;

  for (const [index, path] of paths.entries()) {
    const findings = new Findings();
    let comparison = new Comparison([first, second], findings);
    const ofB = writesOf(second, path, index);
    comparison.run(ofA[index], ofB);
    for (let count = 0; comparison.unlinked; count++) {
      const pair = comparison.unlinked;
      const sides = count < MAX_RETRACES ? await traceBoth(pair) : undefined;
      const again = sides?.map(({ trace }, side) => trace.recording.log.at(pair[side].index));
      if (!sides || !again?.[0] || !again[1]) {
        findings.isComplete = false;
        break;
      }
      comparison = new Comparison(sides, findings);
      comparison.resume([again[0], again[1]]);
    }
    if (!findings.first) continue;
    const origins = [...findings.origins.values()].sort((x, y) => x.index - y.index).slice(0, MAX_ORIGINS);
    return {
      path,
      writes: {
        a: ofA[index][0] && first.trace.traced.stackOf(ofA[index][0]),
        b: ofB[0] && second.trace.traced.stackOf(ofB[0]),
      },
      first: findings.first.describe(),
      branch: findings.branch?.describe(),
      call: findings.call?.describe(),
      origins: origins.map((origin) => origin.describe()),
      isComplete:
        findings.isComplete && [first, second].every(({ trace }) => trace.recording.error === undefined),
    };
  }
  return undefined;
}
