import fc from "fast-check";
import { expect, test } from "vitest";
import * as base64 from "./base64.ts";
import { fractionInRadix } from "./quickjs-repairs.ts";
import * as cloning from "./structured-clone.ts";
import * as text from "./text-codecs.ts";

/* What the sandbox supplies must give the bits that V8's own functions give. */

test("TextEncoder, lone surrogates included", () => {
  const unit = fc.oneof(fc.nat(0x7ff), fc.integer({ min: 0xd700, max: 0xe0ff }));
  fc.assert(
    fc.property(fc.array(unit), (units) => {
      const source = String.fromCharCode(...units);
      expect(new text.TextEncoder().encode(source)).toEqual(new TextEncoder().encode(source));
    }),
  );
});

test("TextDecoder, malformed bytes included", () => {
  const byte = fc.oneof(
    fc.nat(255),
    fc.constantFrom(0x80, 0x90, 0xa0, 0xbb, 0xbf, 0xe0, 0xed, 0xef, 0xf0, 0xf4),
  );
  fc.assert(
    fc.property(fc.array(byte), (values) => {
      const bytes = Uint8Array.from(values);
      expect(new text.TextDecoder().decode(bytes)).toBe(new TextDecoder().decode(bytes));
    }),
    { numRuns: 1000 },
  );
});

test("fractions in another radix", () => {
  const value = fc.oneof(
    fc.double({ min: -1e9, max: 1e9, noNaN: true }),
    fc.nat().map((n) => n / 2_147_483_659),
  );
  fc.assert(
    fc.property(value, fc.constantFrom(2, 3, 16, 35, 36), (number, radix) => {
      expect(fractionInRadix(number, radix)).toBe(number.toString(radix));
    }),
    { numRuns: 2000 },
  );
});

test("atob and btoa", () => {
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => {
      const binary = String.fromCharCode(...bytes);
      expect([base64.btoa(binary), base64.atob(btoa(binary))]).toEqual([btoa(binary), binary]);
    }),
  );
});

test("structuredClone", () => {
  const kinds = { withMap: true, withSet: true, withDate: true, withTypedArray: true, withSparseArray: true };
  fc.assert(
    fc.property(fc.anything({ ...kinds, withBigInt: true }), (value) => {
      expect(cloning.structuredClone(value)).toEqual(structuredClone(value));
    }),
  );
});

test("structuredClone keeps cycles and shared buffers, and refuses functions", () => {
  const buffer = new ArrayBuffer(8);
  const original = { self: {}, a: new Uint8Array(buffer), b: new Uint16Array(buffer, 2, 1) };
  original.self = original;
  const copy = cloning.structuredClone(original) as typeof original;
  expect([copy.self === copy, copy.a.buffer === copy.b.buffer, copy.a.buffer === buffer]).toEqual([
    true,
    true,
    false,
  ]);
  expect(() => cloning.structuredClone({ act() {} })).toThrow("could not be cloned");
});
