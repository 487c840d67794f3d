import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Fixed, Vec2, Vec3 } from "../math/index.ts";
import { anyFixed } from "../math/testing/fixed-model.ts";
import { IdGenerator, Random } from "./index.ts";

const DRAWS = 24_000;
const u64 = (value: bigint): bigint => BigInt.asUintN(64, value);
const many = <T>(count: number, draw: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => draw(index));

/** Each of the outcomes must come up within five standard deviations of its even share. */
function expectEven(outcomeCount: number, draw: (random: Random, index: number) => unknown): void {
  const random = new Random("even");
  const counts = new Map<unknown, number>();
  for (const outcome of many(DRAWS, (index) => draw(random, index)))
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  const share = DRAWS / outcomeCount;
  expect(counts.size).toBe(outcomeCount);
  for (const count of counts.values()) expect(Math.abs(count - share)).toBeLessThan(5 * Math.sqrt(share));
}

describe("the generator", () => {
  it("is xorshift64 with the shifts 13, 7 and 17", () => {
    expect(Random.fromState(88172645463325252n).nextU64()).toBe(8748534153485358512n);
    const holds = (state: bigint) => {
      const first = u64(state ^ (state << 13n));
      const second = first ^ (first >> 7n);
      return Random.fromState(state).nextU64() === u64(second ^ (second << 17n));
    };
    fc.assert(fc.property(fc.bigInt(1n, u64(-1n)), holds), { numRuns: 1000 });
  });

  it("mixes an integer seed as SplitMix64 does, which keeps distinct seeds distinct", () => {
    const holds = (seed: number) => {
      let state = u64(BigInt(seed) + 0x9e3779b97f4a7c15n);
      state = u64((state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
      state = u64((state ^ (state >> 27n)) * 0x94d049bb133111ebn);
      return [seed, BigInt(seed)].every((form) => new Random(form).getState() === (state ^ (state >> 31n)));
    };
    fc.assert(fc.property(fc.maxSafeInteger(), holds), { numRuns: 1000 });
  });

  it("does not stick on the one seed that mixes to zero", () => {
    expect(new Random(0x61c8864680b583ebn).getState()).toBe(1n);
  });

  it("tells apart seeds and keys that look alike", () => {
    const seeds = [
      0,
      1,
      -1,
      2 ** 32,
      "",
      "0",
      "\0",
      "\0\0",
      "ab",
      "ba",
      1n << 64n,
      u64(-1n),
      "10000000000000000",
    ];
    const lists = [[0], [0, 0], [1, 2], [2, 1], ["a", "b"], ["ab"], ["ab", ""]];
    const randoms = [
      ...seeds.map((seed) => new Random(seed)),
      ...lists.map((keys) => Random.stream(0, ...keys)),
    ];
    expect(new Set(randoms.map((random) => random.getState())).size).toBe(randoms.length);
  });

  it("gives unrelated draws to neighbouring seeds and cells", () => {
    expectEven(16, (_, seed) => `${new Random(seed).nextInt(4)} ${new Random(seed + 1).nextInt(4)}`);
    expectEven(16, (_, cell) => Random.stream(7, "cell", cell % 150, Math.floor(cell / 150)).nextInt(16));
  });

  it("saves, restores and clones", () => {
    const random = new Random(5);
    const [saved, clone] = [random.getState(), random.clone()];
    const first = random.nextU64();
    random.setState(saved);
    expect([random.nextU64(), clone.nextU64()]).toEqual([first, first]);
    expect(random).toEqual(clone);
  });

  it("draws only through advance", () => {
    const random = new Random(1);
    const follower = random.clone();
    random.advance = () => {
      Random.prototype.advance.call(random);
      follower.advance();
    };
    for (const name of ["nextU64", "nextFloat", "nextBoolean", "nextFixed", "unitVec2", "unitVec3"] as const)
      random[name]();
    random.shuffle([random.range(0, 2 ** 40), random.fixedRange(Fixed.MIN, Fixed.MAX), random.chance(0.5)]);
    expect(follower.getState()).toBe(random.getState());
  });

  it("refuses bad arguments", () => {
    const random = new Random(0);
    for (const seed of [NaN, 0.5, 2 ** 53, undefined])
      expect(() => new Random(seed as number)).toThrow("a safe integer");
    for (const state of [0n, -1n, 1n << 64n, 5])
      expect(() => random.setState(state as bigint)).toThrow("from 1 to 2^64 - 1");
    for (const bound of [0, -1, 1.5, NaN]) expect(() => random.nextInt(bound)).toThrow("whole number from 1");
    expect(() => random.range(3, 3)).toThrow("whole number from 4");
    expect(() => random.rangeInclusive(3, 2)).toThrow("whole number from 3 to 9007199254740990, but is 2");
    expect(() => random.fixedRange(Fixed.ONE, Fixed.ONE)).toThrow("1 to 1 is empty");
    expect(() => random.pick([])).toThrow("empty list");
  });
});

describe("draws are even", () => {
  it("for integers, also where a remainder would favour the first third", () => {
    expectEven(7, (random) => random.range(-3, 4));
    expectEven(6, (random) => random.rangeInclusive(1, 6));
    for (const third of [2 ** 30, 2 ** 51])
      expectEven(3, (random) => Math.floor(random.nextInt(3 * third) / third));
    expectEven(4, (random) => random.nextInt(2 ** 52) % 4);
  });

  it("for booleans, fractions, picks and shuffles", () => {
    expectEven(4, (random) => `${random.nextBoolean()} ${random.chance(Fixed.HALF)}`);
    expectEven(10, (random) => Math.floor(random.nextFloat() * 10));
    expectEven(10, (random) => Fixed.floor(Fixed.mul(random.nextFixed(), Fixed.fromInt(10))));
    expectEven(3, (random) => random.pick("abc"));
    expectEven(24, (random) => random.shuffle([1, 2, 3, 4]).join());
  });

  it("for Fixed ranges, which they never leave", () => {
    expectEven(5, (random) => random.fixedRange(Fixed.fromRaw(-2n), Fixed.fromRaw(3n)));
    expectEven(5, (random) => Fixed.toRaw(random.fixedRange(Fixed.ZERO, Fixed.parse("2.5"))) >> 31n);
    expectEven(8, (random) => Fixed.toRaw(random.fixedRange(Fixed.MIN, Fixed.MAX)) >> 61n);
    const holds = (a: Fixed, b: Fixed, seed: number) => {
      fc.pre(Fixed.lt(a, b));
      const value = new Random(seed).fixedRange(a, b);
      return Fixed.isFixed(value) && Fixed.lte(a, value) && Fixed.lt(value, b);
    };
    fc.assert(fc.property(anyFixed, anyFixed, fc.integer(), holds), { numRuns: 1000 });
  });

  it("over the circle and the sphere", () => {
    const eighth = (value: number) => Math.floor(value * 8);
    expectEven(8, (random) => eighth(Fixed.toNumber(Vec2.lengthSquared(random.insideCircle()))));
    expectEven(8, (random) => eighth(Fixed.toNumber(Vec3.length(random.insideSphere())) ** 3));
    expectEven(16, (random) => eighth(Fixed.toNumber(Vec2.angle(random.unitVec2())) / Math.PI));
    expectEven(16, (random) => eighth(Fixed.toNumber(random.unitVec3().z)));
    const random = new Random(3);
    const lengths = many(100, () => [Vec2.length(random.unitVec2()), Vec3.length(random.unitVec3())]).flat();
    expect(lengths.every((length) => Fixed.nearlyEqual(length, Fixed.ONE))).toBe(true);
  });
});

describe("IdGenerator", () => {
  const idsOf = (seed: number, stream: number): bigint[] => {
    const ids = new IdGenerator(seed, stream);
    return many(2000, () => ids.next());
  };

  it("repeats for a seed and a stream, and never within or between them", () => {
    expect(idsOf(1, 2)).toEqual(idsOf(1, 2));
    const all = [idsOf(1, 0), idsOf(1, 1), idsOf(1, 0xffffff), idsOf(2, 0)].flat();
    expect(new Set(all).size).toBe(all.length);
    expect(all.every((id) => u64(id) === id)).toBe(true);
  });

  it("keeps streams apart to their last id, and then stops", () => {
    const idAt = (stream: number, count: number) =>
      Object.assign(new IdGenerator(1, stream), { count }).nextText();
    const ids = [0, 1].flatMap((stream) =>
      [0, 2 ** 32, 2 ** 39, 2 ** 40 - 1].map((count) => idAt(stream, count)),
    );
    expect(new Set(ids).size).toBe(8);
    expect(ids[0]).toMatch(/^[0-9a-f]{16}$/);
    expect(() => idAt(0, 2 ** 40)).toThrow("Use another stream");
    expect(() => new IdGenerator(1, 2 ** 24)).toThrow("from 0 to 16777215");
  });
});
