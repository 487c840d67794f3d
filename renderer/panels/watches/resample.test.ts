import { expect, test } from "vitest";
import { columnEdges, resample } from "./resample.ts";

test("a spike of one tick survives in an hour of samples", () => {
  const samples = { ticks: [0, 100_000, 100_001, 216_000], values: [1, 50, 1, 1] };
  const values = resample(samples, columnEdges({ firstTick: 0, lastTick: 216_000 }, 300));
  expect(values).toHaveLength(600);
  expect(values.filter((value) => value !== 1)).toEqual([50]);
});

test("a value holds until the next sample, and nothing is drawn where there is none", () => {
  const samples = { ticks: [1, 3, 4, 5], values: [7, null, 2, 2] };
  const values = resample(samples, columnEdges({ firstTick: 0, lastTick: 6 }, 300));
  expect(values.filter((_, index) => index % 2 === 0)).toEqual([null, 7, 7, null, 2, 2, null]);
});

test("sparse samples are single points, with nothing between them", () => {
  const samples = { ticks: [0, 1, 3, 4], values: [7, null, 7, null], isSparse: true };
  const values = resample(samples, columnEdges({ firstTick: 0, lastTick: 4 }, 300));
  expect(values).toEqual([7, null, null, null, null, null, 7, null, null, null]);
});
