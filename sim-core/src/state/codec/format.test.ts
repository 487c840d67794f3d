// Bytes written by hand from docs/state-encoding.md, so that a fault of the encoder cannot hide one of the decoder.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import {
  describeValue,
  diffStates,
  exportDiff,
  DIFF_FORMATS,
  Fixed,
  isRetickError,
  Random,
} from "../../index.ts";
import { expectSameGraph } from "../testing/expect-same.ts";
import { classes, GRAPH_FUZZ, GraphMaker, Point, seeds, Wallet } from "../testing/graphs.ts";
import { Codec } from "./codec.ts";
import { avalanche } from "./xxh32.ts";

const bytesOf = (hex: string): Uint8Array => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));

const cycle: unknown[] = [];
cycle.push(cycle);
const buffer = Uint8Array.of(1, 2, 3, 4).buffer;
const nest = (depth: number, core: unknown): unknown => (depth === 0 ? core : [nest(depth - 1, core)]);

const SAMPLES: [string, unknown, string][] = [
  ["constants", [undefined, null, false, true, NaN], "0d 05 00 01 02 03 07"],
  ["integers", [0, 127, 128, -1, 65_536], "0d 05 80 ff 04 8000 04 ffff 05 00000100"],
  ["floats", [1.5, -0], "0d 02 06 000000000000f83f 06 0000000000000080"],
  ["strings", ["é", "", "é"], "0d 03 08 02 c3a9 08 00 09 00"],
  ["a BigInt", -255n, "0a 03 2d6666"],
  ["a wide Fixed", Fixed.fromRaw((2n ** 24n + 1n) * 2n ** 32n - 1n), "0b 05 00000001 04 ffff"],
  ["a cycle", cycle, "0d 01 0c 00"],
  ["holes", Object.assign([], { 2: 1, length: 4 }), "0d 04 0e 02 81 0e 01"],
  ["a Map and a Set", new Map([[1, new Set([2])]]), "0f 01 81 10 01 82"],
  ["a Date", new Date(5), "11 85"],
  ["records", [{ x: 1 }, { x: 2 }], "0d 02 13 00 01 01 78 81 40 82"],
  ["a bare object", Object.create(null), "13 01 00"],
  ["an instance", new Point(), "13 02 05 506f696e74 00"],
  ["a dictionary", { 7: true }, "15 00 01 01 37 03"],
  ["a saved instance", new Wallet(1n), "16 06 57616c6c6574 0a 01 31"],
  ["a typed array", Int16Array.of(-2), "12 05000000 01 02 feff 01 05 00 00 02"],
  [
    "a shared buffer",
    [buffer, new Uint8Array(buffer, 1, 2)],
    "0d 02 12 08000000 12 01 04 01020304 02 00000004 03000102",
  ],
  ["postponed contents", [nest(63, [1]), 2], `0d 02 ${"0d 01".repeat(63)} 17 0d 01 82 81`],
];

