export type ChangeKind = "changed" | "added" | "removed" | "type" | "order" | "sharing";

/** One difference between two states, A and B. */
export interface Change {
  /** Where it is in A, or in B if it was added. */
  path: string;
  /** Where it is in B, if an element before it was added, removed or moved, so that `path` leads elsewhere there. */
  pathInB?: string;
  kind: ChangeKind;
  /** The value in A: undefined for "added", and for "order" the ids, keys, members or positions in A, in A's order. */
  a: unknown;
  /** The value in B, likewise. */
  b: unknown;
  /** B minus A, for numbers, BigInts, Fixed values and dates (in milliseconds). */
  difference?: number | bigint;
  /** How many floats apart A and B are, unless both are whole numbers. A Float32Array counts in its own floats. */
  ulps?: number;
  /** For changes of type, order and sharing: what differs, in words. */
  note?: string;
}

export interface DiffOptions {
  /** Numbers that differ by no more than this count as equal. */
  tolerance?: number;
  /** Paths to leave out, with all that is under them. `*` stands for any one step and `**` for any number. */
  ignore?: readonly string[];
  /** Fields besides `id` by which to match the elements of lists. Without it, those of the states count. */
  keys?: readonly string[];
  /** Compares lists without ids position by position, so that each path means the same place in both states. */
  byPosition?: boolean;
  /** Gives only this many changes, from the first on. */
  limit?: number;
}
