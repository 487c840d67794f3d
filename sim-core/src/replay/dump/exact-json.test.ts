import fc from "fast-check";
import { parse as parseLossless } from "lossless-json";
import { expect, test } from "vitest";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { ExactJsonParser, JsonError } from "./exact-json.ts";

const parser = new ExactJsonParser();

function faultOf(text: string): JsonError | undefined {
  try {
    parser.parse(text);
    return undefined;
  } catch (error) {
    if (error instanceof JsonError) return error;
    throw error;
  }
}

const numberOf = (text: string): number | bigint =>
  /^-?\d+(\.0+)?$/.test(text) && !Number.isSafeInteger(Number(text))
    ? BigInt(text.split(".")[0])
    : Number(text);

const lines = fc
  .tuple(fc.json({ stringUnit: "binary" }), fc.json(), fc.bigInt(), fc.bigInt(-(2n ** 54n), 2n ** 54n))
  .map(([a, b, huge, near]) => `{"a":${a}, "b" :\t${b},"integers":[${huge},${near}]}`);

test("reads what lossless-json reads, and takes each beginning of it as cut", () => {
  fc.assert(
    fc.property(lines, fc.nat(), (line, length) => {
      expect(parser.parse(line)).toEqual(parseLossless(line, null, numberOf));
      expect(faultOf(line.slice(0, length % line.length))?.isCut).toBe(true);
    }),
    { numRuns: fuzzRuns(300) },
  );
});

test("a line with a wrong character is refused exactly where JSON.parse refuses it", () => {
  const characters = fc.constantFrom("", ...'{}[]",:\\-+.0123eEu \t\u0000\u00a0');
  fc.assert(
    fc.property(lines, fc.nat(), characters, (line, position, character) => {
      const at = position % line.length;
      const text = line.slice(0, at) + character + line.slice(at + 1);
      const fault = faultOf(text);
      if (!fault) expect(() => JSON.parse(text)).not.toThrow();
      else if (!/twice|too large/.test(fault.message)) expect(() => JSON.parse(text)).toThrow();
    }),
    { numRuns: fuzzRuns(300) },
  );
});

test.each([
  ["9007199254740991", 2 ** 53 - 1],
  ["9007199254740993", 2n ** 53n + 1n],
  ["-9223372036854775808.0", -(2n ** 63n)],
  ["1e19", 1e19],
  ["-0", -0],
  ["[NaN,-nan,inf,-Infinity]", [NaN, NaN, Infinity, -Infinity]],
])("reads %s", (text, value) => expect(parser.parse(text)).toEqual(value));

test("a key named __proto__ is a field", () => {
  expect(Object.entries(parser.parse('{"__proto__":{"x":1}}') as object)).toEqual([["__proto__", { x: 1 }]]);
});

test.each([
  ['{"a":1,"a":2}', 8, 'the key "a" twice'],
  ['{"a":1,5}', 8, "a key in double quotes"],
  ['{"a":True}', 6, "found `True}`"],
  ['{"a":\u00a01}', 6, "U+00A0"],
  ["[1e999]", 2, "too large for a double"],
  ["[".repeat(600), 502, "nested more than 500 deep"],
])("names the place and the cause of fault %#", (text, column, message) => {
  expect(faultOf(text)).toMatchObject({ column, isCut: false, message: expect.stringContaining(message) });
});
