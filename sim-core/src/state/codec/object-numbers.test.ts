import fc from "fast-check";
import { expect, test } from "vitest";
import { ObjectNumbers } from "./object-numbers.ts";

test("each walk numbers its objects as a fresh Map would, whatever the walks before it met", () => {
  const objects = Array.from({ length: 60 }, () => ({}));
  const visits = fc.array(fc.nat(objects.length - 1), { size: "large", maxLength: 150 });
  // Few fingerprints, so that most of them collide.
  const walk = fc.record({
    visits,
    sharedCount: fc.nat(150),
    fingerprintCount: fc.integer({ min: 1, max: 9 }),
  });
  fc.assert(
    fc.property(fc.array(walk, { minLength: 2, maxLength: 6 }), (walks) => {
      const numbers = new ObjectNumbers();
      let order: number[] = [];
      for (const { visits, sharedCount, fingerprintCount } of walks) {
        order = [...order.slice(0, sharedCount), ...visits];
        const seen = new Map<number, number>();
        const expected = order.map((at) => seen.get(at) ?? (seen.set(at, seen.size), -1));
        expect(order.map((at) => numbers.visit(objects[at], at % fingerprintCount))).toEqual(expected);
        numbers.finishWalk();
      }
    }),
    { numRuns: 300 },
  );
});
