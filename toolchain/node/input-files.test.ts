import fc from "fast-check";
import { isRetickError } from "retick";
import { describe, expect, test } from "vitest";
import { fuzzRuns } from "../../sim-core/src/testing/fuzz-runs.ts";
import { parseInputs } from "./input-files.ts";

const FUZZ = { numRuns: fuzzRuns(500) };
const parse = (text: string | Uint8Array): unknown[] => parseInputs(Buffer.from(text), "in.jsonl");

const ENCODINGS: Record<string, (text: string) => Buffer> = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16LE": (text) => Buffer.from(text, "utf16le"),
  "UTF-16LE with a mark": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(text, "utf16le").swap16(),
  "UTF-16BE with a mark": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
};

test.each(Object.keys(ENCODINGS))("reads %s, with any line ends and blank lines", (name) => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const text = ["", '{"who":"Zoë"}', "  ", "null ", "\t3", ""].join(end);
    expect(parse(ENCODINGS[name](text))).toEqual([{ who: "Zoë" }, null, 3]);
  }
});

test("tells one array from lines of arrays", () => {
  expect(parse("[1, 2]\n")).toEqual([1, 2]);
  expect(parse("[\n[1],\n[2]\n]")).toEqual([[1], [2]]);
  expect(parse("[1, 2]\n[3]")).toEqual([[1, 2], [3]]);
});

test("__proto__ is just a key", () => {
  const [input] = parse('{"__proto__":{"a":1}}');
  expect([Object.keys(input as object), (input as { a?: number }).a]).toEqual([["__proto__"], undefined]);
});

test.each([
  ['{"a":1}\r\n\r\n{"a":\r\n{"a":3}', "line 3: expected a value, but found the end of the line"],
  ["1\n{a:1}", "line 2: expected a name in double quotes, but found `a:1}`"],
  ["[\n1,\n2,\n]", "line 3: JSON allows no comma before ]"],
  ['1\n{"a":\u00a01}', "line 2: expected a value, but found the invisible character U+00A0"],
  ["[\n1\n2\n]", "line 3: expected a comma or ], but found `2`"],
  ["[1,\n2\n\n", "line 2: expected a comma or ]"],
  ["[1 x]", "line 1: expected a comma or ], but found `x]`"],
  ['{"a" 1}', "line 1: expected a colon, but found `1}`"],
  ["1\n{'a':1}", "line 2: expected a name in double quotes"],
  ["1\n2 // two", "line 2: expected nothing more, but found `// two`"],
  ['{"a":NaN}', "line 1: expected a value, but found `NaN}`"],
  ['"C:\\games"', "line 1: expected a string in which a backslash is written"],
  ['1\n{"a":"b}', "line 2: expected a string that closes on its line"],
  ["\n \n", "holds no inputs"],
  ["[]", "holds no inputs"],
])("names the fault in %j", (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test("brackets nested past the parser's stack are refused clearly", () => {
  expect(() => parse("[".repeat(200_000))).toThrow("nested too deeply");
});

test("a legacy code page is refused at its line", () => {
  expect(() => parse(Buffer.from('1\n"Zoë"', "latin1"))).toThrow("line 2: this is not UTF-8 text");
});

describe("fuzzing", () => {
  const inputs = fc.array(fc.json({ maxDepth: 3, stringUnit: "binary" }), { minLength: 2, maxLength: 6 });
  const encoders = fc.constantFrom(...Object.values(ENCODINGS));
  const piece = fc.constantFrom(...'[]{}:,"\\-0.e \n\0é', "true", "\\u00", "");
  const splice = (text: string, at: number, insert: string, cut: number): string =>
    text.slice(0, at % text.length) + insert + text.slice((at % text.length) + cut);
  const damagedJson = fc.tuple(fc.json(), fc.nat(), piece, fc.nat(2)).map((edit) => splice(...edit));

  test("every way to save inputs gives them back", () => {
    fc.assert(
      fc.property(
        inputs,
        encoders,
        fc.boolean(),
        fc.constantFrom("\n", "\r\n\r\n"),
        (lines, encode, asArray, end) => {
          const text = asArray ? `[${lines.join(`,${end}`)}]` : lines.join(end);
          expect(parse(encode(text))).toEqual(lines.map((line) => JSON.parse(line)));
        },
      ),
      FUZZ,
    );
  });

  test("whatever JSON.parse refuses gets a place and a cause", () => {
    fc.assert(
      fc.property(damagedJson, (damaged) => {
        const text = `[\n${damaged}]`;
        try {
          JSON.parse(text);
        } catch {
          expect(() => parse(text)).toThrow(/line \d+: (expected|JSON allows)/);
        }
      }),
      FUZZ,
    );
  });

  test("any bytes give inputs or a clear error", () => {
    const damagedLines = fc
      .tuple(fc.array(damagedJson), encoders)
      .map(([lines, encode]) => encode(lines.join("\n")));
    fc.assert(
      fc.property(fc.oneof(fc.uint8Array(), damagedLines), (bytes) => {
        try {
          parse(bytes);
          return true;
        } catch (error) {
          return isRetickError(error, "bad-input") && /line [1-9]\d*:|holds no inputs/.test(error.message);
        }
      }),
      FUZZ,
    );
  });
});
