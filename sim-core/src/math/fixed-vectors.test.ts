import { describe, expect, it } from "vitest";
import { Fixed } from "./fixed.ts";
import vectors from "./testing/fixed-vectors.json";

/** The rows whose result is more than `tolerance` raw units off, or is not in its one representation. */
function failures(name: string, rows: string[], tolerance: bigint): string[] {
  const operation = Fixed[name as keyof typeof Fixed] as (...args: Fixed[]) => Fixed;
  return rows.filter((row) => {
    const raws = row.split(" ").map(BigInt);
    const result = operation(...raws.slice(0, -1).map(Fixed.fromRaw));
    const error = Fixed.toRaw(result) - raws.at(-1)!;
    return error > tolerance || error < -tolerance || !Fixed.isFixed(result);
  });
}

describe("Fixed against the table of expected values", () => {
  it.each(Object.entries(vectors.exact))("%s is exact", (name, rows) => {
    expect(failures(name, rows, 0n)).toEqual([]);
  });

  it.each(Object.entries(vectors.withinTwo))("%s is within one raw unit", (name, rows) => {
    expect(failures(name, rows, 1n)).toEqual([]);
  });
});
