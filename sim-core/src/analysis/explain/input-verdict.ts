import { equalBytes } from "../../bits/equal-bytes.ts";
import { type Script, scriptOf } from "../../replay/engine/script.ts";
import { decodeInert } from "../../simulation/index.ts";
import { ROOT_PATH } from "../../state/index.ts";
import { counted } from "../shown.ts";
import { type Experiment, findTurningPoint } from "./experiment.ts";
import type { InputPattern, Verdict } from "./explanation.ts";
import { type Factor, forEachRecordPair } from "./factors.ts";
import { findInputPattern, MAX_SHIFT_TICKS, PATTERN_TICKS } from "./input-pattern.ts";
import type { Side } from "./side.ts";
import { describeDifference } from "./wording.ts";

type Pair = readonly [Side, Side];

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

/** Of the ticks whose inputs differ, the one whose input changes the state. */
export async function findGuiltyInputTick(
  experiment: Experiment,
  factors: readonly Factor[],
): Promise<number> {
  const ticks = await differingInputTicks(
    [experiment.own, experiment.other],
    experiment.firstTick,
    experiment.tick,
  );
  const swapped = experiment.taking(factors);
  const unswapped = experiment.taking(factors.filter((factor) => factor !== "input"));
  const outcomeWithout = ticks.length > 1 ? await experiment.run(unswapped) : undefined;
  const count = await findTurningPoint(ticks.length, async (swapCount) => {
    const lastSwapped = ticks[swapCount - 1];
    const script: Script = {
      ...swapped.script,
      async *records(firstTick, lastTick) {
        yield* swapped.script.records(firstTick, lastSwapped);
        yield* unswapped.script.records(lastSwapped + 1, lastTick);
      },
    };
    return (await experiment.run({ ...swapped, script })) !== outcomeWithout;
  });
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

/** `evidence` says how the input is known to matter. */
export async function inputVerdict(sides: Pair, inputTick: number, evidence: string): Promise<Verdict> {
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
  const input = findInputPattern({ ...window, at, tick: inputTick });
  const difference = describeDifference("input", window.a[at], window.b[at], sides);
  return {
    cause: "input",
    input,
    sentences: [
      `The cause is the input of tick ${inputTick}: ${difference}.`,
      ...describePattern(input, sides),
      evidence,
    ],
    remedy:
      "Give every peer the same input for each tick, in the same order. Look at how inputs are numbered, sent " +
      "and queued, not at the simulation.",
  };
}
