// Finds, for runs that differ although they were given the same, the histories that give their heaps.
import type { ReplayEngine, TickResult } from "../../replay/engine/engine.ts";
import { recordsOf } from "../../replay/engine/script.ts";
import type { TickRecord, WorkOptions } from "../../replay/index.ts";
import { decodeInert, type Snapshot } from "../../simulation/index.ts";
import { findConstantCause, findHiddenCause, type HiddenCause } from "../heaps/hidden-cause.ts";
import { type History, ignoreFault, Playback } from "../heaps/history.ts";
import { formatLine } from "../source-line.ts";
import type { Verdict } from "./explanation.ts";
import { describeHiddenCause } from "./hidden-wording.ts";
import { HIDDEN_STATE_REMEDY } from "./remedies.ts";
import { isReproduced, type Reproduced, type Side } from "./side.ts";

/** A rollback's mark may name any tick as the one that it came from. */
const MAX_PREDICTED_TICKS = 600;

const hasReproduction = (side: Side): side is Reproduced => side.reproduction !== undefined;

interface Played {
  history: History;
  /** The tick of its last restore. */
  restoreTick?: number;
  result: TickResult | undefined;
}

/** How a run came to a tick, as far as its file says. */
class Past {
  readonly side: Reproduced;
  /** For each tick that it rolled back to, the ticks that it had predicted. Their inputs were not recorded. */
  private readonly rollbacks = new Map<number, TickRecord[]>();
  private readonly tick: number;
  private readonly work: WorkOptions;
  private plainRun: Played | undefined;
  /** Tells of the last restore; absent where neither the run nor its replay has had any. */
  sentence: string | undefined;

  constructor(side: Reproduced, tick: number, work: WorkOptions) {
    this.side = side;
    this.tick = tick;
    this.work = work;
  }

  async read(): Promise<this> {
    const {
      replay,
      name,
      reproduction: { script },
    } = this.side;
    const { firstTick, lastTick, header } = replay;
    if (!header.startsWithInit) this.sentence = `${name} starts in mid-game, at tick ${firstTick}.`;
    for await (const records of script.records(firstTick, this.tick)) {
      for (const { tick, write, marks } of records) {
        if (write)
          this.sentence = `${name} was changed from outside the step before tick ${tick}, and its replay applies that change by restoring the state.`;
        const mark = marks.findLast(({ kind }) => kind === "rollback");
        if (!mark || tick === this.tick) continue;
        const fromTick = Math.min(
          Number(decodeInert(mark.data)) || tick,
          tick + MAX_PREDICTED_TICKS,
          lastTick,
        );
        this.rollbacks.set(tick, await recordsOf(script, tick + 1, fromTick));
        this.sentence = `${name} had rolled back to tick ${tick}.`;
      }
    }
    return this;
  }

  async plain(): Promise<Played> {
    const {
      replay,
      reproduction: { script },
    } = this.side;
    return (this.plainRun ??= await this.play(
      { script },
      replay.header.startsWithInit ? undefined : replay.firstTick,
    ));
  }

  /** The first history that gives the run's result, or else the one that is likeliest to be near its own. */
  async best(): Promise<Played> {
    const plain = await this.plain();
    const { rollbacks, side } = this;
    if (plain.result === side.result || rollbacks.size === 0) return plain;
    const { script } = plain.history;
    const restoreTick = [...rollbacks.keys()].at(-1);
    const predicting = await this.play(
      { script, predictionsAfter: (tick) => rollbacks.get(tick) },
      restoreTick,
    );
    if (predicting.result === side.result) return predicting;
    const restoring = await this.play(
      { script, predictionsAfter: (tick) => rollbacks.get(tick) && [] },
      restoreTick,
    );
    return restoring.result === side.result ? restoring : predicting;
  }

  private async play(history: History, restoreTick: number | undefined): Promise<Played> {
    const { engine, code } = this.side.reproduction;
    const playback = await new Playback(engine, history, this.work).start(code).catch(ignoreFault);
    return { history, restoreTick, result: await playback?.resultAt(this.tick) };
  }
}

function verdictOf(
  cause: HiddenCause,
  [donor, receiver]: readonly [Pick<Side, "name" | "label">, Reproduced],
  context: (string | undefined)[],
  run: Verdict["run"],
): Verdict {
  const { bundle } = receiver.reproduction.code;
  const words = describeHiddenCause(cause, {
    names: [donor.name, receiver.name],
    labels: [donor.label, receiver.label],
    remedy: HIDDEN_STATE_REMEDY,
    bundle,
  });
  return {
    cause: "hidden-state",
    run,
    ...words,
    sentences: [...words.sentences, ...context.filter((text) => text !== undefined)],
  };
}

function contrast(
  engine: ReplayEngine,
  donor: Played,
  receiver: Played,
  tick: number,
  work: WorkOptions,
): Promise<HiddenCause | undefined> {
  const splitTick = receiver.restoreTick === undefined ? undefined : receiver.restoreTick + 1;
  return findHiddenCause(engine, { donor: donor.history, receiver: receiver.history, tick, splitTick }, work);
}

