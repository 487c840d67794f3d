import { inflateRawSync, crc32 as zlibCrc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BitReader, BitWriter, Codec, decodeInert, Random, Replay } from "../../index.ts";
import { allRecords } from "../testing/games.ts";
import { readAmbient, writeAmbient } from "./ambient-section.ts";
import { readDelta, writeDelta } from "./byte-delta.ts";
import { pack, readPacked } from "./packed.ts";
import { concatBytes, runWhole } from "./sliced.ts";

// Built from docs/format.md with none of the writer's code, so that a writer's bug cannot hide a reader's.
const u32 = (value) => [0, 8, 16, 24].map((shift) => (value >>> shift) & 255);
const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
const sized = (bytes) => [...varint(bytes.length), ...bytes];
const packed = (bytes) => [...varint(bytes.length), ...sized(bytes)];
const text = (string) => sized([...Buffer.from(string)]);
const value = (data) => [...new Codec().encode(data)];
const bits = (digits) =>
  digits
    .replaceAll(" ", "")
    .match(/.{1,8}/g)
    .map((byte) => parseInt([...byte].reverse().join(""), 2));

function chunk(type, firstTick, tickCount, payload = []) {
  const body = [...varint(firstTick), ...varint(tickCount), ...payload];
  const checked = [type, ...u32(body.length), ...body];
  return [...checked, ...u32(zlibCrc32(Uint8Array.from(checked)))];
}

const HEADER = {
  name: "handmade",
  seed: 1,
  config: {},
  tickRate: 60,
  ambient: "record",
  engine: "none",
  versions: { hash: 1, math: 1, interface: 1 },
  firstTick: 0,
  startsWithInit: true,
  loadingCaptured: false,
  snapshots: true,
  states: "keyframes",
  hashEvery: 2,
};

test("reads a file made by hand from the specification", async () => {
  const state = value({ n: 1 });
  const ticks = [
    ...bits("0 101"),
    ...u32(0xaabbccdd),
    ...u32(7),
    ...packed([...bits("10"), ...sized(value(undefined)), ...sized(value("up"))]),
    // One function, sin (18). Ticks 0 and 1: no calls. Tick 2: 1 call, 1 correction, 1 key bit, key 1, one place down.
    ...bits("010 01001  1  1  011 010 011 1 1 1"),
    ...packed([0, 1, 0, ...text("Date.now"), 0, 100, 1, 0, 0, 3]),
    ...packed([4, 0, 0, ...text("hit"), ...sized(value(5))]),
  ];
  const chunks = [
    chunk(1, 0, 0, packed(value(HEADER))),
    chunk(6, 0, 1, packed([0, ...u32(0xaabbccdd), ...u32(9), ...u32(0), state.length, ...sized(state), 0])),
    chunk(5, 0, 3, ticks),
    chunk(11, 1, 0),
  ];
  const start = [0x89, ...Buffer.from("RTICK\r\n"), 1, 0, ...chunks.flat()];
  const listed = [
    [1, 0, 0],
    [6, 0, 1],
    [5, 0, 3],
    [11, 2, 0],
  ].flatMap(([type, step, count], at) => [type, ...varint(chunks[at].length), step, count]);
  const file = Uint8Array.from([
    ...start,
    ...chunk(13, 0, 0, packed(listed)),
    ...chunk(14, 0, 0, [...u32(start.length), ...u32(0)]),
  ]);

  for (const scan of [false, true]) {
    const replay = await Replay.open(file, { scan });
    const records = await allRecords(replay);
    expect(replay).toMatchObject({
      header: HEADER,
      lastTick: 2,
      confirmedTick: 1,
      complete: true,
      keyframeTicks: [0],
    });
    expect(records.map(({ hash, input }) => [hash, decodeInert(input)])).toEqual([
      [0xaabbccdd, undefined],
      [undefined, "up"],
      [7, "up"],
    ]);
    expect(records.map(({ ambient }) => ambient?.reads[0].value)).toEqual([undefined, 50, 48]);
    expect(records[2].ambient.math).toEqual([
      { name: "sin", callCount: 1, keyBits: 1, corrections: new Map([[1, { places: -1 }]]) },
    ]);
    expect(records[2].marks).toEqual([
      { kind: "event", tick: 2, label: "hit", data: Uint8Array.from(value(5)) },
    ]);
    expect(await replay.recordedState(0)).toEqual({
      tick: 0,
      hash: 0xaabbccdd,
      random: 9n,
      shown: Uint8Array.from(state),
    });
  }
});

function roundTrip(write, read) {
  const writer = new BitWriter();
  write(writer);
  const reader = new BitReader(writer.finish());
  const result = read(reader);
  expect(reader.remainingBytes).toBe(0);
  return { result, byteLength: writer.byteLength };
}