describe("the byte format", () => {
  it.each(SAMPLES)("holds %s", (_, value, hex) => {
    expectSameGraph(new Codec({ classes }).decode(bytesOf(hex)), value);
    expect(new Codec({ classes }).encode(value)).toEqual(bytesOf(hex));
  });

  it("numbers shapes past 63 with a varint", () => {
    const records = Array.from({ length: 65 }, (_, index) => ({ [`k${index}`]: 0 }));
    expect(new Codec().encode([...records, { k63: 1 }, { k64: 2 }]).slice(-5)).toEqual(
      bytesOf("7f 81 14 40 82"),
    );
  });

  it("hashes the words that the specification lists", () => {
    const mix = (hash: bigint, word: bigint): bigint => {
      const sum = BigInt.asUintN(32, hash + word * 0x85eb_ca77n);
      return BigInt.asUintN(32, ((sum << 13n) | (sum >> 19n)) * 0x9e37_79b1n);
    };
    const shape = [0n, 1n, 1n, 0x78n].reduce(mix, 0n);
    const words = [1n, 2n, 0x7ff8_000dn, 2n, shape, 0x3ff8_0000n, 0n, 0x7ff8_0008n, 3n, 0x62_0061n, 0x63n];
    expect(new Codec().hash([{ x: 1.5 }, "abc"], 1, 2)).toBe(
      avalanche(Number(words.reduce(mix, 0x7ff8_0000n))),
    );
  });

  it("has the hashes of version 1", () => {
    const values = [...SAMPLES.map(([, value]) => value), new Random(1)];
    expect([new Codec().hash(0), new Codec({ classes }).hash(values, 1, 2)]).toEqual([
      192_964_845, 2_524_585_761,
    ]);
  });

  it.each([
    ["no bytes", ""],
    ["bytes after the end", "80 80"],
    ["an unknown tag", "3f"],
    ["an unknown string", "09 00"],
    ["an unknown object", "0d 01 0c 01"],
    ["an unknown shape", "40"],
    ["a huge count", "0f ffffffff0f"],
    ["a huge array", "0d ffffffff0f"],
    ["too many holes", "0d 01 0e 02"],
    ["nesting that was not postponed", `${"0d 01".repeat(100_000)} 80`],
    ["endless saved instances", "16 00".repeat(100_000)],
    ["a saved instance inside itself", "16 00 0c 00"],
    ["a BigInt without digits", "0a 01 7a"],
    ["a view outside its memory", "12 05000000 01 01 00 01 03 00 01 01"],
    ["a record that poses as a Fixed", "13 03 05 4669786564 00"],
  ])("refuses %s", (_, hex) => {
    expect(() => new Codec().decode(bytesOf(hex))).toThrow(expect.objectContaining({ code: "damaged" }));
  });
});

it.each(
  [
    ["holes", `0d a08d06 ${"0d e807 0e e707 80".repeat(100_000)}`],
    ["objects", `0d c0cb9602 13 00 00 ${"40".repeat(4_500_000)}`],
    ["Maps and Sets", `0d e0c65b ${"1000".repeat(1_500_000)}`],
    ["entries", `0f 81808008 ${"80".repeat(2 ** 24 + 1)}`],
  ].map(([things, hex]) => ({ things, hex })),
)("refuses bytes that ask for too many $things", ({ things, hex }) => {
  const refusal = expect.objectContaining({ code: "limit", message: expect.stringContaining(things) });
  expect(() => new Codec().decode(bytesOf(hex))).toThrow(refusal);
});

describe("damaged bytes", () => {
  const edits = fc.array(
    fc.tuple(fc.nat(), fc.nat(1), fc.array(fc.oneof(fc.nat(0x18), fc.nat(0xff)), { maxLength: 1 })),
    { minLength: 1, maxLength: 3 },
  );

  it("are refused, or give a value that every tool can take", () => {
    const [writer, codec] = [new Codec({ classes }), new Codec({ allowsGaps: true })];
    let decodedCount = 0;
    const property = fc.property(seeds, fc.noBias(edits), (seed, splices) => {
      const original = writer.encode(new GraphMaker(seed).root());
      const bytes = [...original];
      for (const [offset, count, inserted] of splices)
        bytes.splice(offset % bytes.length, count, ...inserted);
      let data: unknown;
      try {
        data = codec.decode(Uint8Array.from(bytes));
      } catch (error) {
        if (isRetickError(error)) return;
        throw error;
      }
      decodedCount++;
      expect(codec.hash(codec.decode(codec.encode(data)))).toBe(codec.hash(data));
      describeValue(data);
      const side = { label: "", tick: 0, status: "recorded" } as const;
      const [a, b] = [codec.decode(original), data].map((data) => ({ ...side, state: { data, random: 0n } }));
      const report = {
        tick: 0,
        firstDivergentTick: 0,
        a,
        b,
        changes: diffStates(a.state, b.state),
        notices: [],
      };
      if (codec.hash(a.state.data) !== codec.hash(data)) expect(report.changes).not.toEqual([]);
      for (const format of DIFF_FORMATS) exportDiff(report, format);
    });
    fc.assert(property, GRAPH_FUZZ);
    expect(decodedCount).toBeGreaterThan(GRAPH_FUZZ.numRuns / 20);
  });
});
