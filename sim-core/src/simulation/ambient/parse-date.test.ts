import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { parseDate } from "./parse-date.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";

afterAll(() => vi.unstubAllEnvs());

test.each([
  ["2020-01-01 10:00", "2020-01-01T10:00:00.000Z", true],
  ["Wed Jan 01 2020 10:00:00 GMT+0100 (Central European Standard Time)", "2020-01-01T09:00:00.000Z", false],
  ["Jan 1 2020 10:00 PST", "2020-01-01T18:00:00.000Z", false],
  ["1/2/20, 3:04:05 PM", "2020-01-02T15:04:05.000Z", true],
  ["2020-01-01T10:00:00.5+05:30", "2020-01-01T04:30:00.500Z", false],
  ["0001-01-01", "0001-01-01T00:00:00.000Z", false],
  ["soon", null, false],
])("%s is %s", (text, iso, isLocal) => {
  const parsed = parseDate(text);
  expect([new Date(parsed.timeMs).toJSON(), parsed.isLocal]).toEqual([iso, isLocal]);
});

const PIECES =
  `2020 1999 0001 +012345 -000001 01 12 13 24 30 31 32 59 60 0 00 1 7 99 100 0530 .5 .0123456789 2020-02-30
  2020-01-01 T10:00 10:00 23:59:59 24:00 : :: - + . , / ( ) (a(b)c) T Z z UT UTC GMT PST EDT mst CET am PM Jan
  February sept Wed é _`.split(/\s+/);
const texts = fc
  .array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom("", " ", " ", "\u202f")), { maxLength: 7 })
  .map((parts) => parts.flat().join("").trimEnd());

test("any text gives what V8 gives in UTC, and is local where V8's answer depends on the zone", () => {
  const samples = fc.sample(texts, fuzzRuns(30_000));
  const [inUtc, elsewhere] = ["UTC", "Etc/GMT+5"].map((zone) => {
    vi.stubEnv("TZ", zone);
    return samples.map((text) => Date.parse(text));
  });
  const wrong = samples.filter((text, at) => {
    const { timeMs, isLocal } = parseDate(text);
    return !Object.is(timeMs, inUtc[at]) || isLocal === Object.is(inUtc[at], elsewhere[at]);
  });
  expect(wrong.slice(0, 20)).toEqual([]);
  expect(inUtc.filter(Number.isFinite).length).toBeGreaterThan(samples.length / 20);
});
