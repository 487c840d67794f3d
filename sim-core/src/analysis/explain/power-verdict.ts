// A game that was built without Retick's bundler leaves `**` to its engine, and the recording does not hold the
// results. On another engine such a run fails to reproduce, just as one with hidden state does. To tell the two apart,
// each power of the tick is moved by one last place in turn: if that gives the recorded hash, the power is the cause.
import type { BinaryExpression } from "acorn";
import { simple } from "acorn-walk";
import { diffStates } from "../../diff/index.ts";
import { Insertions } from "../../instrument/insertions.ts";
import { rewrittenCode } from "../../instrument/rewritten-code.ts";
import { parseBundle } from "../../instrument/syntax.ts";
import { reproduce, type Reproduction, startsOf } from "../../replay/engine/reproduction.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { describeEngine } from "../../replay/recording/host-facts.ts";
import {
  type CodeSource,
  shownStateOf,
  type SimulationBundle,
  type StackFrame,
} from "../../simulation/index.ts";
import { currentStack } from "../call-stack.ts";
import { type Culprit, culpritAt } from "../culprit.ts";
import { sourceLineOf } from "../source-line.ts";
import { triesFor } from "./experiment.ts";
import { isUnproven, type Verdict } from "./explanation.ts";
import type { Side } from "./side.ts";

const MAX_POWERS_KEPT = 500;
/** A greater difference in a field is not the mark of rounding. */
const ROUNDING_ULPS = 4096;

const RECORD_POWERS =
  "build the game with Retick's plugin, which records `**`, or write Math.pow in its place, and record again";

function movedBy(places: number, value: number): number {
  const floats = Float64Array.of(value);
  new BigInt64Array(floats.buffer)[0] += BigInt(places);
  return floats[0];
}

/** The bundle with each `**` passing its result through here. */
class Powers {
  readonly code: CodeSource;
  /** The results that engines may round differently, with the stack of the first to give each. */
  readonly seen = new Map<number, StackFrame[]>();
  isWatching = true;
  moved: { result: number; places: number } | undefined;
  exponent: unknown;

  constructor(bundle: SimulationBundle) {
    const insertions = new Insertions();
    simple(parseBundle(bundle.code), {
      BinaryExpression(node: BinaryExpression) {
        if (node.operator !== "**") return;
        insertions.wrap(node.right, "(__retickPowers.exponent=", ")");
        insertions.wrap(node, "__retickPowers.pass(", ")");
      },
    });
    this.code = rewrittenCode(bundle, insertions, { __retickPowers: this });
  }

  pass(result: unknown): unknown {
    if (typeof result !== "number" || !Number.isFinite(result)) return result;
    if (this.moved) return result === this.moved.result ? movedBy(this.moved.places, result) : result;
    const isExact = Number.isSafeInteger(result) || this.exponent === 1 || this.exponent === 2;
    if (this.isWatching && !isExact && !this.seen.has(result) && this.seen.size < MAX_POWERS_KEPT)
      this.seen.set(result, this.code.locate(currentStack()));
    return result;
  }
}

interface PowerFinding {
  /** Those of the tick first, and then those of loading. */
  stacks: StackFrame[][];
  proof?: { result: number; recorded: number; stack: StackFrame[] };
}

async function tryPowers(reproduction: Reproduction, work: WorkOptions): Promise<PowerFinding> {
  const { engine, script, tick } = reproduction;
  const powers = new Powers(reproduction.code.bundle!);
  let hashedTick = tick - 1;
  while (hashedTick > script.header.firstTick && (await script.record(hashedTick)).hash === undefined)
    hashedTick--;
  const from = startsOf(reproduction).find(
    (start) => !start || (!start.byCheckpoint && start.tick <= hashedTick),
  );
  const options = { script, code: powers.code, from, to: tick, work };
  let loadingCount: number | undefined;
  await engine.resultOf({
    ...options,
    onTick(run) {
      loadingCount ??= powers.seen.size;
      powers.isWatching = run.tick >= hashedTick;
    },
  });
  const seen = [...powers.seen];
  const candidates = [...seen.slice(loadingCount), ...seen.slice(0, loadingCount ?? 0)];
  const stacks = candidates.map(([, stack]) => stack);
  const { hash } = await script.record(tick);
  for (const [result, stack] of candidates.slice(0, triesFor(tick, from) / 2)) {
    for (const places of [1, -1]) {
      powers.moved = { result, places };
      if ((await engine.resultOf(options)) === hash)
        return { stacks, proof: { result, recorded: movedBy(places, result), stack } };
    }
  }
  return { stacks };
}

