// Explains a pair of runs of which at least one was imported from a dump. No experiment can be run on a dump, so the
// answer is the tick and the fields, whether the inputs differ there, and the line that wrote the field in a JS run.
import { diffStates } from "../../diff/index.ts";
import { describeRawFixed } from "../../diff/raw-fixed.ts";
import { inOneForm } from "../../replay/dump/dump-form.ts";
import { isImported } from "../../replay/dump/compare-imported.ts";
import type { Comparison } from "../../replay/index.ts";
import { type ExactComparison, narrowComparison, type RunPair } from "../../replay/narrow-comparison.ts";
import { framesAt } from "../../replay/true-frames.ts";
import { reportProgress } from "../../replay/work.ts";
import { decodeInert } from "../../simulation/index.ts";
import type { ShownState } from "../../state/index.ts";
import { finalCulprits } from "../culprit.ts";
import { counted } from "../shown.ts";
import { formatLine } from "../source-line.ts";
import { earliestTickOf, explainUndecided } from "./comparison.ts";
import { emptyExplanation, type ExplainOptions, type Explanation } from "./explanation.ts";
import { locateWrite, writeCulprit } from "./locate.ts";
import { examine, isReproduced } from "./side.ts";
import { changesOf, describeChanges } from "./wording.ts";

interface InputDifference {
  tick: number;
  description: string;
  /** False where they may only be written differently. */
  isComparable: boolean;
}

/** The first tick up to `lastTick` for which both runs have an input, and not the same. */
async function findInputDifference(
  runs: RunPair,
  lastTick: number,
  options: ExplainOptions,
): Promise<InputDifference | undefined> {
  const replays = runs.map(({ engine }) => engine.replay);
  const firstTick = Math.max(options.from ?? 0, ...replays.map(({ firstInputTick }) => firstInputTick));
  let isComparable = runs.every(isImported);
  for await (const records of replays[0].records(firstTick, lastTick)) {
    const start = records[0].tick;
    for await (const others of replays[1].records(start, records.at(-1)!.tick)) {
      for (const other of others) {
        const [a, b] = [records[other.tick - start], other].map(({ input }, side): ShownState => ({
          data: decodeInert(input),
          random: 0n,
          isImported: isImported(runs[side]),
        }));
        if (a.data === undefined || b.data === undefined) continue;
        if (!inOneForm(a, b).isSame)
          return {
            tick: other.tick,
            description: describeChanges(diffStates(a, b), runs, "input"),
            isComparable,
          };
        isComparable = true;
      }
    }
    await reportProgress(options, start - firstTick, lastTick + 1 - firstTick);
  }
  return undefined;
}

function explainAgreement(runs: RunPair, comparison: ExactComparison): Explanation {
  const { comparedTickCount, firstTick, lastSameTick, loneFailureTick, caveats, notices } = comparison;
  if (loneFailureTick !== undefined) {
    const { name, engine } = runs.find((run) => !isImported(run))!;
    const failure = engine.replay.failure!;
    const sentence = `The runs diverge at tick ${loneFailureTick}, where only ${name} threw ${failure.name}: ${failure.message}`;
    return { ...emptyExplanation("unknown", [sentence, ...caveats], notices), tick: loneFailureTick };
  }
  const undecided = explainUndecided(runs, comparison);
  if (undecided) return undecided;
  const sentence = `The runs have the same values in the ${counted(comparedTickCount, "tick")} compared between ${firstTick} and ${lastSameTick}.`;
  return emptyExplanation("none", lastSameTick === null ? caveats : [sentence, ...caveats], notices);
}

export async function explainImported(
  runs: RunPair,
  byHashes: Comparison,
  options: ExplainOptions,
): Promise<Explanation> {
  const { signal, onProgress } = options;
  const comparison = await narrowComparison(runs, byHashes, {
    ...{ signal, onProgress, labels: [runs[0].name, runs[1].name] },
    onDivergentTick: () => true,
  });
  const { firstDivergentTick: tick, lastSameTick, caveats, notices } = comparison;
  if (tick === null) return explainAgreement(runs, comparison);

  const [a, b] = await framesAt(runs, tick, options);
  const changes = diffStates(a.shown, b.shown);
  const input = await findInputDifference(runs, tick, options);
  const isInput = input?.isComparable && lastSameTick !== null && input.tick > lastSameTick;

  const index = runs.findIndex((run) => !isImported(run));
  const recorded = runs[index] as RunPair[0] | undefined;
  const side =
    recorded?.engine.canSimulate &&
    (await examine(
      { label: index === 0 ? "a" : "b", name: recorded.name, replay: recorded.engine.replay },
      [recorded.engine],
      tick,
      options,
    ));
  const witnesses = side && isReproduced(side) ? [side] : [];
  const write = await locateWrite(changes, witnesses, options);

  const sentences = [
    `The runs first differ at tick ${tick}: ${describeChanges(changes, runs)}.`,
    ...(lastSameTick === null
      ? ["No earlier tick could be compared, so the runs may have started from different states."]
      : []),
    ...caveats,
    ...describeRawFixed(a.shown, b.shown, changes),
    ...(input ? [`The inputs first differ at tick ${input.tick}: ${input.description}.`] : []),
    isInput
      ? "The states first differ at the same tick as the inputs. A dump cannot be re-simulated, so that cause could not be tested."
      : "A dump cannot be re-simulated, so no cause can be tested.",
    ...(write?.source ? [`${recorded!.name} wrote ${write.path} at ${formatLine(write.source)}.`] : []),
  ];
  return {
    ...emptyExplanation(isInput ? "input" : "unknown", sentences, notices),
    ...changesOf(changes),
    tick,
    ...earliestTickOf(comparison),
    culprits: finalCulprits(writeCulprit(write), () => witnesses.at(0)?.reproduction.code.bundle),
    ...(write && { source: write.source, sourceRun: write.run, stack: write.stack, excerpt: write.excerpt }),
  };
}
