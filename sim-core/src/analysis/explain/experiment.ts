import type { TickResult, RunOptions } from "../../replay/engine/engine.ts";
import type { Resimulation, Start } from "../../replay/engine/resimulation.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { startsOf } from "../../replay/engine/reproduction.ts";
import { encodeInert } from "../../simulation/snapshot.ts";
import { ABSENT, compilePath, ROOT_PATH } from "../../state/index.ts";
import { type Fields, isObject, storedKindOf } from "../../state/kinds.ts";
import { readableData } from "../shown.ts";
import { minimize } from "../shrink/minimize.ts";
import type { Narrowed } from "./explanation.ts";
import { differingFactors, type Factor, type Given, mix } from "./factors.ts";
import type { Reproduced } from "./side.ts";

/** Where the tick before is too late, a game without snapshots is tried from checkpoints this many ticks back. */
const CHECKPOINT_DISTANCES = [16, 256];
/** How many experiments a search may make, if each needs a module instance of its own. */
const TRIES = { least: 12, most: 300, stepBudget: 300_000 };

/** A checkpoint keeps the config's objects, which the game may hold too, so another config is written into them. */
function overwrite(target: unknown, source: unknown, done = new Set<unknown>()): unknown {
  if (!isObject(target) || !isObject(source) || storedKindOf(target) !== storedKindOf(source)) return source;
  if (done.has(target) || !["object", "array"].includes(storedKindOf(target))) return source;
  done.add(target);
  for (const key of Object.keys(target)) if (!Object.hasOwn(source, key)) Reflect.deleteProperty(target, key);
  for (const key of Object.getOwnPropertyNames(source))
    Reflect.set(target, key, overwrite((target as Fields)[key], (source as Fields)[key], done));
  return target;
}

/** Replays one run from a start, with parts of the other's, up to the tick at which they differ. */
export class Experiment {
  readonly own: Reproduced;
  readonly other: Reproduced;
  readonly start: Start | undefined;
  readonly work: WorkOptions;

  constructor(own: Reproduced, other: Reproduced, start: Start | undefined, work: WorkOptions) {
    this.own = own;
    this.other = other;
    this.start = start;
    this.work = work;
  }

  /** The first tick whose step it runs. */
  get firstTick(): number {
    return (this.start?.tick ?? this.own.replay.firstTick) + 1;
  }

  get tick(): number {
    return this.own.reproduction.tick;
  }

  taking(factors: readonly Factor[]): Given {
    return mix(this.own.reproduction, this.other.reproduction, factors);
  }

  /** With a path, the result is the hash of that field alone. */
  run(
    { script, code }: Given,
    intercept?: RunOptions["intercept"],
    path = ROOT_PATH,
  ): Promise<TickResult | undefined> {
    const hashOfField = ({ machine }: Resimulation): number => {
      const value = compilePath(path)(readableData(machine), machine.random.getState());
      return value === ABSENT ? -1 : machine.codec.hash(value);
    };
    const options: RunOptions = { script, code, from: this.start, to: this.tick, intercept, work: this.work };
    const { config } = this.own.reproduction.script.header;
    if (this.start?.byCheckpoint && script.header.config !== config) {
      options.script = { ...script, header: { ...script.header, config } };
      options.onTick = ({ machine, tick }) => {
        if (tick === this.start!.tick)
          overwrite(machine.config, machine.codec.decode(encodeInert(script.header.config)));
      };
    }
    return this.own.reproduction.engine.resultOf(options, path === ROOT_PATH ? undefined : hashOfField);
  }

  /** What a trace needs to compare the own run with one that is given these fields of the other. */
  async narrowed(given: Given, paths: string[], tick = this.tick): Promise<Narrowed> {
    const { reproduction: own, label } = this.own;
    const result = await this.run(given);
    const isNearest = this.firstTick === this.tick;
    const starts = isNearest ? {} : { before: undefined, start: this.start };
    return { label, own, changed: { ...own, ...given, ...starts, result, after: undefined }, paths, tick };
  }

  async becomesOther(factors: readonly Factor[]): Promise<boolean> {
    return (await this.run(this.taking(factors))) === this.other.result;
  }
}

/** The starts to try, the cheapest first. */
async function* startsFor(
  { reproduction, replay }: Reproduced,
  work: WorkOptions,
): AsyncIterable<Start | undefined> {
  const [nearest, ...others] = new Set([...startsOf(reproduction), undefined]);
  yield nearest;
  for (const distance of nearest?.byCheckpoint ? CHECKPOINT_DISTANCES : []) {
    const tick = reproduction.tick - distance;
    if (tick <= replay.firstTick) break;
    const state = await reproduction.engine.experiment({ tick, heap: true, work }, ({ run }) =>
      run.capture(false),
    );
    yield { ...state, byCheckpoint: true };
  }
  yield* others;
}

/**
 * The factors without which one run does not turn into the other. A difference that is present but harmless
 * drops out. It looks as far back as it must, since a cause may act through state that is not shown.
 */
export async function findNeededFactors(
  own: Reproduced,
  other: Reproduced,
  hasOtherAssets: boolean,
  work: WorkOptions,
): Promise<{ experiment: Experiment; factors: Factor[] } | undefined> {
  for await (const start of startsFor(own, work)) {
    const experiment = new Experiment(own, other, start, work);
    const { firstTick, tick } = experiment;
    let factors = await differingFactors(
      own.reproduction,
      other.reproduction,
      firstTick,
      tick,
      hasOtherAssets,
    );
    // A checkpoint holds the code and what `init` made of the seed and the assets, so those cannot change there.
    if (start?.byCheckpoint)
      factors = factors.filter((factor) => !["seed", "assets", "code"].includes(factor));
    if (factors.length === 0 || !(await experiment.becomesOther(factors))) continue;
    const isFaithful =
      start === own.reproduction.start || (await experiment.run(own.reproduction)) === own.result;
    if (!isFaithful) continue;
    for (const factor of factors.toReversed()) {
      const rest = factors.filter((kept) => kept !== factor);
      if (rest.length > 0 && (await experiment.becomesOther(rest))) factors = rest;
    }
    return { experiment, factors };
  }
  return undefined;
}

/** The least `count` from 1 to `limit` at which `holds` turns true. It is false at 0 and true at `limit`. */
export async function findTurningPoint(
  limit: number,
  holds: (count: number) => Promise<boolean>,
): Promise<number> {
  let [low, high] = [0, limit];
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (await holds(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** A smallest set of the items that suffices, by delta debugging. All of them suffice, and none do not. */
export function findNeeded<Item>(
  items: readonly Item[],
  suffices: (items: readonly Item[]) => Promise<boolean>,
  budget: { tries: number },
): Promise<readonly Item[]> {
  return minimize(
    items,
    (kept, from, to) => (to - from < kept.length ? kept.toSpliced(from, to - from) : undefined),
    async (kept) => (budget.tries--, (await suffices(kept)) ? kept : undefined),
    () => budget.tries <= 0,
  );
}

/** How often other code may be run up to a tick. It cannot use checkpoints, and starts at the first tick instead. */
export function triesFor(tick: number, start: Start | undefined): number {
  const stepCount = tick - (start && !start.byCheckpoint ? start.tick : 0);
  return Math.min(TRIES.most, Math.max(TRIES.least, TRIES.stepBudget / stepCount));
}
