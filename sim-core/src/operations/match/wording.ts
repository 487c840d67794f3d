import { listed, listedOf } from "../../analysis/explain/wording.ts";
import { counted } from "../../analysis/shown.ts";
import type { GroupedRun, Split } from "./grouping.ts";
import { decodePeerName } from "./peer-name.ts";
import type { HashTrack } from "./hash-track.ts";
import type { Divergence, RunCourse } from "./sweep.ts";

const MAX_LISTED = 6;
const NUMBER_WORDS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

type Named = readonly Pick<GroupedRun, "name">[];

const inWords = (count: number): string => NUMBER_WORDS.at(count) ?? String(count);

function listedBriefly(items: readonly string[]): string {
  return items.length > MAX_LISTED ? listedOf(items.slice(0, MAX_LISTED - 1), items.length) : listed(items);
}

const namesOf = (chosen: readonly number[], runs: Named): string =>
  listedBriefly(chosen.map((run) => runs[run].name));

/** "p3" for match/p3.replay, with as many of its folders as tell it from another file of that name. */
export function shortNames(paths: readonly string[]): string[] {
  const steps = paths.map((path) =>
    decodePeerName(path)
      .replace(/(?<=[^\\/])\.replay$/i, "")
      .split(/[\\/]/),
  );
  const endOf = (at: number, count: number): string => steps[at].slice(-count).join("/");
  return steps.map((own, at) => {
    for (let count = 1; count <= own.length; count++) {
      const name = endOf(at, count);
      if (steps.every((_, other) => other === at || endOf(other, count) !== name)) return name;
    }
    // The browser gives no folders for a dropped file.
    const twins = [...steps.keys()].filter((other) => steps[other].join("/") === own.join("/"));
    return twins.length > 1 ? `${own.at(-1)} (${twins.indexOf(at) + 1})` : own.join("/");
  });
}

