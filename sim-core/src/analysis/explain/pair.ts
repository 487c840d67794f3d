import { diffStates } from "../../diff/index.ts";
import type { ReplayEngine } from "../../replay/engine/engine.ts";
import { isSimulationFault } from "../../replay/engine/resimulation.ts";
import {
  compareReplays,
  type Comparison,
  findFirstDivergence,
  Player,
  type Replay,
} from "../../replay/index.ts";
import { shownStateOf } from "../../simulation/index.ts";
import { RANDOM_PATH } from "../../state/index.ts";
import { counted } from "../shown.ts";
import { formatLine, type SourceLine, sourceLineOf } from "../source-line.ts";
import { findOuterVariables } from "../trace/outer-variables.ts";
import { describeOuterVariables, needsOuterVariables } from "./unreproduced.ts";
import { diagnose } from "./diagnose.ts";
import {
  emptyExplanation,
  type ExplainOptions,
  type Explanation,
  type RunLabel,
  type Verdict,
} from "./explanation.ts";
import { locateDraw, locateWrite } from "./locate.ts";
import { enginesFor, type Divergence, examine, isReproduced, type Reproduced } from "./side.ts";
import { describeSpread, measureSpread } from "./spread.ts";
import { changesOf, describeChanges } from "./wording.ts";

type Two<Item> = readonly [Item, Item];

/** The tick at which one run threw and the other went on. */
function loneFailureTick(replays: Two<Replay>): number | undefined {
  const failing = replays.find(({ failure, confirmedTick, lastTick }, index) => {
    const other = replays[1 - index];
    return (
      failure &&
      confirmedTick === lastTick &&
      failure.tick > other.firstTick &&
      failure.tick <= other.confirmedTick
    );
  });
  return failing?.failure?.tick;
}

async function findTick(
  [a, b]: Two<Replay>,
  engines: Two<ReplayEngine[]>,
  comparison: Comparison,
): Promise<number | undefined> {
  const { firstDivergentTick, lastSameTick } = comparison;
  if (firstDivergentTick === null) return loneFailureTick([a, b]);
  if (firstDivergentTick === (lastSameTick ?? comparison.firstTick - 1) + 1) return firstDivergentTick;
  try {
    const playerA = await Player.open(a, { code: await engines[0].at(-1)?.code(), liveState: false });
    const playerB = await Player.open(b, { code: await engines[1].at(-1)?.code(), liveState: false });
    return (await findFirstDivergence(playerA, playerB, comparison)) ?? firstDivergentTick;
  } catch (error) {
    if (!isSimulationFault(error)) throw error;
    return firstDivergentTick;
  }
}

function describeDivergence({ sides, tick, changes, comparison }: Divergence): string[] {
  const failing = sides.find(({ result }) => result === "threw");
  if (failing) {
    const { name, message } = failing.replay.failure!;
    return [`The runs part at tick ${tick}, where only ${failing.name} threw ${name}: ${message}`];
  }
  const unknown = sides.filter(({ state }) => !state).map(({ name }) => name);
  const isSparse = tick > (comparison.lastSameTick ?? tick) + 1 && !sides.every(isReproduced);
  return [
    unknown.length === 0
      ? `The runs first differ at tick ${tick}: ${describeChanges(changes, sides)}.`
      : `The runs first differ at tick ${tick}. The fields cannot be named, since the state of ${unknown.join(" and ")} there is not recorded and cannot be re-simulated.`,
    ...(isSparse
      ? [
          `Not every tick has a hash, so they may have parted as early as tick ${comparison.lastSameTick! + 1}.`,
        ]
      : []),
  ];
}

type Located = Pick<Explanation, "draw" | "sentences"> & { line?: SourceLine & { run: RunLabel } };