/** For a run that its plain replay does not give: whether its rollbacks or its replay's restores are why. */
export async function restoredRunVerdict(
  side: Reproduced,
  tick: number,
  work: WorkOptions,
  other?: Side,
): Promise<Verdict | undefined> {
  const past = await new Past(side, tick, work).read();
  const { engine } = side.reproduction;
  if (!past.sentence || side.result === undefined) return undefined;
  const plain = await past.plain();
  // Of two runs, it explains the difference only if this one would otherwise have come out as the other did.
  if (plain.result === side.result || (other && plain.result !== other.result)) return undefined;
  const best = await past.best();
  const sides = [{ name: "a run with no rollbacks", label: side.label }, side] as const;
  let cause =
    best.result === side.result
      ? undefined
      : await findConstantCause(engine, plain.history, tick, side.result, work);
  if (!cause && best.result !== plain.result) {
    cause = await contrast(engine, plain, best, tick, work);
    // The inputs that it had predicted are not known, so its heap was only like this one.
    if (cause && best.result !== side.result) for (const place of cause.places) place.isProven = false;
  }
  return cause && verdictOf(cause, sides, [past.sentence], side.label);
}

/** For two runs of one build whose heaps can both be made again. */
async function twoHeapsVerdict(
  sides: readonly Side[],
  tick: number,
  work: WorkOptions,
): Promise<Verdict | undefined> {
  const [a, b] = sides.filter(hasReproduction) as (Reproduced | undefined)[];
  if (!a || !b || a.reproduction.code.bundle?.code !== b.reproduction.code.bundle?.code) return undefined;
  const pasts = [await new Past(a, tick, work).read(), await new Past(b, tick, work).read()];
  if (pasts.some(({ sentence, side }) => !sentence && !isReproduced(side))) return undefined;
  const runs: { past: Past; played: Played }[] = [];
  for (const past of pasts) {
    const played = await past.best();
    if (played.result !== past.side.result) return undefined;
    runs.push({ past, played });
  }
  const [donor, receiver] = runs.sort((x, y) => (x.played.restoreTick ?? -1) - (y.played.restoreTick ?? -1));
  const cause = await contrast(
    receiver.past.side.reproduction.engine,
    donor.played,
    receiver.played,
    tick,
    work,
  );
  const isOneRestored = receiver.played.restoreTick !== undefined && donor.played.restoreTick === undefined;
  const context = runs.map(({ past }) => past.sentence);
  return (
    cause &&
    verdictOf(
      cause,
      [donor.past.side, receiver.past.side],
      context,
      isOneRestored ? receiver.past.side.label : "both",
    )
  );
}

/** For a joiner that differs at once: whether a sound snapshot of the other run would have given it that state too. */
async function joinerVerdict(
  sides: readonly Side[],
  tick: number,
  work: WorkOptions,
): Promise<Verdict | undefined> {
  const host = sides.filter(isReproduced).find(({ replay }) => replay.firstTick < tick);
  const joiner = sides
    .filter(hasReproduction)
    .find(({ replay }) => replay.firstTick === tick && !replay.header.startsWithInit);
  if (!host || !joiner) return undefined;
  const { engine, script } = host.reproduction;
  const from = await engine.restorableState(tick, work);
  if (!from || (await engine.resultOf({ from, to: tick, work })) !== joiner.result) return undefined;
  const cause = await findHiddenCause(
    engine,
    { donor: { script }, receiver: { script, from }, tick, splitTick: tick + 1 },
    work,
  );
  return (
    cause &&
    verdictOf(cause, [host, joiner], [`${joiner.name} starts in mid-game, at tick ${tick}.`], joiner.label)
  );
}

/** The causes that lie in a rollback, a mid-game start or the ticks at which `save` was called. */
export async function restoreVerdict(
  sides: readonly Side[],
  tick: number,
  work: WorkOptions,
): Promise<Verdict | undefined> {
  if (tick <= Math.max(...sides.map(({ replay }) => replay.firstTick)))
    return joinerVerdict(sides, tick, work);
  let verdict = await twoHeapsVerdict(sides, tick, work);
  for (const [index, side] of sides.entries())
    if (hasReproduction(side)) verdict ??= await restoredRunVerdict(side, tick, work, sides[1 - index]);
  return verdict;
}

/** Adds to a cause that lies before the tick, such as an earlier input, the hidden state through which it acted. */
export async function withHiddenPath(
  verdict: Verdict,
  [a, b]: readonly Reproduced[],
  tick: number,
  work: WorkOptions,
): Promise<Verdict> {
  const { engine, code, script } = b.reproduction;
  if (a.reproduction.code.bundle?.code !== code.bundle?.code) return verdict;
  const cause = await findHiddenCause(
    engine,
    { donor: { script: a.reproduction.script }, receiver: { script }, tick },
    work,
  );
  if (!cause?.places[0].isProven) return verdict;
  const { hidden = [], culprits = [], sentences } = verdictOf(cause, [a, b], [], "both");
  return {
    ...verdict,
    hidden,
    culprits: [...(verdict.culprits ?? []), ...culprits],
    sentences: [
      ...verdict.sentences,
      "Until that tick, the difference was only in state outside the hash.",
      ...sentences.slice(1),
    ],
  };
}

/** Says why a keyframe of a run that reproduces from its start does not give the ticks after it. */
export async function describeBadKeyframe(
  engine: ReplayEngine,
  from: Snapshot,
  tick: number,
  work: WorkOptions,
): Promise<string> {
  const { script } = engine;
  const cause = await findHiddenCause(
    engine,
    { donor: { script }, receiver: { script, from }, tick, splitTick: from.tick + 1 },
    work,
  );
  if (!cause) return `The snapshot does not hold everything that the step reads. ${HIDDEN_STATE_REMEDY}`;
  const { bundle } = await engine.code();
  const { summary, culprits, remedy } = describeHiddenCause(cause, {
    names: ["the run", "the restored run"],
    remedy: HIDDEN_STATE_REMEDY,
    bundle,
  });
  return [summary, ...culprits.slice(0, 1).map((culprit) => `See ${formatLine(culprit)}.`), remedy].join(" ");
}
