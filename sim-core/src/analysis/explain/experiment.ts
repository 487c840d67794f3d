import type { TickResult, RunOptions } from "../../replay/engine/engine.ts";
import type { Resimulation } from "../../replay/engine/resimulation.ts";
import type { WorkOptions } from "../../replay/index.ts";
import { startsOf } from "../../replay/engine/reproduction.ts";
import type { Snapshot } from "../../simulation/index.ts";
import { ABSENT, compilePath, ROOT_PATH } from "../../state/index.ts";
import { readableData } from "../shown.ts";
import { differingFactors, type Factor, type Given, mix } from "./factors.ts";
import type { Reproduced } from "./side.ts";

/** Replays one run from a start, with parts of the other's, up to the tick at which they differ. */
export class Experiment {
  readonly own: Reproduced;
  readonly other: Reproduced;
  readonly start: Snapshot | undefined;
  private readonly work: WorkOptions;

  constructor(own: Reproduced, other: Reproduced, start: Snapshot | undefined, work: WorkOptions) {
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
    const options = { script, code, from: this.start, to: this.tick, intercept, work: this.work };
    return this.own.reproduction.engine.resultOf(options, path === ROOT_PATH ? undefined : hashOfField);
  }

  async becomesOther(factors: readonly Factor[]): Promise<boolean> {
    return (await this.run(this.taking(factors))) === this.other.result;
  }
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
  for (const start of new Set([...startsOf(own.reproduction), undefined])) {
    const experiment = new Experiment(own, other, start, work);
    const { firstTick, tick } = experiment;
    let factors = await differingFactors(
      own.reproduction,
      other.reproduction,
      firstTick,
      tick,
      hasOtherAssets,
    );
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
