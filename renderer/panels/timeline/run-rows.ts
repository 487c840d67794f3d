// What the lane of each open run says.
import type { GroupedRun } from "retick";
import { formatCount } from "../../format.ts";
import { withoutGaps } from "../../model/dumped-ticks.ts";
import type { MatchAnswer, MatchSplit } from "../../model/match.ts";
import { spanOf } from "../../model/playback.ts";
import type { Run, UnopenedFile } from "../../model/runs.ts";
import type { TickRange } from "../../protocol/views.ts";

/** Ranges that are closer than this share of the visible ticks are drawn as one. */
const LEAST_GAP_SHARE = 1 / 400;
const TONES = ["differs", "warning", "plain"] as const;

export interface RunRow {
  key: string;
  name: string;
  /** Absent for a file that could not be opened. */
  run?: Run;
  /** The ticks that could be read. */
  ranges: TickRange[];
  divergentRanges: TickRange[];
  tone: (typeof TONES)[number];
  /** A few words, and the sentence behind them. */
  mark?: { text: string; title: string };
  /** The first split in which it diverged. */
  split?: MatchSplit;
}

type Standing = Pick<RunRow, "tone" | "mark" | "split">;

const standing = (tone: RunRow["tone"], text: string, title: string): Standing => ({
  tone,
  mark: { text, title },
});

function standingOf({ info }: Run, grouped: GroupedRun, split: MatchSplit | undefined): Standing {
  const { name, leftOut, divergentRanges, comparedTickCount, isComparedByValue, lastTick } = grouped;
  if (split) {
    const text = `${split.isTie ? "split" : "diverged"} ${split.earliestTick < split.tick ? "by" : "at"} ${formatCount(split.tick)}`;
    return { ...standing("differs", text, split.headline), split };
  }
  if (divergentRanges.length > 0) {
    const tick = formatCount(divergentRanges[0].firstTick);
    return standing(
      "differs",
      `differs from ${tick}`,
      `From tick ${tick}, ${name} has the same state as a run that diverged from the majority.`,
    );
  }
  if (leftOut)
    return standing(
      "warning",
      leftOut.kind === "other-match" ? "other match" : "not compared",
      `${name} was left out: ${leftOut.reason}.`,
    );
  if (info.corrupt || lastTick < info.lastTick)
    return standing("warning", "damaged", `${name} was compared only up to tick ${formatCount(lastTick)}.`);
  if (isComparedByValue)
    return standing("plain", "by value", "A dump and a recording are compared by their values.");
  if (comparedTickCount === 0)
    return standing(
      "warning",
      "not compared",
      `No other run has a hash for any of the final ticks of ${name}.`,
    );
  return { tone: "plain" };
}

function rowOf(run: Run, all: Run[], answer: MatchAnswer | undefined): RunRow {
  const row = {
    key: run.id,
    name: run.name,
    run,
    ranges: withoutGaps([run.info], [run]),
    divergentRanges: [],
  };
  const at = answer?.runIds.indexOf(run.id);
  if (!answer || at === undefined) return { ...row, tone: "plain" };
  if (at === -1) {
    const title = run.bytes
      ? "This run was made in the app, so it does not count as a peer of the match."
      : "This file is open twice.";
    return { ...row, ...standing("plain", "not counted", title) };
  }
  const grouped = answer.runs[at];
  const hasNamesake = all.some((other) => other !== run && other.name === run.name);
  const split = answer.splits.find(({ runs }) => runs.includes(at));
  return {
    ...{ ...row, name: hasNamesake ? grouped.name : run.name },
    ranges: withoutGaps([grouped], [run]),
    divergentRanges: withoutGaps(grouped.divergentRanges, [run]),
    ...standingOf(run, grouped, split),
  };
}

/** Runs that diverged come first, so that they are visible in a long list. */
export function buildRunRows(
  all: Run[],
  unopened: UnopenedFile[],
  answer: MatchAnswer | undefined,
): RunRow[] {
  const rows: RunRow[] = [
    ...unopened.map(({ name, error }, at) => ({
      ...{ key: `unopened-${at}`, name, ranges: [], divergentRanges: [] },
      ...standing("warning", "not opened", error),
    })),
    ...all.map((run) => rowOf(run, all, answer)),
  ];
  const firstTickOf = ({ divergentRanges }: RunRow): number => divergentRanges.at(0)?.firstTick ?? 0;
  return rows.sort(
    (a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone) || firstTickOf(a) - firstTickOf(b),
  );
}

/** A difference can come and go thousands of times, so this returns only what the screen can tell apart. */
export function rangesInView(ranges: TickRange[], visible: TickRange): TickRange[] {
  const drawn: TickRange[] = [];
  for (const { firstTick, lastTick } of ranges) {
    if (lastTick < visible.firstTick || firstTick > visible.lastTick) continue;
    const last = drawn.at(-1);
    if (last && firstTick - last.lastTick < LEAST_GAP_SHARE * spanOf(visible)) last.lastTick = lastTick;
    else drawn.push({ firstTick, lastTick });
  }
  return drawn;
}
