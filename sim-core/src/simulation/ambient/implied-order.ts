import type { AmbientRead, AmbientRequest } from "./handler.ts";

const COMPARISONS = ["String#localeCompare", "Intl.Collator#compare"];

/** The two texts of a comparison, each with the function and its locale arguments, which decide their order. */
function operandsOf({ name, key }: Pick<AmbientRequest, "name" | "key">): string[] | undefined {
  if (key === undefined || !COMPARISONS.includes(name)) return undefined;
  try {
    const [left, right, ...locale] = JSON.parse(key) as unknown[];
    return [left, right].map((text) => JSON.stringify([name, text, locale]));
  } catch {
    return undefined;
  }
}

/**
 * Engines sort by comparing different pairs, so a replay may ask for a comparison that was not recorded. Its result
 * follows from the recorded ones, by a search along "is not after".
 */
export class ImpliedOrder {
  /** For each text, those that were found to be equal to it or to come after it. */
  private readonly notBefore = new Map<string, string[]>();

  constructor(reads: readonly AmbientRead[]) {
    for (const read of reads) {
      const [left, right] = operandsOf(read) ?? [];
      if (left === undefined) continue;
      if (Number(read.value) <= 0) this.link(left, right);
      if (Number(read.value) >= 0) this.link(right, left);
    }
  }

  /** Undefined for a request that is no comparison, or where nothing follows. */
  answer(request: AmbientRequest): number | undefined {
    const [left, right] = operandsOf(request) ?? [];
    if (left === undefined) return undefined;
    const [isAtMost, isAtLeast] = [this.leadsTo(left, right), this.leadsTo(right, left)];
    return isAtMost || isAtLeast ? Number(isAtLeast) - Number(isAtMost) : undefined;
  }

  private link(first: string, second: string): void {
    const followers = this.notBefore.get(first);
    if (followers) followers.push(second);
    else this.notBefore.set(first, [second]);
  }

  private leadsTo(start: string, goal: string): boolean {
    const reached = new Set([start]);
    for (const text of reached) {
      if (text === goal) return true;
      for (const follower of this.notBefore.get(text) ?? []) reached.add(follower);
    }
    return false;
  }
}
