import { diffStates } from "../../diff/index.ts";
import { shareCode } from "../../replay/borrow-code.ts";
import { compareWithin } from "../../replay/compare.ts";
import { isImported } from "../../replay/dump/compare-imported.ts";
import { ReplayEngine } from "../../replay/engine/engine.ts";
import type { Replay } from "../../replay/index.ts";
import { type ExactComparison, narrowComparison, type RunPair } from "../../replay/narrow-comparison.ts";
import { shownStateOf } from "../../simulation/index.ts";
import { RANDOM_PATH } from "../../state/index.ts";
import { type Culprit, culpritAt, distinctCulprits, finalCulprits } from "../culprit.ts";
import { describeSkippedSearch } from "../heaps/hidden-cause.ts";
import { counted } from "../shown.ts";
import { formatLine, type SourceLine, sourceLineOf } from "../source-line.ts";
import { earliestTickOf, explainUndecided } from "./comparison.ts";
import { diagnose } from "./diagnose.ts";
import {
  emptyExplanation,
  type ExplainOptions,
  isUnproven,
  type Explanation,
  type RunLabel,
  type Verdict,
} from "./explanation.ts";
import { explainImported } from "./imported.ts";
import { describeKeyOrder, KEY_ORDER_REMEDY } from "./key-order.ts";
import { reconsider } from "./reconsider.ts";
import { startVerdict } from "./start-verdict.ts";
import { locateDraw, locateWrite, writeCulprit } from "./locate.ts";
import { enginesFor, type Divergence, examine, isReproduced, type Reproduced } from "./side.ts";
import { describeSpread, sampleSpread, SPREAD_TICKS } from "./spread.ts";
import { findTrail, rankCulprits, type TracedPair, type Trail } from "./traced-culprits.ts";
import { changesOf, describeChanges } from "./wording.ts";

/** For runs with no final tick that differs. */
function explainAgreement(runs: RunPair, comparison: ExactComparison): Explanation {
  const { comparedTickCount, firstTick, lastTick, lastSameTick, caveats, notices } = comparison;
  const undecided = explainUndecided(runs, comparison);
  if (undecided) return undecided;
  const sentence = `The runs are the same from tick ${firstTick} to ${lastSameTick}, according to the hashes of ${counted(comparedTickCount, "tick")}.`;
  return emptyExplanation(
    "none",
    lastTick > firstTick || caveats.length === 0 ? [sentence, ...caveats] : caveats,
    notices,
  );
}

/** An experiment only tells whether a step throws, so it names the lines that threw, and no cause. */
async function explainErrors(
  replays: Replay[],
  names: readonly string[],
  notices: string[],
): Promise<Explanation> {
  const { tick } = replays[0].failure!;
  const sentences = [`The runs diverge at tick ${tick}, where they threw different errors.`];
  const culprits: Culprit[] = [];
  for (const [side, replay] of replays.entries()) {
    const failure = replay.failure!;
    const reason = `${names[side]} threw ${failure.name}: ${failure.message}`;
    const line = sourceLineOf(failure.stack, await replay.code());
    sentences.push(reason);
    // B is the branch, or the run on changed code, so its error is the news.
    culprits.unshift(...culpritAt(line, { role: "throw", proven: true, reason, run: side ? "b" : "a" }));
  }
  return { ...emptyExplanation("unknown", sentences, notices), tick, culprits: distinctCulprits(culprits) };
}

function describeDivergence({ sides, tick, changes, comparison }: Divergence): string[] {
  const failing = sides.find(({ result }) => result === "threw");
  if (failing) {
    const { name, message } = failing.replay.failure!;
    return [`The runs diverge at tick ${tick}, where only ${failing.name} threw ${name}: ${message}`];
  }
  const unknown = sides.filter(({ state }) => !state).map(({ name }) => name);
  return [
    unknown.length === 0
      ? `The runs first differ at tick ${tick}: ${describeChanges(changes, sides)}.`
      : `The runs first differ at tick ${tick}. Their states cannot be compared there, because the state of ${unknown.join(" and ")} at that tick was not recorded and cannot be re-simulated.`,
    ...comparison.caveats,
  ];
}

type Located = Pick<Explanation, "draw" | "sentences"> & {
  line?: SourceLine & { run: RunLabel };
  symptom: Culprit[];
};

async function locate(
  { sides, tick, changes }: Divergence,
  verdict: Verdict,
  { known }: Trail,
  options: ExplainOptions,
): Promise<Located> {
  // The step's own write to such a field is not what made it differ.
  if (verdict.cause === "outside-write" || verdict.cause === "start") return { sentences: [], symptom: [] };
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
    : await locateWrite(changes, witnesses.length > 0 ? witnesses : standIns, options, known);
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
    symptom: [
      ...culpritAt(thrown, {
        role: "throw",
        proven: true,
        reason: `It throws in ${failing?.name}.`,
        run: thrown?.run,
      }),
      ...culpritAt(draw, {
        role: "draw",
        proven: false,
        reason: "It makes the first random draw that differs.",
        run: draw?.run,
      }),
      ...writeCulprit(write),
    ],
    sentences: [
      ...(write?.source ? [`${writer} wrote ${write.path} at ${formatLine(write.source)}.`] : []),
      ...(draw?.source
        ? [
            `The first draw from ctx.random that differs is draw ${draw.number} of that tick, made by ${nameOf(draw.run)} at ${formatLine(draw.source)}.`,
          ]
        : []),
    ],
  };
}

