import { isRestorable } from "../../simulation/snapshot.ts";
import { diffStates } from "../../diff/index.ts";
import { scriptOf } from "../../replay/engine/script.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { shownStateOf } from "../../simulation/index.ts";
import { restoreVerdict, withHiddenPath } from "./hidden-verdict.ts";
import { unreproducedVerdict, withSuspects } from "./unreproduced.ts";
import { type Experiment, findNeededFactors } from "./experiment.ts";
import type { Verdict } from "./explanation.ts";
import { configVerdict } from "./config-verdict.ts";
import { factorVerdict, seedVerdict } from "./factor-verdict.ts";
import { isSameData, mix } from "./factors.ts";
import { differingInputTicks, inputVerdict } from "./input-verdict.ts";
import { drawVerdict, writeVerdict } from "./outside-write.ts";
import { HIDDEN_STATE_REMEDY } from "./remedies.ts";
import { type Divergence, isReproduced, type Reproduced, type Side } from "./side.ts";
import { listed } from "./wording.ts";

const UNTESTED =
  "That difference first appears at the tick at which the runs diverge, but it could not be tested by re-simulation.";

/** Each run reproduces, and nothing that the files hold turns one into the other. */
async function unshownStateVerdict(
  { tick }: Divergence,
  sides: Reproduced[],
  work: WorkOptions,
): Promise<Verdict> {
  const unrestorable: Side[] = [];
  for (const side of sides) {
    const { engine, script, before } = side.reproduction;
    if (
      !before ||
      !script.header.snapshots ||
      !isRestorable(before) ||
      side.reproduction.canRestoreBefore === false
    )
      continue;
    if ((await engine.resultOf({ script, from: before, to: tick, work })) !== side.result)
      unrestorable.push(side);
  }
  const names = listed(unrestorable.map(({ name }) => name));
  return {
    cause: "hidden-state",
    run: unrestorable.length === 1 ? unrestorable[0].label : "both",
    sentences: [
      "The cause is state outside the hash: both runs reproduce that tick, " +
        "but giving one run the other's inputs and recorded values does not give it the other's state.",
      ...(names ? [`Restoring the state of tick ${tick - 1} changes the result of ${names}.`] : []),
    ],
    remedy: HIDDEN_STATE_REMEDY,
  };
}

const isWithin = (path: string, outer: string): boolean =>
  path.startsWith(outer) && /^($|[.[])/.test(path.slice(outer.length));

/** Whether the fields that differ had been made to differ from outside, before the step. */
async function isOutsideWrite({ sides, tick, changes }: Divergence): Promise<boolean> {
  const [ofA, ofB] = await Promise.all(sides.map(({ replay }) => scriptOf(replay).record(tick)));
  const write = ofA.write ?? ofB.write;
  if (!write) return false;
  const [a, b] = [ofA, ofB].map((record) => shownStateOf(record.write?.after ?? write.before));
  const written = diffStates(a, b).map(({ path }) => path);
  const isAlone = (await differingInputTicks(sides, tick, tick)).length === 0;
  return written.some((path) => isAlone || changes.some((change) => isWithin(change.path, path)));
}

/** Whether the other run's input changes this tick; undefined if neither run can be brought to it. */
async function inputMatters({ sides, tick }: Divergence, work: WorkOptions): Promise<boolean | undefined> {
  const own = sides.find(isReproduced) ?? sides.find(({ reproduction }) => reproduction?.before);
  if (!own?.reproduction) return undefined;
  const { engine, code, start, result } = own.reproduction;
  const other = { script: scriptOf(sides[own === sides[0] ? 1 : 0].replay), code };
  const { script } = mix(own.reproduction, other, ["input"]);
  return (await engine.resultOf({ script, from: start, to: tick, work })) !== result;
}

/** The causes that can be shown even where a run does not reproduce. */
async function plainVerdict(divergence: Divergence, work: WorkOptions): Promise<Verdict | undefined> {
  const { sides, tick, comparison } = divergence;
  const [a, b] = sides.map(({ replay }) => replay.header);
  if (tick === 0 && a.name !== b.name)
    return {
      cause: "unknown",
      sentences: ["The runs are of different simulations, and differ from their first state."],
      remedy: "Compare two runs of the same simulation.",
    };
  const startsAlike = tick === 0 && a.startsWithInit && b.startsWithInit;
  if (startsAlike && !isSameData(a.seed, b.seed)) return seedVerdict(sides, []);
  const hasCode = sides.some(({ reproduction }) => reproduction);
  if (startsAlike && !hasCode && !isSameData(a.config, b.config)) return configVerdict(sides, UNTESTED);
  if (await isOutsideWrite(divergence)) return writeVerdict(sides, tick, []);

  const inputTicks = await differingInputTicks(sides, (comparison.lastSameTick ?? tick) + 1, tick);
  if (inputTicks.length === 0) return undefined;
  const matters = await inputMatters(divergence, work);
  if (matters)
    return inputVerdict(
      sides,
      inputTicks[0],
      "Replaying that tick with the other run's input gives a different state.",
    );
  const isFirst = matters === undefined && (await differingInputTicks(sides, 0, tick))[0] === inputTicks[0];
  return isFirst ? inputVerdict(sides, inputTicks[0], UNTESTED) : undefined;
}

/** Whether a factor had to be changed before the tick itself, so that it acted through something that is not hashed. */
function actedEarlier({ cause, input, call }: Verdict, { firstTick, tick }: Experiment): boolean {
  return cause === "input" ? (input?.tick ?? tick) < tick : call !== undefined && firstTick < tick;
}

export interface DiagnoseOptions extends WorkOptions {
  /** From a caller that has found the cause itself. */
  verdict?: Verdict;
}

export async function diagnose(divergence: Divergence, work: DiagnoseOptions): Promise<Verdict> {
  if (work.verdict) return work.verdict;
  const { sides, tick, comparison } = divergence;
  const reproduced = sides.filter(isReproduced).sort((a, b) => a.replay.firstTick - b.replay.firstTick);
  if (reproduced.length === 2) {
    const found = await findNeededFactors(
      reproduced[0],
      reproduced[1],
      comparison.differingAssets.length > 0,
      work,
    );
    if (!found)
      return (await restoreVerdict(sides, tick, work)) ?? unshownStateVerdict(divergence, reproduced, work);
    const verdict = await factorVerdict(divergence, found.experiment, found.factors);
    return actedEarlier(verdict, found.experiment)
      ? withHiddenPath(verdict, reproduced, tick, work)
      : verdict;
  }
  const unreproduced = sides.filter((side) => side.reproduction && !isReproduced(side));
  const plain = await plainVerdict(divergence, work);
  if (plain && plain.cause !== "outside-write") {
    const also = unreproduced.map(
      ({ name, reproduction }) =>
        `${name} also diverges from its own replay, at tick ${reproduction!.divergenceTick}.`,
    );
    return { ...plain, sentences: [...plain.sentences, ...also] };
  }
  if (plain) return plain;
  for (const side of unreproduced) {
    const drawn = side.reproduction!.divergenceTick! >= tick && (await drawVerdict(side, work));
    if (drawn) return drawn;
  }
  if (unreproduced.length > 0)
    return (
      (await restoreVerdict(sides, tick, work)) ??
      withSuspects(await unreproducedVerdict(unreproduced), sides, tick, divergence.changes, work)
    );
  return {
    cause: "unknown",
    sentences: ["The replays hold no code, so no cause can be tested."],
    remedy: "Explain the runs again with the simulation's code.",
    remedyCode: "give-code",
  };
}
