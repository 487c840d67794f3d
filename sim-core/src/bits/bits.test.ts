import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Entity, Fixed } from "../index.ts";
import { decodeUtf8, encodeUtf8 } from "./utf8.ts";
import { equalBytes } from "./equal-bytes.ts";
import { BitReader, BitWriter } from "./index.ts";

function bytesOf(write: (writer: BitWriter) => void): number[] {
  const writer = new BitWriter();
  write(writer);
  return [...writer.finish()];
}

const anyText = fc.array(fc.integer({ min: 0, max: 0xffff })).map((units) => String.fromCharCode(...units));
const safeIntegers = fc.oneof(fc.maxSafeInteger(), fc.integer({ min: -200, max: 200 }));
const VALUES = {
  Boolean: fc.boolean(),
  U8: fc.nat(0xff),
  U16: fc.nat(0xffff),
  U32: fc.integer().map((value) => value >>> 0),
  I32: fc.integer(),
  U64: fc.bigInt(0n, 2n ** 64n - 1n),
  Varint: fc.oneof(safeIntegers.map(Math.abs), fc.constant(2 ** 53)),
  SignedVarint: safeIntegers,
  F32: fc.float(),
  F64: fc.double(),
  String: anyText,
  Bytes: fc.uint8Array({ maxLength: 90, size: "max" }),
  Fixed: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map((raw) => Fixed.fromRaw(raw)),
  Entity: fc.nat(0xff_ffff).map((index) => Entity.create(index, index & 0xff)),
};

describe("BitWriter and BitReader", () => {
  it("read back any sequence of values, at any alignment", () => {
    const fields = Object.entries(VALUES).map(([type, values]) =>
      fc.tuple(
        fc.constant(type as "U8"),
        values as fc.Arbitrary<number>,
        fc.constantFrom(0, 0, 0, 3, 8, 13, 32),
      ),
    );
    const property = fc.property(
      fc.array(fc.oneof(...fields), { maxLength: 40, size: "max" }),
      (sequence) => {
        const writer = new BitWriter();
        for (const [type, value, bitCount] of sequence) {
          writer.writeBits(-1, bitCount);
          writer[`write${type}`](value);
        }
        const reader = new BitReader(writer.finish());
        for (const [type, value, bitCount] of sequence) {
          expect(reader.readBits(bitCount)).toBe(2 ** bitCount - 1);
          expect(reader[`read${type}`]()).toEqual(value);
        }
        expect(reader.remainingBytes).toBe(0);
      },
    );
    fc.assert(property);
  });

  it("put the lowest bit and byte first", () => {
    expect(bytesOf((writer) => writer.writeU32(0x0403_0201))).toEqual([1, 2, 3, 4]);
    expect(bytesOf((writer) => writer.writeVarint(300))).toEqual([0xac, 2]);
    expect(bytesOf((writer) => [0, -1, 1, -65].forEach(writer.writeSignedVarint, writer))).toEqual([
      0, 1, 2, 0x81, 1,
    ]);
    expect(bytesOf((writer) => writer.writeF64(1))).toEqual([0, 0, 0, 0, 0, 0, 0xf0, 0x3f]);
    expect(bytesOf((writer) => writer.writeFixed(Fixed.fromNumber(-0.5)))).toEqual([
      0, 0, 0, 0x80, 255, 255, 255, 255,
    ]);
    const packed = bytesOf((writer) => {
      writer.writeBoolean(true);
      writer.writeBits(0b10, 2);
      writer.alignToByte();
      writer.writeString("é");
    });
    expect(packed).toEqual([0b101, 2, 0xc3, 0xa9]);
  });

  it("leave nothing of earlier bytes after a reset", () => {
    const writer = new BitWriter();
    writer.writeU32(-1);
    writer.reset();
    writer.writeBits(0, 9);
    expect([...writer.finish()]).toEqual([0, 0]);
  });

  it("refuse to read past the end or a number that is too long", () => {
    const damaged = expect.objectContaining({ code: "damaged" });
    expect(() => new BitReader(Uint8Array.of(1, 2, 3)).readU32()).toThrow(damaged);
    expect(() => new BitReader(Uint8Array.of(0xff, 0xff, 0xff, 0x7f)).readBytes()).toThrow(damaged);
    expect(() => new BitReader(new Uint8Array(20).fill(0x80)).readVarint()).toThrow(damaged);
    expect(() => new BitReader(Uint8Array.of(0x81, 128, 128, 128, 128, 128, 128, 0x10)).readVarint()).toThrow(
      damaged,
    );
  });

  it.each([-1, 0.5, NaN, 2 ** 54])("refuse %d as a varint", (value) => {
    expect(() => new BitWriter().writeVarint(value)).toThrow(/whole number/);
  });
});

describe("UTF-8", () => {
  it("equals TextEncoder's for well-formed text", () => {
    const property = fc.property(fc.string({ unit: "binary" }), (text) =>
      equalBytes(encodeUtf8(text), new TextEncoder().encode(text)),
    );
    fc.assert(property);
  });

  it("keeps lone surrogates and long text", () => {
    const text = "a\ud800😀\udc00".repeat(50_000);
    expect(decodeUtf8(encodeUtf8(text))).toBe(text);
  });

  it("replaces overlong, stray and cut sequences", () => {
    expect(decodeUtf8(Uint8Array.of(0xc0, 0x80, 0x41, 0xff, 0xe2, 0x82))).toBe(
      "\ufffd\ufffdA\ufffd\ufffd\ufffd",
    );
  });
});
