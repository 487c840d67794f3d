/**
 * How far a state can be trusted: read from the file, re-simulated with the recorded hash, re-simulated with
 * another hash, or re-simulated with no hash to compare.
 */
export type StateStatus = "recorded" | "verified" | "mismatch" | "unverified";

/** What is shown, diffed and exported: inert data, and the state of the generator, whose path is `$random`. */
export interface ShownState {
  data: unknown;
  random: bigint;
  /** The simulation's `keys`: the fields besides `id` by which the elements of lists go. */
  keys?: readonly string[];
  /** Set for a state from a dump. It has no generator, and is compared by value. */
  isImported?: boolean;
}
