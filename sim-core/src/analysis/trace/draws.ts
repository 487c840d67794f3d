import { Random } from "../../primitives/index.ts";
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
  private readonly random: Random;
  private last: Random;

  constructor(random: Random) {
    this.random = random;
    this.last = random.clone();
  }

  finished(activation: Activation): void {
    const { random, last } = this;
    if (random.hi === last.hi && random.lo === last.lo) return;
    this.calls.push({ activation, from: last.getState(), to: random.getState() });
    this.last = random.clone();
  }
}
