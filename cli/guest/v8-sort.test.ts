import fc from "fast-check";
import { Random } from "retick";
import { expect, test } from "vitest";
import { sortAsV8 } from "./v8-sort.ts";

test("makes V8's comparisons, also for a comparator that lies", () => {
  const shapes = fc.record({
    seed: fc.nat(),
    length: fc.oneof(fc.nat(70), fc.nat(1500)),
    noise: fc.constantFrom(0, 20, 5000),
    period: fc.integer({ min: 1, max: 400 }),
    lieChance: fc.constantFrom(0, 0.02, 0.3, 1),
  });
  fc.assert(
    fc.property(shapes, ({ seed, length, noise, period, lieChance }) => {
      const outcomeOf = (sort): string => {
        const random = new Random(seed);
        const items = Array.from({ length }, (_, at) => (at % period) + random.nextFloat() * noise);
        let calls = 0;
        sort(items, (a, b) => {
          calls = (calls * 31 + a * 7 + b) % 1e9;
          return random.nextFloat() < lieChance ? random.nextFloat() - 0.3 : a - b;
        });
        return `${calls} ${items}`;
      };
      expect(outcomeOf(sortAsV8) === outcomeOf((items, compare) => items.sort(compare))).toBe(true);
    }),
    { numRuns: 300 },
  );
});
