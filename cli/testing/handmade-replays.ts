import { crc32, deflateRawSync } from "node:zlib";
import { Codec } from "retick";

// Files that no recorder writes, built from docs/format.md.

type Part = Uint8Array | number[];

export const MiB = 2 ** 20;
export const join = (...parts: Part[]): Buffer =>
  Buffer.concat(parts.map((part) => (Array.isArray(part) ? Uint8Array.from(part) : part)));
export const repeat = (part: Part, count: number): Buffer => Buffer.alloc(part.length * count, join(part));
export const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));

export const u32 = (number: number): number[] => [0, 8, 16, 24].map((shift) => (number >>> shift) & 255);
export const varint = (number: number): number[] =>
  number < 128 ? [number] : [(number % 128) + 128, ...varint(Math.floor(number / 128))];
export const sized = (bytes: Part): Buffer => join(varint(bytes.length), bytes);
export const encode = (value: unknown): Uint8Array => new Codec().encode(value);

export function packed(bytes: Part, statedLength = bytes.length): Buffer {
  const stored = bytes.length < 1000 ? bytes : deflateRawSync(bytes as Uint8Array, { level: 1 });
  return join(varint(statedLength), sized(stored));
}

export function chunk(type: number, firstTick: number, tickCount: number, ...payload: Part[]): Buffer {
  const body = join(varint(firstTick), varint(tickCount), ...payload);
  const checked = join([type], u32(body.length), body);
  return join(checked, u32(crc32(checked)));
}

/** A chain's entry, whose state is given as a delta. */
export const snapshot = (tick: number, ...delta: Part[]): Buffer =>
  join(varint(tick), u32(0), u32(1), u32(0), ...delta, [0]);

/** Starts a chain that builds on the snapshot of this tick. */
export const reference = (tick: number): Buffer => join(varint(tick), u32(0), u32(0), u32(0));

export const keyframe = (state: Part): Buffer =>
  chunk(6, 0, 1, packed(snapshot(0, varint(state.length), sized(state))));

const NO_HASH = [0];
const NO_MATH = [1];

/** The chunk of one tick. Its sections are given packed. */
export function tick(
  number: number,
  { input = packed(sized(encode(null))), math = join(NO_MATH), reads = packed([]), marks = packed([]) } = {},
): Buffer {
  return chunk(5, number, 1, NO_HASH, input, math, reads, marks);
}

/** It has no index, as after a crash. */
export function replayOf(...chunks: Part[]): Buffer {
  const header = {
    ...{ name: "walker", seed: 0, config: {}, tickRate: 60, ambient: "record", engine: "none" },
    ...{ firstTick: 0, startsWithInit: true, loadingCaptured: false, snapshots: true },
    ...{ states: "keyframes", hashEvery: 1, versions: { hash: 1, math: 1, interface: 1 } },
  };
  return join([0x89, ...Buffer.from("RTICK\r\n"), 2, 0], chunk(1, 0, 0, packed(encode(header))), ...chunks);
}
