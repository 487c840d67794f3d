import { Hasher } from "../state/codec/hasher.ts";
import { Refusal } from "../state/codec/refusal.ts";
import { TypeTable } from "../state/codec/type-table.ts";

/** What hashing a state tells the diff. Both are undefined for data that is too large to hash. */
export interface StateScan {
  hash: number | undefined;
  /** The objects that are referred to more than once. */
  shared: ReadonlySet<object> | undefined;
}

/** Kept from diff to diff for the code that it has generated. */
let hasher: Hasher | undefined;

export function scanState(data: object): StateScan {
  hasher ??= new Hasher(new TypeTable({}));
  try {
    return {
      hash: hasher.hash(data, 0, 0, { scope: "none" }),
      shared: hasher.objectNumbers.repeatedInLastWalk(),
    };
  } catch (error) {
    if (error instanceof Refusal) return { hash: undefined, shared: undefined };
    throw error;
  } finally {
    hasher.objectNumbers.forget();
  }
}

export function mayBeShared({ shared }: StateScan, object: object): boolean {
  return shared === undefined || (shared.size > 0 && shared.has(object));
}
