import { isRetickError, messageOf } from "../../errors.ts";
import { reproduce, type Reproduction, startsOf } from "../../replay/engine/reproduction.ts";
import { isSimulationFault, type Start } from "../../replay/engine/resimulation.ts";
import type { Script } from "../../replay/engine/script.ts";
import type { WorkOptions } from "../../replay/index.ts";
import type { CodeSource, SimulationBundle } from "../../simulation/index.ts";
import { type Culprit, culpritAt, distinctCulprits } from "../culprit.ts";
import { counted } from "../shown.ts";
import { clipLine, sourceLineOf } from "../source-line.ts";
import { findLinesRun } from "../trace/queries.ts";
import { BuildDiff, type Edit, MAX_CHANGED_LINES } from "./builds/build-diff.ts";
import { type SourceChange, SourceChanges } from "./builds/source-changes.ts";
import { findNeeded, triesFor } from "./experiment.ts";
import type { RunLabel, Verdict } from "./explanation.ts";
import { hasOtherBuild, isReproduced, type Side } from "./side.ts";
import { listed } from "./wording.ts";

const MAX_CULPRITS = 8;
/** With fewer tries than this for each group of edits, those that did not run are left out first. */
const TRIES_PER_GROUP = 2;
/** A mixed build that loops this much more than the second build did is taken to be stuck. */
const LOOP_LIMIT = { factor: 4, extra: 1_000_000 };

/** Two builds, and a run whose tick comes out differently on each. */
export interface BuildPair {
  /** The tick on the build of the run `label`. */
  own: Reproduction;
  label: RunLabel;
  other: Reproduction;
  /** With the other build, these give the other run's tick. */
  script: Script;
  start: Start | undefined;
}

/** The edits whose lines ran in the tick, or gave a value that it read. `side` is the build that `run` has. */
async function editsThatRan(
  diff: BuildDiff,
  run: Reproduction,
  side: RunLabel,
  work: WorkOptions,
): Promise<Edit[]> {
  const lines = await findLinesRun(run, work);
  return lines ? diff.edits.filter((edit) => diff.touches(edit, side, lines)) : diff.edits;
}

/** The fewest edits that give the tick as the other build does. `isMinimal` is false where the tries ran out. */
async function findNeededEdits(
  diff: BuildDiff,
  { own, other, label, script, start }: BuildPair,
  work: WorkOptions,
): Promise<{ edits: readonly Edit[]; isMinimal: boolean }> {
  if (diff.edits.length === 1) return { edits: diff.edits, isMinimal: true };
  const { engine, tick } = own;
  let [loopCount, loopLimit] = [0, Infinity];
  const onLoop = (): void => {
    if (++loopCount > loopLimit) throw new Error("A loop in the mixed build does not end.");
  };
  // The diff goes from A to B, so for B's run the edits to take from the other build are those to leave out.
  const outcomeWith = async (taken: readonly Edit[]): Promise<number | string> => {
    loopCount = 0;
    const edits = label === "a" ? taken : diff.edits.filter((edit) => !taken.includes(edit));
    try {
      return (
        await engine.run({ script, code: diff.mixed(edits, onLoop), from: start, to: tick, work })
      ).hash();
    } catch (error) {
      if (!isSimulationFault(error) && !isRetickError(error, "bad-simulation")) throw error;
      return `${error.tick} ${messageOf(error.cause ?? error)}`;
    }
  };
  const goal = await outcomeWith(diff.edits);
  loopLimit = loopCount * LOOP_LIMIT.factor + LOOP_LIMIT.extra;

  const budget = { tries: triesFor(tick, start) };
  const suffices = async (edits: readonly Edit[]): Promise<boolean> => (await outcomeWith(edits)) === goal;
  let groups: readonly Edit[][] = diff.groupsOf(diff.edits);
  if (groups.length * TRIES_PER_GROUP > budget.tries) {
    const ran = [
      ...(await editsThatRan(diff, own, label, work)),
      ...(await editsThatRan(diff, other, label === "a" ? "b" : "a", work)),
    ];
    const likely = groups.filter((group) => group.some((edit) => ran.includes(edit)));
    if (likely.length < groups.length && (await suffices(likely.flat()))) groups = likely;
  }
  groups = await findNeeded(groups, (some) => suffices(some.flat()), budget);
  const edits = groups.some(({ length }) => length > 1)
    ? await findNeeded(groups.flat(), suffices, budget)
    : groups.flat();
  return { edits, isMinimal: budget.tries > 0 };
}

function culpritOf(
  diff: BuildDiff,
  { frame, side, hunk }: SourceChange,
  facts: Pick<Culprit, "proven" | "reason" | "values">,
): Culprit[] {
  return culpritAt(sourceLineOf([frame], diff[side].bundle), { role: "change", run: side, hunk, ...facts });
}

