import type { BitReader } from "../../bits/index.ts";
import { RetickError } from "../../errors.ts";
import type { Seed } from "../../primitives/index.ts";
import { AMBIENT_POLICIES, type AmbientPolicy, isKeyList } from "../../simulation/definition.ts";
import { decodeInert, encodeInert } from "../../simulation/snapshot.ts";
import { HASH_VERSION } from "../../state/codec/codec.ts";
import { buildChunk, type Chunk, ChunkType } from "./chunk.ts";
import { damaged, MAX_TICK } from "./limits.ts";
import { readPacked, writePacked } from "./packed.ts";

export type StatesOption = "keyframes" | "all" | { last: number };

export interface ReplayHeader {
  name: string;
  seed: Seed;
  /** Inert data. */
  config: unknown;
  tickRate: number;
  ambient: AmbientPolicy;
  /** The JS engine and host that recorded it. */
  engine: string;
  codeHash: string | undefined;
  versions: { hash: number; math: number; interface: number };
  firstTick: number;
  /** False for a recording that starts in mid-game, from a snapshot. */
  startsWithInit: boolean;
  /** Set where the run had earlier ticks, which `keepLast` dropped. The first release did not note it. */
  isTrimmed?: boolean;
  /** Whether the ambient policy covered the loading of the simulation's modules. */
  loadingCaptured: boolean;
  snapshots: boolean;
  states: StatesOption;
  /** No two hashes are further apart than this. */
  hashEvery: number;
  /** Set for `hashEvery: "auto"`, where the interval is any power of two up to `hashEvery`, and changes in mid-run. */
  hashesAdapt?: boolean;
  /** The simulation's `keys`, so that its lists read the same without its code. */
  keys?: readonly string[];
  /** Whatever the game added; inert data. */
  metadata: unknown;
  /** Set for a run that went on from this tick of another. */
  fork: { tick: number } | undefined;
  /**
   * Set for a replay that was imported from a dump. It has no code and no generator, and may lack ticks. `fixed`
   * lists the paths whose integers were read as Q32.32.
   */
  imported?: { fixed: readonly string[] };
}

export const isTick = (value: unknown): value is number =>
  Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MAX_TICK;
export const isCount = (value: unknown): value is number => isTick(value) && value > 0;
export const fieldOf = (value: unknown, key: string): unknown =>
  (value as Record<string, unknown> | undefined)?.[key];
export const isStatesOption = (value: unknown): value is StatesOption =>
  value === "keyframes" || value === "all" || isCount(fieldOf(value, "last"));

const isText = (value: unknown): boolean => typeof value === "string";
const isTextList = (value: unknown): boolean => Array.isArray(value) && value.every(isText);
const isBoolean = (value: unknown): boolean => typeof value === "boolean";

const FIELD_CHECKS: Record<keyof ReplayHeader, (value: unknown) => boolean> = {
  name: isText,
  seed: (value) => Number.isSafeInteger(value) || typeof value === "bigint" || isText(value),
  config: () => true,
  tickRate: (value) => Number.isFinite(value) && (value as number) > 0,
  ambient: (value) => AMBIENT_POLICIES.includes(value as AmbientPolicy),
  engine: isText,
  codeHash: (value) => value === undefined || isText(value),
  versions: (value) => ["hash", "math", "interface"].every((key) => isCount(fieldOf(value, key))),
  firstTick: isTick,
  startsWithInit: isBoolean,
  isTrimmed: (value) => value === undefined || isBoolean(value),
  loadingCaptured: isBoolean,
  snapshots: isBoolean,
  states: isStatesOption,
  hashEvery: isCount,
  hashesAdapt: (value) => value === undefined || isBoolean(value),
  keys: (value) => value === undefined || isKeyList(value),
  metadata: () => true,
  fork: (value) => value === undefined || isTick(fieldOf(value, "tick")),
  imported: (value) => value === undefined || isTextList(fieldOf(value, "fixed")),
};

export const HEADER_KEYS = /* @__PURE__ */ Object.keys(FIELD_CHECKS);

/** As the recording was given it. */
export const hashEveryOf = (header: ReplayHeader): number | "auto" =>
  header.hashesAdapt ? "auto" : header.hashEvery;

export function headerChunk(header: ReplayHeader): Chunk {
  return buildChunk(ChunkType.header, 0, 0, (writer) => writePacked(writer, encodeInert(header)));
}

/** Comes before the other checks, which would take a later release's header for a damaged one. */
function assertNotNewer(fields: unknown): void {
  const hashVersion = fieldOf(fieldOf(fields, "versions"), "hash");
  if (isCount(hashVersion) && hashVersion > HASH_VERSION) {
    throw new RetickError(
      "newer-format",
      `The replay's hashes have version ${hashVersion}, and this Retick knows ${HASH_VERSION}. Update Retick.`,
    );
  }
  for (const key of ["ambient", "states"] as const) {
    const word = fieldOf(fields, key);
    if (!isText(word) || FIELD_CHECKS[key](word)) continue;
    throw new RetickError(
      "newer-format",
      `The replay was recorded with a value of \`${key}\` that this Retick does not know. Update Retick.`,
    );
  }
}

export function readHeader(payload: BitReader): ReplayHeader {
  const fields = decodeInert(readPacked(payload));
  assertNotNewer(fields);
  const bad = Object.entries(FIELD_CHECKS).find(([key, isValid]) => !isValid(fieldOf(fields, key)));
  if (bad) throw damaged(`its \`${bad[0]}\` is not valid`);
  const header = fields as ReplayHeader;
  if (header.startsWithInit && header.firstTick !== 0) throw damaged("it starts with `init` after tick 0");
  return header;
}