function tracedPairOf({ sides: [a, b], changes }: Divergence): TracedPair | undefined {
  if (!isReproduced(a) || !isReproduced(b)) return undefined;
  return {
    runs: { a: a.reproduction, b: b.reproduction },
    names: { a: a.name, b: b.name },
    paths: changes.map(({ path }) => path),
  };
}

async function findVerdict(divergence: Divergence, options: ExplainOptions): Promise<Verdict> {
  const verdict = await diagnose(divergence, options);
  const start =
    isUnproven(verdict) || verdict.cause === "unknown" ? await startVerdict(divergence) : undefined;
  return start ?? reconsider(verdict, divergence.sides, options);
}

export async function explainPair(a: Replay, b: Replay, options: ExplainOptions): Promise<Explanation> {
  const { names = ["A", "B"], code, codeB = code } = options;
  const { signal, onProgress, from = 0, to = Infinity } = options;
  const [runA, runB] = await shareCode(
    [
      { name: names[0], engine: new ReplayEngine(a, { code }) },
      { name: names[1], engine: new ReplayEngine(b, { code: codeB }) },
    ],
    options,
  );
  const engines = [await enginesFor(runA.engine, options), await enginesFor(runB.engine, options)];
  // A run's own code is the likeliest to reproduce it.
  const runs: RunPair = [
    { ...runA, engine: engines[0].at(-1) ?? runA.engine },
    { ...runB, engine: engines[1].at(-1) ?? runB.engine },
  ];
  let firstTick: number | undefined;
  const byHashes = await compareWithin(a, b, { firstTick: from, lastTick: to }, options);
  if (runs.some(isImported)) return explainImported(runs, byHashes, options);
  const comparison = await narrowComparison(runs, byHashes, {
    ...{ signal, onProgress, labels: names },
    onDivergentTick: (tick, range) =>
      range.firstTick > (firstTick ??= tick) || tick > firstTick + SPREAD_TICKS,
  });
  const tick = comparison.firstDivergentTick ?? comparison.loneFailureTick;
  if (tick === undefined) return explainAgreement(runs, comparison);
  if (tick === a.failure?.tick && tick === b.failure?.tick)
    return explainErrors([a, b], names, comparison.notices);

  const sides = [
    await examine(
      { label: "a", name: names[0], replay: a, isOfMajority: options.majority === "a" },
      engines[0],
      tick,
      options,
    ),
    await examine(
      { label: "b", name: names[1], replay: b, isOfMajority: options.majority === "b" },
      engines[1],
      tick,
      options,
    ),
  ] as const;
  const [ofA, ofB] = sides.map(({ state }) => state && shownStateOf(state));
  const divergence = { sides, tick, comparison, changes: ofA && ofB ? diffStates(ofA, ofB) : [] };
  const verdict = await findVerdict(divergence, options);
  const { cause, run, input, remedyCode } = verdict;
  const trail = await findTrail(verdict, tracedPairOf(divergence), options);
  const { line, draw, sentences, symptom } = await locate(divergence, verdict, trail, options);
  const samples = await sampleSpread(divergence, options);
  const spread = samples.map(({ tick, changes }) => ({ tick, changeCount: changes.length }));
  const keyOrder = await describeKeyOrder(divergence, samples, options);
  const remedy = keyOrder?.staysEqual ? `${KEY_ORDER_REMEDY} ${verdict.remedy ?? ""}`.trim() : verdict.remedy;
  const ownNotices = sides.flatMap(
    ({ name, reproduction }) => reproduction?.notices.map((text) => `${name}: ${text}`) ?? [],
  );
  return {
    ...{ cause, tick, run, input, remedy, remedyCode },
    ...earliestTickOf(comparison),
    summary: keyOrder?.staysEqual ? keyOrder.sentences[0] : (verdict.summary ?? verdict.sentences[0]),
    culprits: finalCulprits(
      rankCulprits(verdict, trail, symptom),
      (label) => sides[label === "b" ? 1 : 0].reproduction?.code.bundle,
    ),
    hidden: verdict.hidden ?? trail.hidden ?? [],
    ...changesOf(divergence.changes),
    source: line?.source,
    sourceRun: line?.run,
    stack: line?.stack ?? [],
    excerpt: line?.excerpt,
    draw,
    outerVariables: verdict.outerVariables ?? [],
    spread,
    sentences: [
      ...(keyOrder?.staysEqual ? keyOrder.sentences : []),
      ...describeDivergence(divergence),
      ...(keyOrder?.staysEqual === false ? keyOrder.sentences : []),
      ...verdict.sentences,
      ...sentences,
      ...describeSpread(spread, divergence),
    ],
    notices: [...comparison.notices, ...ownNotices, ...describeSkippedSearch(engines.flat())],
  };
}
