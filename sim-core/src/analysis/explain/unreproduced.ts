import type { Change } from "../../diff/index.ts";
import { recordsOf, scriptOf } from "../../replay/engine/script.ts";
import type { Replay, WorkOptions } from "../../replay/index.ts";
import { culpritAt } from "../culprit.ts";
import { findSuspects } from "../heaps/suspects.ts";
import { sourceLineOf } from "../source-line.ts";
import { isUnproven, type Verdict } from "./explanation.ts";
import { listPaths, outerVariablesOf } from "./hidden-wording.ts";
import { HIDDEN_STATE_REMEDY } from "./remedies.ts";
import { borrowsOtherBuild, hasOtherBuild, isReproduced, type Side } from "./side.ts";
import { listed } from "./wording.ts";

/** A rollback this many ticks before a divergence is worth a mention. */
const NEAR_ROLLBACK_TICKS = 30;

/** Whether a write between the tick before and this one would be in the file. */
function wouldHoldWrite(replay: Replay, tick: number): boolean {
  if (tick === replay.firstTick) return true;
  const isKept = (at: number): boolean => at > replay.lastTick || replay.recordedTickAtOrBefore(at) === at;
  return replay.header.states !== "keyframes" && isKept(tick) && isKept(tick - 1);
}

async function describeRollback({ replay, name }: Side, tick: number): Promise<string[]> {
  const records = await recordsOf(
    scriptOf(replay),
    Math.max(replay.firstTick, tick - NEAR_ROLLBACK_TICKS),
    tick,
  );
  const rollback = records.flatMap(({ marks }) => marks).findLast(({ kind }) => kind === "rollback");
  return rollback
    ? [
        `${name} had rolled back to tick ${rollback.tick}, so the cause may be a value that a rollback does not restore.`,
      ]
    : [];
}

/** What can be said of runs that the code at hand does not reproduce. */
export async function unreproducedVerdict(sides: readonly Side[]): Promise<Verdict> {
  const run = sides.length > 1 ? "both" : sides[0].label;
  const tickOf = (side: Side): number => side.reproduction!.divergenceTick!;
  const stranger = sides.find((side) => hasOtherBuild(side) || borrowsOtherBuild(side));
  if (stranger) {
    const holdsCode = stranger.replay.hasCode && !borrowsOtherBuild(stranger);
    return {
      cause: "unknown",
      run,
      sentences: [
        `${stranger.name} ${hasOtherBuild(stranger) ? "was" : "may have been"} recorded with another build, and the code used here diverges from it at tick ${tickOf(stranger)}.`,
        "Without running that build, there is no way to tell whether the cause is a code change or a bug in both builds.",
      ],
      remedy: holdsCode ? "Let the replay's own code run." : "Explain again with that build's code.",
      remedyCode: holdsCode ? "trust-code" : "give-build",
    };
  }
  const divergences = sides.map(
    (side) => `${side.name} diverges from its own replay at tick ${tickOf(side)}`,
  );
  const sentences = [
    `${listed(divergences)}: with the recorded inputs and ambient values, the code gives a different result.`,
  ];
  for (const side of sides) sentences.push(...(await describeRollback(side, tickOf(side))));
  const unwatched = sides.filter((side) => !wouldHoldWrite(side.replay, tickOf(side)));
  if (unwatched.length === 0) {
    sentences.push(
      "Nothing changed the state between steps there, so if the code is the same, it reads something that is not in its state.",
    );
    return { cause: "hidden-state", run, sentences, remedy: HIDDEN_STATE_REMEDY };
  }
  sentences.push(
    "The file does not hold the states around that tick, so the cause could be either a write between steps or state outside the hash.",
  );
  const names = listed(unwatched.map(({ name }) => name));
  const remedy = `Record ${names} again with \`states: "all"\`, or with \`states: { last: n }\` and run.flagDesync().`;
  return { cause: "unreproduced", run, sentences, remedy };
}

/** Adds, for a run whose heap cannot be made again, what the tick reads from outside the state. */
export async function withSuspects(
  verdict: Verdict,
  sides: readonly Side[],
  tick: number,
  changes: readonly Change[],
  work: WorkOptions,
): Promise<Verdict> {
  const reaches = ({ reproduction }: Side): boolean =>
    (reproduction?.divergenceTick ?? Infinity) >= tick && reproduction?.code.bundle !== undefined;
  const side = sides.filter(reaches).find(isReproduced) ?? sides.find(reaches);
  if (verdict.cause === "unknown" || !side?.reproduction) return verdict;
  const {
    engine,
    script,
    code: { bundle },
  } = side.reproduction;
  const suspects = await findSuspects(
    { engine, history: { script }, bundle: bundle!, work },
    tick,
    changes.map(({ path }) => path),
  );
  if (suspects.length === 0) return verdict;
  const [{ fedPath }] = suspects;
  const hidden = suspects.map(({ path }) => path);
  const culprits = suspects.flatMap(({ path, stack }) => {
    const reason = `It read ${path}${fedPath ? `, which fed the write to ${fedPath}` : ""}.`;
    return culpritAt(sourceLineOf(stack, bundle), {
      role: "read",
      proven: false,
      reason,
      path,
      run: side.label,
    });
  });
  const evidence = `${fedPath ? `The write to ${fedPath} depends on` : "That tick reads"} ${listPaths(hidden)}, which the state does not hold.`;
  return {
    ...verdict,
    summary:
      verdict.cause === "hidden-state"
        ? `The cause is state outside the hash, probably ${hidden[0]}.`
        : verdict.summary,
    hidden,
    culprits,
    outerVariables: outerVariablesOf(culprits),
    sentences: [
      ...verdict.sentences,
      `${evidence} That is only suspected, because a replay file does not store values outside the state.`,
    ],
  };
}

/** A replay that does not name its build may have been recorded before the code at hand was edited. */
export function doubtingCode(verdict: Verdict, sides: readonly Side[]): Verdict {
  const unnamed = sides.filter(
    (side) =>
      side.reproduction &&
      !isReproduced(side) &&
      !side.replay.hasCode &&
      side.replay.header.codeHash === undefined,
  );
  if (unnamed.length === 0 || !isUnproven(verdict)) return verdict;
  const names = listed(unnamed.map(({ name }) => name));
  const sentences = [
    ...verdict.sentences,
    `It is not known which build recorded ${names}, so a change to the code since then could also be the cause.`,
  ];
  // Two runs that differ from each other have a fault, whatever code is used here.
  if (sides.length > 1 || verdict.cause !== "hidden-state") return { ...verdict, sentences };
  return {
    ...verdict,
    cause: "unknown",
    summary: "The cause is either a change to the code since the recording, or state outside the hash.",
    sentences,
    remedy: `Make sure that this is the code that recorded ${names}. If it is, look for hidden state. ${HIDDEN_STATE_REMEDY}`,
  };
}
