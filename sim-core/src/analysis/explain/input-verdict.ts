import { equalBytes } from "../../bits/equal-bytes.ts";
import { type Script, scriptOf } from "../../replay/engine/script.ts";
import type { TickRecord } from "../../replay/index.ts";
import { decodeInert, encodeInert } from "../../simulation/snapshot.ts";
import { type PathSegment, ROOT_PATH } from "../../state/index.ts";
import { counted } from "../shown.ts";
import { type Experiment, findTurningPoint } from "./experiment.ts";
import type { InputPattern, Verdict } from "./explanation.ts";
import { type Factor, forEachRecordPair, type Given } from "./factors.ts";
import { findInputPattern, MAX_SHIFT_TICKS, PATTERN_TICKS } from "./input-pattern.ts";
import { describeFields, describeOthers, findNeededFields, pathOf } from "./needed-fields.ts";
import type { Side } from "./side.ts";
import { describeDifference } from "./wording.ts";

type Pair = readonly [Side, Side];

const NOT_THE_SIMULATION = "The fault is in the code that delivers inputs, not in the simulation.";
const REMEDIES: Record<InputPattern["kind"], string> = {
  shifted: `Send each input with the number of its tick, and apply it at that tick on every peer. ${NOT_THE_SIMULATION}`,
  dropped: `Step a tick only when all its inputs have arrived, or roll back for a late one. ${NOT_THE_SIMULATION}`,
  doubled: `Apply each input once: number them, and drop one that arrives again. ${NOT_THE_SIMULATION}`,
  changed:
    "Give every peer the same input for each tick, in the same order, and have the sender also step with the input as the others decode it. " +
    "If that field is local to a peer, the simulation must not read it.",
};

const scriptsOf = ([a, b]: Pair): [Script, Script] => [scriptOf(a.replay), scriptOf(b.replay)];

export async function differingInputTicks(
  sides: Pair,
  firstTick: number,
  lastTick: number,
): Promise<number[]> {
  const ticks: number[] = [];
  await forEachRecordPair(scriptsOf(sides), firstTick, lastTick, (ofA, ofB) => {
    if (!equalBytes(ofA.input, ofB.input)) ticks.push(ofA.tick);
  });
  return ticks;
}

/** The run with the other's inputs up to `tick`, where it gets `input` if that is given, and with its own after that. */
function swappingUpTo(
  experiment: Experiment,
  factors: readonly Factor[],
  tick: number,
  input?: Uint8Array,
): Given {
  const swapped = experiment.taking(factors);
  const unswapped = experiment.taking(factors.filter((factor) => factor !== "input")).script;
  const patched = (record: TickRecord): TickRecord =>
    input && record.tick === tick ? { ...record, input } : record;
  const script: Script = {
    ...swapped.script,
    record: async (at) => patched(await (at > tick ? unswapped : swapped.script).record(at)),
    async *records(firstTick, lastTick) {
      for await (const batch of swapped.script.records(firstTick, Math.min(tick, lastTick)))
        yield batch.map(patched);
      yield* unswapped.records(Math.max(firstTick, tick + 1), lastTick);
    },
  };
  return { ...swapped, script };
}

/** Of the ticks whose inputs differ, the one whose input changes the state. */
async function findGuiltyInputTick(experiment: Experiment, factors: readonly Factor[]): Promise<number> {
  const ticks = await differingInputTicks(
    [experiment.own, experiment.other],
    experiment.firstTick,
    experiment.tick,
  );
  const outcomeUpTo = (tick: number): Promise<unknown> =>
    experiment.run(swappingUpTo(experiment, factors, tick));
  const outcomeWithout = ticks.length > 1 ? await outcomeUpTo(ticks[0] - 1) : undefined;
  const count = await findTurningPoint(
    ticks.length,
    async (swapCount) => (await outcomeUpTo(ticks[swapCount - 1])) !== outcomeWithout,
  );
  return ticks[count - 1];
}

function describePattern({ kind, run, tick, shiftTicks, path }: InputPattern, [a, b]: Pair): string[] {
  const [name, other] = run === "a" ? [a.name, b.name] : [b.name, a.name];
  const part = path === ROOT_PATH ? "" : ` (${path})`;
  if (kind === "shifted") {
    return [
      `From tick ${tick}, the inputs${part} of ${name} are those of ${other}, shifted ${counted(shiftTicks, "tick")} late.`,
    ];
  }
  const rest =
    shiftTicks === 0 ? "" : `, and the rest are shifted one tick ${kind === "dropped" ? "early" : "late"}`;
  if (kind === "dropped")
    return [`${name} dropped the input${part} that ${other} has at tick ${tick}${rest}.`];
  return kind === "doubled"
    ? [`${name} doubled an input${part}: tick ${tick} repeats tick ${tick - 1}${rest}.`]
    : [];
}

/** `evidence` says how the input is known to matter. Without `needed`, nothing says which of its fields do. */
export async function inputVerdict(
  sides: Pair,
  inputTick: number,
  evidence: string,
  needed?: { description: string; segments: PathSegment[] },
): Promise<Verdict> {
  const window = { a: [] as unknown[], b: [] as unknown[], ticks: [] as number[] };
  const lastTick = Math.min(
    ...sides.map(({ replay }) => Math.max(replay.confirmedTick, inputTick)),
    inputTick + PATTERN_TICKS,
  );
  await forEachRecordPair(scriptsOf(sides), inputTick - MAX_SHIFT_TICKS, lastTick, (ofA, ofB) => {
    window.a.push(decodeInert(ofA.input));
    window.b.push(decodeInert(ofB.input));
    window.ticks.push(ofA.tick);
  });
  const at = window.ticks.indexOf(inputTick);
  const majority = sides.find((side) => side.isOfMajority)?.label;
  const input = findInputPattern({ ...window, at, tick: inputTick, majority }, needed?.segments);
  const difference = needed?.description ?? describeDifference("input", window.a[at], window.b[at], sides);
  return {
    cause: "input",
    input,
    sentences: [
      `The cause is the input of tick ${inputTick}: ${difference}.`,
      ...describePattern(input, sides),
      evidence,
    ],
    remedy: REMEDIES[input.kind],
  };
}

/** `factors` turn one run into the other, and the input is the first of them. */
export async function neededInputVerdict(
  sides: Pair,
  experiment: Experiment,
  factors: readonly Factor[],
  evidence: string,
): Promise<Verdict> {
  const { own, other } = experiment;
  const tick = await findGuiltyInputTick(experiment, factors);
  const inputOf = async ({ replay }: Side): Promise<unknown> =>
    decodeInert((await scriptOf(replay).record(tick)).input);
  const [ownInput, otherInput] = [await inputOf(own), await inputOf(other)];
  const having = (input: unknown): Given => swappingUpTo(experiment, factors, tick, encodeInert(input));
  const goal = await experiment.run(having(otherInput));
  const needed = await findNeededFields(
    ownInput,
    otherInput,
    async (input) => (await experiment.run(having(input))) === goal,
  );
  const { fields, value } = needed;
  const description = describeFields("input", fields, own, other);
  const verdict = await inputVerdict(sides, tick, evidence, { description, segments: fields[0].segments });
  return {
    ...verdict,
    sentences: [...verdict.sentences, ...describeOthers("input", otherInput, needed)],
    narrowed: await experiment.narrowed(
      having(value),
      fields.map((field) => pathOf("input", field)),
      tick,
    ),
  };
}
