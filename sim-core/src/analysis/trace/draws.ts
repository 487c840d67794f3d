import { coreTypeOf } from "../../core-type.ts";
import { Random, type Seed } from "../../primitives/index.ts";
import type { Activation, TraceObserver } from "./site.ts";

const MAX_COUNTED_DRAWS = 100_000;

/** How many draws lead from one state of the generator to another, if few enough do. */
export function drawsBetween(from: bigint, to: bigint): number | undefined {
  const random = Random.fromState(from);
  const goal = Random.fromState(to);
  for (let count = 0; count <= MAX_COUNTED_DRAWS; count++) {
    if (random.hi === goal.hi && random.lo === goal.lo) return count;
    random.advance();
  }
  return undefined;
}

/** Notes each call that moved the generator. */
export class DrawLog implements TraceObserver {
  readonly calls: { activation: Activation; from: bigint; to: bigint }[] = [];
  /** In `init` it is not known beforehand, and is taken to be the first that is used with the expected state. */
  random: Random | undefined;
  private last: Random;

  constructor(random: Random | undefined, seed: Seed) {
    this.random = random;
    this.last = random?.clone() ?? new Random(seed);
  }

  touching(object: object): void {
    if (!this.random && coreTypeOf(object) === "Random" && !this.hasMoved(object as Random))
      this.random = object as Random;
  }

  finished(activation: Activation): void {
    const { random, last } = this;
    if (!random || !this.hasMoved(random)) return;
    this.calls.push({ activation, from: last.getState(), to: random.getState() });
    this.last = random.clone();
  }

  private hasMoved({ hi, lo }: Random): boolean {
    return hi !== this.last.hi || lo !== this.last.lo;
  }
}
