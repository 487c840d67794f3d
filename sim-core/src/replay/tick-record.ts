import type { TickAmbient } from "../simulation/ambient/handler.ts";
import type { Snapshot } from "../simulation/snapshot.ts";
import type { ThrownError } from "../simulation/stack.ts";

export const MARK_KINDS = ["event", "marker", "desync", "rollback", "write"] as const;

/** A point on the timeline. A rollback's `tick` is the one that the game went back to, and a write's the one that it follows. */
export interface Mark {
  kind: (typeof MARK_KINDS)[number];
  tick: number;
  label: string;
  /** Encoded; `decodeInert` reads it. */
  data: Uint8Array;
}

/** A change made to the state between two steps. Both snapshots have the tick before the one it belongs to. */
export interface OutsideWrite {
  before: Snapshot;
  after: Snapshot;
}

/** All that a replay holds on one tick, apart from its state. */
export interface TickRecord {
  tick: number;
  /** Encoded; the same object for as long as the input is unchanged. The first tick's is not used. */
  input: Uint8Array;
  hash: number | undefined;
  ambient: TickAmbient | undefined;
  marks: readonly Mark[];
  write?: OutsideWrite;
}

/** The step that ended a run by throwing. It is the one after the replay's last tick. */
export interface Failure extends ThrownError {
  tick: number;
  /** Inert data. */
  input: unknown;
  /** Steps a re-simulation into the error. */
  record: TickRecord;
}

/** Both ends are included. */
export interface TickRange {
  firstTick: number;
  lastTick: number;
}

export const NO_MARKS: readonly Mark[] = [];