test("a delta gives back its target, and is small for a small edit", () => {
  const some = fc.uint8Array({ maxLength: 20 });
  fc.assert(
    fc.property(
      fc.uint8Array({ maxLength: 2000, size: "max" }),
      fc.nat(2000),
      fc.nat(40),
      some,
      (base, at, removedCount, inserted) => {
        const target = Uint8Array.from([...base].toSpliced(at, removedCount, ...inserted));
        const { result, byteLength } = roundTrip(
          (writer) => writeDelta(writer, base, target),
          (reader) => readDelta(reader, base),
        );
        expect(result).toEqual(target);
        expect(byteLength).toBeLessThan(200);
      },
    ),
  );
});

test("what is deflated in slices is one stream that zlib reads, however its parts were cut", () => {
  const part = fc.tuple(
    fc.oneof(fc.nat(20), fc.nat(70_000), fc.constantFrom(16_384, 32_768)),
    fc.constantFrom(0, 3, 255),
  );
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 6 }), (shapes) => {
      const random = new Random(1);
      const parts = shapes.map(([length, mask]) => new Uint8Array(length).map(() => random.nextU32() & mask));
      const [whole, written] = [Buffer.concat(parts), concatBytes(runWhole(pack(parts)))];
      const reader = new BitReader(written);
      const stored = reader.readVarint() === whole.length && reader.readBytes();
      expect(whole.equals(stored.length === whole.length ? stored : inflateRawSync(stored))).toBe(true);
      expect(whole.equals(readPacked(new BitReader(written)))).toBe(true);
    }),
    { numRuns: 60 },
  );
});

test("reads a reference and a repeated read made by hand from the specification", async () => {
  const facts = (tick, hash, random) => [tick, ...u32(hash), ...u32(random), ...u32(0)];
  const fileWith = (referencedHash) =>
    Uint8Array.from([
      ...[0x89, ...Buffer.from("RTICK\r\n"), 2, 0],
      ...chunk(1, 0, 0, packed(value(HEADER))),
      ...chunk(6, 0, 1, packed([...facts(0, 70, 9), 4, ...sized([1, 2, 3, 4]), 0])),
      // The byte 5, then three bytes from the base.
      ...chunk(
        7,
        1,
        1,
        packed([...facts(0, referencedHash, 0), ...facts(1, 71, 9), 4, ...sized([5]), 0, 3, 0]),
      ),
      ...chunk(15, 1, 1, u32(71)),
      ...chunk(5, 0, 2, [
        ...[...bits("0 00"), ...packed([0, ...sized(value(null))]), ...bits("1")],
        ...[...packed([0, 3, 0, ...text("Date.now"), 8, 100, 2]), ...packed([])],
      ]),
    ]);
  const replay = await Replay.open(fileWith(70));
  const { hash, ambient } = await replay.record(1);
  expect([hash, ambient.reads.map((read) => read.value)]).toEqual([71, [50, 50, 50]]);
  expect([...(await replay.recordedState(1)).shown]).toEqual([5, 2, 3, 4]);
  await expect((await Replay.open(fileWith(69))).recordedState(1)).rejects.toThrow(/builds on a state/);
});

test("ambient values come back exactly", () => {
  const read = fc.record(
    {
      name: fc.constantFrom("a", "b"),
      key: fc.option(fc.string(), { nil: undefined }),
      value: fc.oneof(fc.double(), fc.maxSafeInteger(), fc.string(), fc.uint8Array()),
    },
    { noNullPrototype: true },
  );
  const correction = fc.oneof(
    fc.integer({ min: -(2 ** 20), max: 2 ** 20 }).map((places) => ({ places: places || 1 })),
    fc.double().map((value) => ({ value })),
  );
  const calls = fc
    .tuple(
      fc.integer({ min: 1, max: 1e6 }),
      fc.constantFrom(0, 12, 30),
      fc.array(fc.tuple(fc.nat(4095), correction)),
    )
    .map(([callCount, keyBits, filed]) => ({
      name: "pow",
      callCount,
      keyBits: filed.length && keyBits,
      corrections: new Map(filed),
    }));
  const tick = fc
    .tuple(fc.array(calls, { maxLength: 1 }), fc.array(read))
    .map(([math, reads]) => (math.length + reads.length ? { math, reads } : undefined));
  fc.assert(
    fc.property(fc.array(tick), (ticks) => {
      expect(
        roundTrip(
          (writer) => writeAmbient(writer, ticks),
          (reader) => readAmbient(reader, ticks.length),
        ).result,
      ).toEqual(ticks);
    }),
  );
});