/** Changed statements come first, and then new declarations. Lines that only rename matter if nothing else does. */
function culpritsOf(diff: BuildDiff, edits: readonly Edit[], proven: boolean): Culprit[] {
  const sources = new SourceChanges(diff);
  const rankOf = (edit: Edit): number => (diff.isDeclaring(edit) ? 2 : diff.isRenaming(edit) ? 1 : 0);
  const hasStatement = edits.some((edit) => rankOf(edit) === 0 && sources.of(edit));
  const changes = edits
    .filter((edit) => !hasStatement || rankOf(edit) !== 1)
    .sort((one, other) => rankOf(one) - rankOf(other))
    .flatMap((edit) => {
      const change = sources.of(edit);
      return change ? { edit, ...change } : [];
    });
  const inSources = changes.filter(({ hunk }) => hunk);
  // A line that was replaced is one edit that removes it and one that adds the new line.
  const isReplaced = ({ side, edit }: (typeof changes)[number]): boolean =>
    side === "a" && changes.some((other) => other.side === "b" && other.edit.around === edit.around);
  const found = (inSources.length > 0 ? inSources : changes).filter((change) => !isReplaced(change));
  return found.slice(0, MAX_CULPRITS).flatMap((change) => {
    if (change.hunk) {
      const reason = change.side === "a" ? "This line was removed." : "This line differs between the builds.";
      return culpritOf(diff, change, { proven, reason });
    }
    const [a, b] = (["a", "b"] as const).map((side) =>
      clipLine(change.edit.pairs.find((pair) => pair[side])?.[side]!.key.trim() ?? "nothing"),
    );
    const reason =
      "This line has the same change as the compiled code at fault, so the compiler may have copied its value there.";
    return [
      ...sources
        .originsOf(change.edit)
        .flatMap((origin) => culpritOf(diff, origin, { proven: false, reason })),
      ...culpritOf(diff, change, {
        proven,
        reason: "The compiled code of this line differs.",
        values: { a, b },
      }),
    ];
  });
}

function describeFound(diff: BuildDiff, culprits: readonly Culprit[], isMinimal: boolean): string {
  if (culprits.length === 0)
    return "The change that matters is not in your source files. It is in the code that Retick adds to each bundle.";
  const all = `The bundles differ in ${counted(diff.edits.length, "place")}`;
  if (!isMinimal)
    return `${all}. The search reached its limit before testing them all, so some of the lines listed may not matter.`;
  return diff.edits.length === 1
    ? `${all} only.`
    : `${all}. The changes listed, with the code that they depend on, are enough to give the other build's result at that tick.`;
}

const diffOf = (own: SimulationBundle, label: RunLabel, other: SimulationBundle): BuildDiff | undefined =>
  label === "a" ? BuildDiff.of(own, other) : BuildDiff.of(other, own);

function summaryOf(culprits: readonly Culprit[]): string {
  const places = distinctCulprits(culprits.filter(({ hunk }) => hunk));
  const files = listed([...new Set(places.map(({ file }) => file))]);
  if (places.length === 0) return "The cause is the code: the runs were recorded with different builds.";
  return `The cause is the code: the builds differ in ${places.length === 1 ? "a line" : "lines"} of ${files}.`;
}

/** Names the changed lines without which the other build would give the tick as the own build does. */
export async function codeVerdict(
  builds: BuildPair,
  evidence: string,
  remedy: string,
  work: WorkOptions,
): Promise<Verdict> {
  const { own, other, label } = builds;
  const verdictOf = (culprits: Culprit[], ...sentences: string[]): Verdict => ({
    cause: "code",
    culprits,
    sentences: [summaryOf(culprits), evidence, ...sentences],
    remedy,
  });
  if (!own.code.bundle || !other.code.bundle) return verdictOf([]);
  const diff = diffOf(own.code.bundle, label, other.code.bundle);
  if (!diff)
    return verdictOf(
      [],
      `The bundles differ in over ${MAX_CHANGED_LINES} lines, which is too many to search for the one at fault.`,
    );
  const { edits, isMinimal } = await findNeededEdits(diff, builds, work);
  const culprits = culpritsOf(diff, edits, isMinimal);
  return verdictOf(culprits, describeFound(diff, culprits, isMinimal));
}

/** For a tick that its own build reproduces, and that comes out otherwise in `changed`, from the first tick on other code. */
export async function changedCodeVerdict(
  own: Reproduction,
  changed: Reproduction,
  work: WorkOptions,
): Promise<Verdict> {
  const { engine, script, tick } = own;
  let start: Start | undefined;
  for (const from of startsOf(own).filter((near) => near && !near.byCheckpoint)) {
    const resultOn = (code: CodeSource): Promise<unknown> =>
      engine.resultOf({ script, code, from, to: tick, work });
    if (
      !start &&
      (await resultOn(changed.code)) === changed.result &&
      (await resultOn(own.code)) === own.result
    )
      start = from;
  }
  return codeVerdict(
    { own, label: "a", other: changed, script, start },
    "The replay's own code reproduces that tick, but the code that you gave does not.",
    "If the change is intended, record the replay again. Otherwise undo it.",
    work,
  );
}

/** Where a run's own build may not run, it can still be read: the changes that ran on the code at hand are suspects. */
export async function suspectingChanges(
  verdict: Verdict,
  sides: readonly Side[],
  work: WorkOptions,
): Promise<Verdict> {
  const side =
    verdict.remedyCode === "trust-code"
      ? sides.find((side) => hasOtherBuild(side) && !isReproduced(side))
      : undefined;
  const [found, recorded] = [side?.reproduction, await side?.replay.code()];
  if (!side || !found?.code.bundle || !recorded) return verdict;
  const diff = diffOf(recorded, side.label, found.code.bundle);
  if (!diff) return verdict;
  const run =
    found.divergenceTick === found.tick ? found : await reproduce(found.engine, found.divergenceTick!, work);
  const culprits = culpritsOf(
    diff,
    await editsThatRan(diff, run, side.label === "a" ? "b" : "a", work),
    false,
  );
  if (culprits.length === 0) return verdict;
  return {
    ...verdict,
    summary: "The cause is suspected to be the code: the builds differ in lines that the tick uses.",
    culprits,
  };
}