/** Undefined where the file does not hold the state to compare with. */
async function differsByRounding({ engine, tick, after }: Reproduction): Promise<boolean | undefined> {
  const recorded = tick <= engine.replay.lastTick ? await engine.replay.recordedState(tick) : undefined;
  if (!recorded || !after) return undefined;
  return diffStates(shownStateOf(recorded), shownStateOf(after)).every(
    ({ ulps = Infinity }) => ulps <= ROUNDING_ULPS,
  );
}

async function verdictOnSide(side: Side, verdict: Verdict, work: WorkOptions): Promise<Verdict | undefined> {
  const { replay, reproduction: found, name, label: run } = side;
  const tick = found?.divergenceTick;
  if (!found?.code.bundle || tick === undefined || replay.header.loadingCaptured) return undefined;
  const reproduction = tick === found.tick ? found : await reproduce(found.engine, tick, work);
  const { stacks, proof } = await tryPowers(reproduction, work);
  const culpritOf = (stack: StackFrame[], proven: boolean, reason: string): Culprit[] =>
    culpritAt(sourceLineOf(stack, found.code.bundle), { role: "call", proven, reason, run });
  const engines = `${name} was recorded on ${replay.header.engine} without Retick's bundler, so its results of \`**\` are not in the file, and it is being replayed on ${describeEngine()}.`;
  if (proof) {
    return {
      cause: "engine-math",
      run,
      sentences: [
        `The cause is \`**\`, which JS engines round differently: at tick ${tick} it gave ${proof.recorded} in ${name}, and gives ${proof.result} here.`,
        engines,
        `With that one result changed, the replay of ${name} gives the recorded hash.`,
      ],
      culprits: culpritOf(proof.stack, true, "It uses `**`."),
      remedy:
        'Write portableMath.pow in place of `**`, or set `ambient: "portable"` and build with Retick\'s plugin.',
    };
  }
  if (stacks.length === 0 || replay.header.engine === describeEngine()) return undefined;
  const suspects = stacks.flatMap((stack) =>
    culpritOf(stack, false, "It uses `**`, which JS engines round differently."),
  );
  const isRounding = await differsByRounding(reproduction);
  if (isRounding === false) {
    const doubt = `${engines} The difference is too large for rounding, but \`**\` may have changed the outcome of a comparison. To be sure, ${RECORD_POWERS}.`;
    return {
      ...verdict,
      sentences: [...verdict.sentences, doubt],
      culprits: [...(verdict.culprits ?? []), ...suspects.slice(0, 1)],
    };
  }
  return {
    cause: isRounding ? "engine-math" : "unreproduced",
    run,
    sentences: [
      `The cause is suspected to be \`**\`, which JS engines round differently: ${name} diverges from its own replay at tick ${tick}, which uses that operator.`,
      engines,
      isRounding
        ? "The recorded state differs from the replayed one only in the last digits of its numbers."
        : "State outside the hash, or a write between steps, could cause this too.",
    ],
    culprits: suspects,
    remedy: `To be sure, ${RECORD_POWERS}. If the run then reproduces, \`**\` was the cause: write portableMath.pow there.`,
  };
}

/** Gives the verdict as it is, unless it rests only on a run that does not reproduce, and `**` could explain that. */
export async function consideringPowers(
  verdict: Verdict,
  sides: readonly Side[],
  work: WorkOptions,
): Promise<Verdict> {
  for (const side of isUnproven(verdict) ? sides : []) {
    const found = await verdictOnSide(side, verdict, work);
    if (found) return found;
  }
  return verdict;
}
