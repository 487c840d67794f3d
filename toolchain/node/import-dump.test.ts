import fc from "fast-check";
import { expect, test } from "vitest";
import { LineSplitter } from "./import-dump.ts";
import { fuzzRuns } from "../../sim-core/src/testing/fuzz-runs.ts";

const FUZZ = { numRuns: fuzzRuns(300) };

const ENCODINGS = [
  (text: string) => Buffer.from(text),
  (text: string) => Buffer.from(text, "utf16le"),
  (text: string) => Buffer.from(text, "utf16le").swap16(),
];

function split(bytes: Uint8Array, blockBytes: number): [line: string, lineNumber: number, fault?: string][] {
  const found: ReturnType<typeof split> = [];
  const splitter = new LineSplitter("run.jsonl", (...line) => found.push(line));
  for (let at = 0; at < bytes.length; at += blockBytes) splitter.add(bytes.subarray(at, at + blockBytes));
  splitter.endLine();
  return found;
}

test("any encoding and line ends give the same lines, wherever the blocks end", () => {
  const line = fc
    .string({ unit: fc.constantFrom("a", " ", "é", "名", "🙂", "\u2028", "\uFFFD") })
    .map((text) => `{${text}}`);
  fc.assert(
    fc.property(
      fc.array(line, { minLength: 1 }),
      fc.constantFrom(...ENCODINGS),
      fc.constantFrom("", "\uFEFF"),
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.integer({ min: 2, max: 9 }),
      (lines, encode, mark, lineEnd, blockBytes) => {
        expect(split(encode(mark + lines.join(lineEnd)), blockBytes)).toEqual(
          lines.map((text, index) => [text, index + 1, undefined]),
        );
      },
    ),
    FUZZ,
  );
});

test("only the line that is in a legacy code page has a fault", () => {
  const faults = split(Buffer.from("{a}\n{é}\n{b}", "latin1"), 100).map(([, , fault]) => fault);
  expect(faults).toEqual([undefined, expect.stringContaining("not UTF-8"), undefined]);
});
