import type { Pair } from "./pair.ts";

/** Remembers the pair in which each object was first met. */
export class Partners {
  private readonly homesOfA = new Map<object, Pair>();
  private readonly homesOfB = new Map<object, Pair>();

  enterA(pair: Pair): Pair | undefined {
    return this.homesOfA.get(pair.a) ?? void this.homesOfA.set(pair.a, pair);
  }

  enterB(pair: Pair): Pair | undefined {
    return this.homesOfB.get(pair.b) ?? void this.homesOfB.set(pair.b, pair);
  }
}
