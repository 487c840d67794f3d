import { Random } from "../../primitives/index.ts";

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