async function locate(
  { sides, tick, changes }: Divergence,
  verdict: Verdict,
  options: ExplainOptions,
): Promise<Located> {
  // The step's own write to such a field is not what made it differ.
  if (verdict.cause === "outside-write") return { sentences: [] };
  const nameOf = (label: RunLabel): string => sides[label === "a" ? 0 : 1].name;
  const witnesses = sides.filter(isReproduced).reverse();
  const drawsDiffer = changes.at(-1)?.path === RANDOM_PATH && verdict.cause !== "seed";
  const draw = drawsDiffer ? await locateDraw(witnesses, options) : undefined;
  // Where neither run reproduces, a re-simulation that begins the tick alike still shows who writes the field.
  const standIns = sides.filter(
    (side): side is Reproduced =>
      side.reproduction?.before !== undefined || (tick === 0 && side.reproduction !== undefined),
  );
  const write = verdict.call
    ? undefined
    : await locateWrite(changes, witnesses.length > 0 ? witnesses : standIns, options);
  const writer =
    write && (witnesses.length > 0 ? nameOf(write.run) : `A re-simulation of ${nameOf(write.run)}`);
  const failing = sides.find(({ result }) => result === "threw");
  const thrown = failing && {
    ...sourceLineOf(failing.replay.failure!.stack, failing.reproduction?.code.bundle),
    run: failing.label,
  };
  return {
    draw,
    line: verdict.call ?? write ?? draw ?? thrown,
    sentences: [
      ...(write?.source ? [`${writer} wrote ${write.path} at ${formatLine(write.source)}.`] : []),
      ...(draw?.source
        ? [
            `The first draw from ctx.random that differs is number ${draw.number} of the tick, made by ${nameOf(draw.run)} at ${formatLine(draw.source)}.`,
          ]
        : []),
    ],
  };
}

export async function explainPair(a: Replay, b: Replay, options: ExplainOptions): Promise<Explanation> {
  const { names = ["A", "B"], code, codeB = code } = options;
  const comparison = await compareReplays(a, b, options);
  const engines = [await enginesFor(a, code, b, options), await enginesFor(b, codeB, a, options)] as const;
  const tick = await findTick([a, b], engines, comparison);
  if (tick === undefined) {
    const { comparedTickCount, firstTick, lastTick, notices } = comparison;
    if (comparedTickCount === 0)
      return emptyExplanation("unknown", ["The runs have no tick in common."], notices);
    const sentence = `The runs are the same from tick ${firstTick} to ${lastTick}, by the hashes of ${counted(comparedTickCount, "tick")}.`;
    const caveat = "Not every tick has a hash, so a difference that ends before the next hash goes unseen.";
    const isSparse = comparedTickCount <= lastTick - firstTick;
    return emptyExplanation("none", isSparse ? [sentence, caveat] : [sentence], notices);
  }

  const sides = [
    await examine({ label: "a", name: names[0], replay: a }, engines[0], tick, options),
    await examine({ label: "b", name: names[1], replay: b }, engines[1], tick, options),
  ] as const;
  const [ofA, ofB] = sides.map(({ state }) => state && shownStateOf(state));
  const divergence = { sides, tick, comparison, changes: ofA && ofB ? diffStates(ofA, ofB) : [] };
  const verdict = await diagnose(divergence, options);
  const { cause, run, input, remedy, remedyCode } = verdict;
  const { line, draw, sentences } = await locate(divergence, verdict, options);
  const { reproduction } = sides.find(isReproduced) ?? sides[0];
  const outerVariables =
    needsOuterVariables(verdict) && reproduction ? await findOuterVariables(reproduction, options) : [];
  const spread = await measureSpread(divergence, options);
  const ownNotices = sides.flatMap(
    ({ name, reproduction }) => reproduction?.notices.map((text) => `${name}: ${text}`) ?? [],
  );
  return {
    ...{ cause, tick, run, input, remedy, remedyCode },
    ...changesOf(divergence.changes),
    source: line?.source,
    sourceRun: line?.run,
    stack: line?.stack ?? [],
    excerpt: line?.excerpt,
    draw,
    outerVariables,
    spread,
    sentences: [
      ...describeDivergence(divergence),
      ...verdict.sentences,
      ...describeOuterVariables(outerVariables),
      ...sentences,
      ...describeSpread(spread, divergence),
    ],
    notices: [...comparison.notices, ...ownNotices],
  };
}
