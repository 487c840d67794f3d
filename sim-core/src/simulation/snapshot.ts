import { Codec } from "../state/codec/codec.ts";
import { isPartial } from "../state/codec/format.ts";
import { nameKeys } from "../state/ids.ts";
import type { ShownState } from "../state/index.ts";

/** One tick's state, encoded. It is plain data, so it can be posted to a worker. */
export interface Snapshot {
  tick: number;
  hash: number;
  /** The state of `ctx.random`. */
  random: bigint;
  /** What is shown, diffed and hashed: `inspect(state)`, else `save(state)`, else the state. */
  shown: Uint8Array;
  /** What a restore starts from, where `inspect` or `ignore` makes that something other than `shown`. */
  saved?: Uint8Array;
  /** The simulation's `keys`. They are no part of the state, and a file has them once, in its header. */
  keys?: readonly string[];
  /** Set for a state from a dump, whose `random` means nothing. */
  isImported?: boolean;
}

/** False where a restore would lose a part of the state, such as a function. The code may have other reasons. */
export function isRestorable({ shown, saved }: Snapshot): boolean {
  return !isPartial(saved ?? shown);
}

let inertCodec: Codec | undefined;
const getInertCodec = (): Codec => (inertCodec ??= new Codec({ allowsGaps: true }));

/** Decodes without the simulation's classes, so no code of a replay runs. */
export function decodeInert(bytes: Uint8Array): unknown {
  return getInertCodec().decode(bytes);
}

export function encodeInert(value: unknown, rootName?: string): Uint8Array {
  return getInertCodec().encode(value, rootName);
}

export function shownStateOf(snapshot: Snapshot): ShownState {
  const { shown, random, keys, isImported } = snapshot;
  const data = decodeInert(shown);
  if (keys) nameKeys(data, keys);
  return { data, random, ...(keys && { keys }), ...(isImported && { isImported }) };
}

/** The snapshot as one of a run with these `keys`. */
export function withKeysOf({ keys }: Pick<Snapshot, "keys">, snapshot: Snapshot): Snapshot {
  return keys === snapshot.keys ? snapshot : { ...snapshot, keys };
}

export function snapshotByteLength(snapshot: Snapshot): number {
  return snapshot.shown.length + (snapshot.saved?.length ?? 0);
}