/** Such as "p3 diverged from the other four at tick 140." */
export function describeSplit(split: Omit<Split, "pairs">, runs: Named): string {
  const { tick, earliestTick, isTie, isInMinority, rejoinTick, unlistedCount } = split;
  const [diverged, others] = [namesOf(split.runs, runs), namesOf(split.others, runs)];
  const when = earliestTick < tick ? `between ticks ${earliestTick} and ${tick}` : `at tick ${tick}`;
  const what = isTie
    ? `${diverged} diverged from ${others} ${when}`
    : `${diverged} diverged from ${isInMinority ? others : `the other ${inWords(split.others.length)}`} ${when}`;
  return [
    `${what}${rejoinTick === undefined ? "" : `, and agreed with the majority again at tick ${rejoinTick}`}.`,
    isInMinority && "Both sides had already diverged from the majority.",
    isTie && !isInMinority && "It is a tie, so there is no majority to show which side is wrong.",
    unlistedCount > 0 && `That happens ${counted(unlistedCount, "more time")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeSplits(splits: readonly Omit<Split, "pairs">[], runs: Named): string {
  const first = describeSplit(splits[0], runs);
  return splits.length === 1 ? first : `${first} It is the first of ${splits.length} splits.`;
}

export function describeUnconfirmed({ tick, runs: diverged }: Divergence, runs: Named): string {
  return `The unconfirmed ticks of ${namesOf(diverged, runs)} differ from the others' from tick ${tick} on. That may be a desync or a misprediction; call \`run.confirm\` in the game to tell them apart.`;
}

interface Coverage {
  runs: readonly GroupedRun[];
  tracks: readonly HashTrack[];
  /** Of the runs that are of the match. */
  courses: ReadonlyMap<number, RunCourse>;
}

/** For runs without a split. */
export function describeAgreement({ runs, tracks, courses }: Coverage, areLinked: boolean): string {
  if (courses.size < 2 && runs.some(({ isComparedByValue }) => isComparedByValue))
    return "The hashes of a dump cannot be compared with those of a recording.";
  if (courses.size < 2) return "No two of the runs are from the same match, so nothing was compared.";
  const ranges = [...courses.values()].flatMap(({ comparedRange }) => comparedRange ?? []);
  if (ranges.every(({ firstTick, lastTick }) => firstTick === lastTick))
    return "The runs have no final, hashed step in common, so nothing was compared.";
  if (!areLinked)
    return "No hashes differ, but some of the runs have no final, hashed step in common with the others, so they could not all be compared.";
  const firstTick = Math.min(...ranges.map((range) => range.firstTick));
  const lastTick = Math.max(...ranges.map((range) => range.lastTick));
  const subject =
    courses.size < runs.length ? namesOf([...courses.keys()], runs) : `The ${inWords(courses.size)} runs`;
  const [firstRun] = courses.keys();
  const shared = tracks[firstRun].replay.header.imported ? "a state" : "a hash";
  return `${subject} agree from tick ${firstTick} to ${lastTick}, wherever two of them have ${shared}.`;
}

export function describeLeftOut(runs: readonly GroupedRun[], doubtful: readonly number[]): string[] {
  return [
    ...runs.flatMap(({ name, leftOut }) => {
      if (!leftOut) return [];
      return `${name} ${leftOut.kind === "other-match" ? "is from another match" : "was left out"}: ${leftOut.reason}.`;
    }),
    ...(doubtful.length > 0
      ? [
          `${namesOf(doubtful, runs)} may be from another match. There are too few inputs to tell whether it is, or whether it started from a wrong state.`,
        ]
      : []),
  ];
}

/** Says which ticks of which runs the answer does not cover. */
export function describeCoverage({ runs, tracks, courses }: Coverage, isLive: boolean): string[] {
  const members = [...courses.keys()];
  if (members.length < 2) return [];
  const firstTick = Math.min(...members.map((run) => runs[run].firstTick));
  const lastTick = Math.max(...members.map((run) => runs[run].lastTick));
  const list = (
    heading: string,
    itemOf: (run: GroupedRun, track: HashTrack, course: RunCourse) => string | false,
  ): string[] => {
    const items = members.flatMap((run) => {
      const item = itemOf(runs[run], tracks[run], courses.get(run)!);
      return item === false ? [] : `${runs[run].name} ${item}`.trim();
    });
    return items.length > 0 ? [`${heading}: ${listedBriefly(items)}.`] : [];
  };
  const ticks = (first: number, last: number): string[] =>
    first > last ? [] : [first === last ? `tick ${first}` : `ticks ${first} to ${last}`];
  return [
    ...members.flatMap((run) => {
      const { damage, replay } = tracks[run];
      if (damage) return `${runs[run].name} was compared only up to tick ${runs[run].lastTick}. ${damage}`;
      return replay.corrupt ? `${runs[run].name}: ${replay.damage}` : [];
    }),
    ...list("Joined late", (run, _, { joinedRun, joinsAfterMajority }) => {
      const when = `at tick ${run.firstTick}`;
      if (joinsAfterMajority)
        return `${when} (after the majority had ended, so its start could not be checked)`;
      if (joinedRun !== undefined)
        return `${when} (with the state of ${runs[joinedRun].name}, not of the majority)`;
      return run.firstTick > firstTick && when;
    }),
    ...list(
      "Ended early",
      (run, { damage, replay }) =>
        run.lastTick < lastTick &&
        !damage &&
        !replay.failure &&
        (replay.complete || !isLive) &&
        `at tick ${run.lastTick}`,
    ),
    ...list("Threw", (_, { replay: { failure } }) => failure !== undefined && `at tick ${failure.tick}`),
    ...list(
      "Not confirmed, so a difference there may be a misprediction",
      (run, { finalTick }) => finalTick < run.lastTick && `after tick ${finalTick}`,
    ),
    ...list("Not compared with any other run", (run, { judgedTick }, { comparedRange }) => {
      if (!comparedRange) return "at any tick";
      const missed = [
        ...ticks(run.firstTick, comparedRange.firstTick - 1),
        ...ticks(comparedRange.lastTick + 1, judgedTick),
      ];
      return missed.length > 0 && `at ${missed.join(" and ")}`;
    }),
    ...list(
      "Not hashed at every tick, so a difference that ends before the next hash is not detected",
      (_, { isSparse, replay }) => isSparse && !replay.header.imported && "",
    ),
    ...list(
      "Not dumped at every tick, so a difference that ends within a gap is not detected",
      (_, { isSparse, replay }) => isSparse && replay.header.imported !== undefined && "",
    ),
  ];
}
