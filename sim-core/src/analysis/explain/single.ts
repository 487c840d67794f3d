import { diffStates } from "../../diff/index.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import { recordsOf, scriptOf } from "../../replay/engine/script.ts";
import { reproduceFrom } from "../../replay/engine/reproduction.ts";
import type { Resimulation } from "../../replay/engine/resimulation.ts";
import {
  type Replay,
  type TickRecord,
  type Verification,
  verifyReplay,
  type WorkOptions,
} from "../../replay/index.ts";
import { shownStateOf } from "../../simulation/index.ts";
import { isRestorable } from "../../simulation/snapshot.ts";
import { culpritAt, finalCulprits } from "../culprit.ts";
import { describeSkippedSearch } from "../heaps/hidden-cause.ts";
import { formatLine, sourceLineOf } from "../source-line.ts";
import { describeBadKeyframe, restoredRunVerdict } from "./hidden-verdict.ts";
import { unreproducedVerdict, withSuspects } from "./unreproduced.ts";
import { emptyExplanation, type ExplainOptions, type Explanation, type Verdict } from "./explanation.ts";
import { drawVerdict, writeVerdict } from "./outside-write.ts";
import { locateWrite, writeCulprit } from "./locate.ts";
import { changedCodeVerdict } from "./code-verdict.ts";
import { reconsider } from "./reconsider.ts";
import { enginesFor, examine, isReproduced, type Side } from "./side.ts";
import { findTrail, rankCulprits } from "./traced-culprits.ts";
import { changesOf, describeChanges } from "./wording.ts";

const NAMES = [{ name: "the recording" }, { name: "the re-simulation" }] as const;
/** How many keyframes of a replay that plays from its start are also restored. */
const TRIED_KEYFRAMES = 4;

async function describeFailedRestore(engine: ReplayEngine, options: ExplainOptions): Promise<string[]> {
  const { replay } = engine;
  const ticks = replay.header.snapshots ? replay.keyframeTicks.slice(1, TRIED_KEYFRAMES + 1) : [];
  for (const tick of ticks) {
    const to = Math.min(replay.lastTick, 2 * tick - replay.keyframeTickAtOrBefore(tick - 1)!);
    const from = await replay.recordedState(tick);
    if (!from || !isRestorable(from)) continue;
    const last = (await recordsOf(engine.script, tick, to)).findLast(({ hash }) => hash !== undefined)!;
    if ((await engine.resultOf({ from, to: last.tick, work: options })) === last.hash) continue;
    let matchedTick = tick - 1;
    const onTick = (run: Resimulation, record: TickRecord): boolean =>
      run.matches(record) === false || ((matchedTick = record.tick), false);
    await engine.resultOf({ from, to: last.tick, onTick, work: options });
    const divergence = `When the run is restored from its keyframe at tick ${tick}, it diverges by tick ${matchedTick + 1}.`;
    return [`${divergence} ${await describeBadKeyframe(engine, from, matchedTick + 1, options)}`];
  }
  return [];
}

function divergenceTickOf({ mismatch, error }: Verification): number | undefined {
  return mismatch?.tick ?? (error?.recorded ? undefined : error?.tick);
}

function describeReproduced({ firstTick, lastTick, failure }: Replay, { error }: Verification): string[] {
  const line = error?.stack.at(0);
  const at = line ? ` at ${formatLine(line)}` : "";
  return [
    `The replay reproduces: every hash from tick ${firstTick} to ${lastTick} matches.`,
    ...(error && failure
      ? [`As recorded, tick ${error.tick} throws${at}: ${failure.name}: ${failure.message}`]
      : []),
  ];
}

/** Where hashes are sparse, the first one that differs may come well after the divergence. */
async function describeUnhashed(replay: Replay, tick: number): Promise<string[]> {
  let earliest = tick;
  while (earliest > replay.firstTick && (await replay.record(earliest - 1)).hash === undefined) earliest--;
  return earliest < tick
    ? [`Not every tick has a hash, so it may have diverged as early as tick ${earliest}.`]
    : [];
}

