import fc from "fast-check";
import { expect, test } from "vitest";
import { isNearFalseEnd, MAX_SLOTS, shiftForRow, shiftForSlot, slotCountOf } from "./row-scale.ts";

const rowCounts = fc.integer({ min: 1, max: 50_000_000 });

test("every row has a slot, from which a wheel can go on both ways", () => {
  fc.assert(
    fc.property(rowCounts, fc.nat(), fc.boolean(), (rowCount, seed, nearEnd) => {
      const row = nearEnd ? Math.max(0, rowCount - 1 - (seed % 1000)) : seed % rowCount;
      const shift = shiftForRow(row, rowCount);
      expect(row - shift).toBeGreaterThanOrEqual(0);
      expect(row - shift).toBeLessThan(slotCountOf(rowCount));
      expect(isNearFalseEnd(row - shift, shift, rowCount)).toBe(false);
    }),
  );
});

test("the thumb's ends are the list's ends", () => {
  expect(shiftForSlot(0, 10_000_000)).toBe(0);
  expect(shiftForSlot(MAX_SLOTS - 40, 10_000_000) + MAX_SLOTS).toBe(10_000_000);
});
