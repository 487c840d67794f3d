import { formatCount } from "../../format.ts";
import { dumpedCountOf } from "../../model/dumped-ticks.ts";
import { valueOf } from "../../model/jobs.ts";
import { runsOnOtherBuild } from "../../model/loans.ts";
import { type Logged, loggedKey, placeIn, placeOf } from "../../model/log-lines.ts";
import { spanOf } from "../../model/playback.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { RunScan } from "../../model/scans.ts";
import type { Bookmark } from "../../model/settings.ts";
import { countBelow } from "../../numbers.ts";
import type { LogLine } from "../../protocol/source.ts";
import type { MarkLane, TickRange } from "../../protocol/views.ts";

export const RULER_HEIGHT = 22;
const LANE_HEIGHT = 14;

export interface Span extends TickRange {
  text: string;
}

export type Lane = { name: string; summary: string; hint?: string } & (
  | { kind: "ticks"; ticksByRun: number[][] }
  | { kind: "progress"; rangesByRun: TickRange[][] }
  | { kind: "problems" | "bookmarks"; spans: Span[] }
  | { kind: "divergence"; spans: Span[]; counts: [tick: number, count: number][] }
);

export const laneHeight = (lane: Lane): number => (lane.kind === "divergence" ? 22 : LANE_HEIGHT);

const at = (tick: number, text: string): Span => ({ firstTick: tick, lastTick: tick, text });

function tickLane(name: string, ticksByRun: number[][]): Lane {
  return {
    kind: "ticks",
    name,
    ticksByRun,
    summary: formatCount(Math.max(...ticksByRun.map((ticks) => ticks.length))),
  };
}

function problemsOf(run: ShownRun, scan: RunScan | undefined): Span[] {
  const { info } = run;
  const subject = runsOnOtherBuild(run) ? "The borrowed code" : "The replay";
  const verification = valueOf(scan?.verification);
  const error = info.failure ?? verification?.error;
  return [
    ...(verification?.brokenInvariants ?? []).map((broken) => ({
      ...broken,
      text: `Broken invariant: ${broken.name}`,
    })),
    ...(error
      ? [
          at(
            Math.min(error.tick, info.lastTick),
            `${runsOnOtherBuild(run) && !info.failure ? "Error in the borrowed code" : "Error"}: ${error.message}`,
          ),
        ]
      : []),
    ...(verification?.mismatchTick === undefined
      ? []
      : [at(verification.mismatchTick, `${subject} diverges from the recording`)]),
    ...(scan?.lanes?.desyncs ?? []).map((tick) => at(tick, "The game flagged a desync")),
  ];
}

/** Its figure is that of the run which is furthest behind. */
function checkpointLanes(runs: ShownRun[], reachedTicks: LaneSources["checkpointTicks"]): Lane[] {
  const rangesByRun = runs.map(({ id, info: { firstTick } }) => {
    const lastTick = reachedTicks[id];
    return lastTick === undefined ? [] : [{ firstTick, lastTick }];
  });
  const shares = rangesByRun.flatMap((ranges, index) =>
    ranges.map((range) => spanOf(range) / spanOf(runs[index].info)),
  );
  if (shares.length === 0) return [];
  const summary = `${Math.floor(100 * Math.min(...shares.map((share) => (Number.isNaN(share) ? 1 : share))))}%`;
  return [{ kind: "progress", name: "Checkpoints", rangesByRun, summary }];
}

/** A dump has no keyframes, so the ticks that it has take their place. */
function stateLanes(runs: ShownRun[]): Lane[] {
  const lanes: Lane[] = [];
  if (runs.some(({ info }) => !info.dumpedRanges))
    lanes.push(
      tickLane(
        "Keyframes",
        runs.map(({ info }) => info.keyframeTicks),
      ),
    );
  const rangesByRun = runs.map(({ info }) => info.dumpedRanges ?? []);
  const count = Math.max(...rangesByRun.map(dumpedCountOf));
  if (count > 0) lanes.push({ kind: "progress", name: "Dumped", rangesByRun, summary: formatCount(count) });
  return lanes;
}

export interface LaneSources {
  runs: ShownRun[];
  scans: Record<string, RunScan | undefined>;
  checkpointTicks: Record<string, number | undefined>;
  bookmarks: Bookmark[];
  logLines: LogLine[];
  logged: Record<string, Logged | undefined>;
  divergentRanges: TickRange[];
  counts: ReadonlyMap<number, number>;
}

/** Inputs, events and the stored states are always there; any other lane appears once it has a mark. */
export function buildLanes({
  runs,
  scans,
  checkpointTicks,
  bookmarks,
  logLines,
  logged,
  divergentRanges,
  counts,
}: LaneSources): Lane[] {
  const marked = (name: string, lane: MarkLane): Lane =>
    tickLane(
      name,
      runs.map((run) => scans[run.id]?.lanes?.[lane] ?? []),
    );
  const problems = runs.flatMap((run) => problemsOf(run, scans[run.id]));
  const notes = bookmarks.map(({ tick, note }) => at(tick, note || "Bookmark"));
  const occasional: Lane[] = [
    marked("Ambient", "ambient"),
    marked("Rollbacks", "rollbacks"),
    marked("Markers", "markers"),
    marked("Writes", "writes"),
    { kind: "problems", name: "Problems", spans: problems, summary: formatCount(problems.length) },
    { kind: "bookmarks", name: "Bookmarks", spans: notes, summary: formatCount(notes.length) },
  ];
  const sampled = [...counts].sort(([left], [right]) => left - right);
  const divergence: Lane = {
    kind: "divergence",
    name: "Divergence",
    spans: divergentRanges.map((range) => ({ ...range, text: "The runs differ" })),
    counts: sampled,
    summary:
      sampled.length === 0 ? "" : formatCount(sampled.reduce((most, [, count]) => Math.max(most, count), 0)),
  };
  return [
    marked("Inputs", "inputs"),
    marked("Events", "events"),
    ...stateLanes(runs),
    ...checkpointLanes(runs, checkpointTicks),
    ...occasional.filter((lane) => lane.summary !== "0"),
    ...logLines.map((log) => ({
      ...tickLane(
        placeOf(placeIn(logged, runs[0], log)),
        runs.map((run) => logged[loggedKey(run, log)]?.ticks ?? []),
      ),
      hint: `The hits of the log line ${log.expression}${log.condition && ` if ${log.condition}`}`,
    })),
    ...(runs.length > 1 ? [divergence] : []),
  ];
}

export const indexOfTick = (ticks: number[], tick: number): number =>
  countBelow(ticks.length, (i) => ticks[i], tick);

/** What the lanes hold within `reach` ticks of a tick, for the pointer's tip. */
export function describeMarks(lanes: Lane[], tick: number, reach: number): string[] {
  return lanes.flatMap((lane) => {
    if (lane.kind === "progress") return [];
    if (lane.kind === "ticks") {
      const isNear = (ticks: number[]): boolean => ticks[indexOfTick(ticks, tick - reach)] <= tick + reach;
      return lane.ticksByRun.some(isNear) ? [lane.name] : [];
    }
    const near = lane.spans.filter((span) => span.firstTick <= tick + reach && span.lastTick >= tick - reach);
    const sample = lane.kind === "divergence" && lane.counts.findLast(([sampled]) => sampled <= tick + reach);
    if (near.length > 0 && sample)
      return [`Differing fields: ${formatCount(sample[1])} at tick ${formatCount(sample[0])}`];
    return [...new Set(near.map((span) => span.text))].slice(0, 3);
  });
}
