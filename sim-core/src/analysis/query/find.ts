import { RetickError } from "../../errors.ts";
import { engineFor } from "../../replay/engine/kept-engines.ts";
import type { Replay } from "../../replay/index.ts";
import { ABSENT, type StateStatus } from "../../state/index.ts";
import type { Scan } from "./evaluator.ts";
import { Field } from "./field.ts";
import { rangeOf, type RangeOptions, Search, type SearchOptions } from "./search.ts";

export interface Match {
  tick: number;
  status: StateStatus;
}

export interface FindOptions extends RangeOptions, SearchOptions {
  /** Starts at `to` and goes back. */
  backward?: boolean;
  /** Stops after this many matches. */
  limit?: number;
  /** Gets each match as it is found. */
  onMatch?(match: Match): void;
}

/**
 * The ticks at which an expression is true. Where it throws, it counts as false. It is an error if it has a value at
 * no tick, or is never true and compares a field of the state that no tick has.
 */
export async function find(replay: Replay, expression: string, options: FindOptions = {}): Promise<Match[]> {
  const { backward, limit = Infinity } = options;
  const field = new Field(expression);
  const engine = engineFor(replay, options.code);
  const search = new Search(engine, [{ field, keep: Boolean }], rangeOf(replay, options), options);
  const matches: Match[] = [];
  const add = (match: Match): boolean => {
    options.onMatch?.(match);
    if (matches.push(match) < limit) return false;
    search.range[backward ? "firstTick" : "lastTick"] = match.tick;
    return true;
  };
  await search.run(async () => {
    for (const window of backward ? search.windowsBackward() : [search.range]) {
      const held: Match[] = [];
      const visit: Scan["visit"] = (tick, status, [{ value }]) => {
        if (value === ABSENT || !value) return false;
        if (backward) held.push({ tick, status });
        return !backward && add({ tick, status });
      };
      await search.scan(window, visit);
      if (held.reverse().some(add)) break;
    }
  });
  // A field may still come after the tick at which the search has stopped.
  if (matches.length > 0 && matches.length >= limit) return matches;
  // An input that was never given, such as a key that nobody pressed, is a plain answer.
  if (search.needsState || field.missingNames().length === 0) search.assertEverRead(field);
  const [missing] = matches.length === 0 && search.needsState ? field.missingNames(true) : [];
  if (missing !== undefined && search.searched().isComplete)
    throw new RetickError(
      "bad-path",
      `"${expression}" names a field ${missing}, which none of these ticks has.`,
    );
  return matches;
}