async function verdictOn(side: Side, truth: Side, tick: number, work: WorkOptions): Promise<Verdict> {
  const { engine, code: ownCode } = truth.reproduction!;
  const own =
    ownCode === side.reproduction?.code
      ? side.reproduction
      : isReproduced(truth) && truth.reproduction.start === undefined
        ? truth.reproduction
        : await reproduceFrom(engine, tick, undefined, work);
  if (own.divergenceTick === undefined && own !== side.reproduction)
    return changedCodeVerdict(own, side.reproduction!, work);
  const { write } = await scriptOf(side.replay).record(tick);
  if (write && !(side.replay.header.snapshots && isRestorable(write.after)))
    return { ...(await writeVerdict([side, side], tick, [])), run: "a" };
  const changes =
    truth.state && own.after ? diffStates(shownStateOf(truth.state), shownStateOf(own.after)) : [];
  const unreproduced = {
    ...side,
    reproduction: { ...own, divergenceTick: own.divergenceTick ?? tick },
    result: truth.result,
  };
  return (
    (await drawVerdict(unreproduced, work)) ??
    (await restoredRunVerdict(unreproduced, tick, work)) ??
    withSuspects(await unreproducedVerdict([unreproduced]), [unreproduced], tick, changes, work)
  );
}

/** Explains why a replay does not come out as it was recorded, when it is played from its first tick. */
export async function explainSingle(replay: Replay, options: ExplainOptions): Promise<Explanation> {
  const engine = new ReplayEngine(replay, { code: options.code });
  const code = await engine.code();
  const verification = await verifyReplay(replay, { ...options, code });
  const tick = divergenceTickOf(verification);
  if (tick === undefined) {
    const notices = [...verification.notices, ...(await describeFailedRestore(engine, options))];
    return emptyExplanation("none", describeReproduced(replay, verification), notices);
  }

  const run = { label: "a", name: options.names?.[0] ?? "the run", replay } as const;
  const reproduction = await reproduceFrom(engine, tick, undefined, options);
  const engines = await enginesFor(engine, options);
  const truth = await examine(run, engines.slice(-1), tick, options);
  const found = await verdictOn({ ...run, reproduction }, truth, tick, options);
  const verdict = await reconsider(found, [truth], options);
  const { cause, run: atFault, remedy, remedyCode, sentences } = verdict;
  const { after } = reproduction;
  const changes = truth.state && after ? diffStates(shownStateOf(truth.state), shownStateOf(after)) : [];
  const { stateBeforeStep } = truth;
  const witnesses = [{ label: "b", reproduction, stateBeforeStep } as const, ...[truth].filter(isReproduced)];
  const write = cause === "outside-write" ? undefined : await locateWrite(changes, witnesses, options);
  const { source, stack, excerpt } = write ?? sourceLineOf(verification.error?.stack, code.bundle);
  const paths = changes.map(({ path }) => path);
  const pair =
    isReproduced(truth) && cause === "code"
      ? {
          runs: { a: truth.reproduction, b: reproduction },
          names: { a: NAMES[0].name, b: NAMES[1].name },
          paths,
        }
      : undefined;
  const thrown = sourceLineOf(verification.error?.stack, code.bundle);
  const symptom = [
    ...culpritAt(thrown, { role: "throw", proven: true, reason: "It throws.", run: "b" }),
    ...writeCulprit(write),
  ];
  const culprits = rankCulprits(verdict, await findTrail(verdict, pair, options), symptom);
  const detail =
    verification.error?.message ??
    (changes.length > 0 ? `${describeChanges(changes, NAMES)}.` : "its hash differs.");
  return {
    ...{ cause, tick, run: atFault, remedy, remedyCode, source, stack, excerpt },
    summary: verdict.summary ?? sentences[0],
    culprits: finalCulprits(culprits, (label) => (label === "a" ? truth.reproduction?.code : code)?.bundle),
    hidden: verdict.hidden ?? [],
    ...changesOf(changes),
    sourceRun: write?.run,
    outerVariables: verdict.outerVariables ?? [],
    spread: [],
    sentences: [
      `The replay does not reproduce from tick ${tick}: ${detail}`,
      ...(await describeUnhashed(replay, tick)),
      ...sentences,
      ...(write?.source ? [`${write.path} is written at ${formatLine(write.source)}.`] : []),
    ],
    notices: [...verification.notices, ...describeSkippedSearch([engine, ...engines])],
  };
}
