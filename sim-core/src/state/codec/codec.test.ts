import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import xxhash from "xxhash-wasm";
import { equalBytes } from "../../bits/equal-bytes.ts";
import { Fixed, Random } from "../../index.ts";
import { expectSameGraph } from "../testing/expect-same.ts";
import { chainOf, classes, GRAPH_FUZZ, GraphMaker, Point, seeds, Wallet } from "../testing/graphs.ts";
import { Codec } from "./codec.ts";
import { hashBytes } from "./xxh32.ts";

/** A Codec's first walk over a small value is generic, and its second uses generated code. */
function copyOf<Value>(value: Value, codec = new Codec({ classes })): Value {
  const [first, second] = [codec.hashAndEncode(value), codec.hashAndEncode(value)];
  expect(first.hash === second.hash && equalBytes(first.bytes, second.bytes)).toBe(true);
  return codec.decode(second.bytes) as Value;
}
const many = <Item>(make: (index: number) => Item, length = 200): Item[] =>
  Array.from({ length }, (_, index) => make(index));

afterEach(() => void vi.unstubAllGlobals());

describe("Codec", () => {
  it("restores any graph, and gives its copies the same bytes and hash", () => {
    const [codec, inertCodec] = [new Codec({ classes }), new Codec()];
    const property = fc.property(seeds, (seed) => {
      const graph = new GraphMaker(seed).root();
      const bytes = codec.encode(graph);
      const [copy, inert] = [codec.decode(bytes), inertCodec.decode(bytes)];
      expectSameGraph(copy, graph);
      expect(equalBytes(codec.encode(copy), bytes) && equalBytes(inertCodec.encode(inert), bytes)).toBe(true);
      expect([codec.hash(copy), inertCodec.hash(inert)]).toEqual([codec.hash(graph), codec.hash(graph)]);
    });
    fc.assert(property, GRAPH_FUZZ);
  });

  it("gives what a new Codec gives, however a state changed since the last call", () => {
    const codec = new Codec({ classes });
    const property = fc.property(seeds, (seed) => {
      const maker = new GraphMaker(seed);
      const graph = many(() => maker.root(), 3);
      for (let tick = 0; tick < 4; tick++, maker.mutate()) {
        expect(codec.hash(graph)).toBe(new Codec({ classes }).hash(graph));
        expect(equalBytes(codec.encode(graph), new Codec({ classes }).encode(graph))).toBe(true);
      }
    });
    fc.assert(property, GRAPH_FUZZ);
  });

  it("gives the same where a content policy forbids generated code", async () => {
    const maker = new GraphMaker(1);
    const graph = many((id) => ({ id, x: id / 3, big: id * 999, zero: -0, nan: NaN, rest: maker.root() }));
    const warm = new Codec({ classes });
    const [, expected] = [warm.hashAndEncode(graph), warm.hashAndEncode(graph)];
    vi.resetModules();
    const codec = new (await import("./codec.ts")).Codec({ classes });
    const forbid = vi.fn(() => {
      throw new EvalError("forbidden");
    });
    vi.stubGlobal("Function", new Proxy(Function, { construct: forbid }));
    const actual = { hash: codec.hash(graph), bytes: codec.encode(codec.decode(codec.encode(graph))) };
    vi.unstubAllGlobals();
    expect(forbid).toHaveBeenCalledOnce();
    expect(actual).toEqual(expected);
  });

  it("restores long chains, rings and cycles through records that have generated code", () => {
    const ring = many((id) => ({ id, next: {}, previous: {} }), 20_000);
    ring.forEach((node, index) =>
      Object.assign(node, { next: ring[(index + 1) % ring.length], previous: ring.at(index - 1) }),
    );
    const selves = many(() => new Point()).map((point) => Object.assign(point, { self: point }));
    let nested: unknown = 1;
    for (let depth = 0; depth < 3000; depth++) nested = new Map([[0, new Set([{ 1: nested }])]]);
    for (const value of [chainOf(100_000, 1), ring, selves, nested]) expectSameGraph(copyOf(value), value);
  });

  it("keeps look-alike objects apart and shared ones together", () => {
    const collisions = many(() => ({ x: 0, y: 0 }), 1000);
    const value = [collisions, collisions.toReversed(), many(() => [])];
    expectSameGraph(copyOf(value), value);
  });

  it("stores a huge sparse array in a few bytes", () => {
    const sparse = Object.assign([], { 5: "a", 4_000_000_000: "b", length: 2 ** 32 - 1 });
    expect(new Codec().encode(sparse).length).toBeLessThan(40);
    expectSameGraph(copyOf(sparse), sparse);
  });

  it("copes with thousands of shapes and with huge objects", () => {
    const codec = new Codec();
    for (let round = 0; round < 3; round++) {
      const value = [
        many((index) => ({ [`k${round}_${index}`]: 1 }), 15_000),
        Object.fromEntries(many((index) => [`f${index}`, index])),
      ];
      expectSameGraph(copyOf(value, codec), value);
    }
  });

  it("treats any key as a plain key, also in generated code", () => {
    class Guarded {
      set hp(_: number) {
        throw new Error("The setter ran.");
      }
    }
    const key = '"]; throw 1; //\u2028${x}`';
    const value = [
      many(() => JSON.parse('{"__proto__":{"polluted":true}}')),
      many((index) => ({ [key]: index })),
      many((index) => Object.defineProperty(new Guarded(), "hp", { value: index, enumerable: true })),
    ];
    expectSameGraph(copyOf(value, new Codec({ classes: { Guarded } })), value);
    expect("polluted" in {}).toBe(false);
  });

  it("stores only the own fields of an old-style class", () => {
    const Legacy = function () {} as unknown as new () => object;
    Object.assign(Legacy.prototype, { hp: 1, update() {} });
    const value = many((index) => Object.assign(new Legacy(), index === 150 ? { x: 0 } : { x: 0, hp: 2 }));
    expectSameGraph(copyOf(value, new Codec({ classes: { Legacy } })), value);
  });

  it("calls `load` once for an instance, also in a large value with references", () => {
    const load = vi.fn((coins: bigint) => new Wallet(coins));
    const codec = new Codec({ classes: { Wallet: { class: Wallet, save: () => 1n, load } } });
    const wallet = new Wallet(1n);
    const value = [many((index) => ({ x: index / 3 }), 1000), wallet, wallet];
    expectSameGraph(copyOf(value, codec), value);
    expect(load).toHaveBeenCalledOnce();
  });

  it("takes a Date while its constructor is wrapped", () => {
    const expected = new Codec().encode(new Date(5));
    Date.prototype.constructor = function wrapper() {};
    try {
      expect(new Codec().encode(new Date(5))).toEqual(expected);
    } finally {
      Date.prototype.constructor = Date;
    }
  });

  it("takes frozen objects and objects of another realm", () => {
    const source =
      "({ a: [1], m: new Map([[1, new Set([new Date(5)])]]), f: Float32Array.of(1), b: new ArrayBuffer(1) })";
    expect(new Codec().encode(Object.freeze(runInNewContext(source)))).toEqual(
      new Codec().encode(eval(source)),
    );
  });

  it("decodes sim-core's types into the classes that it is given", () => {
    class OtherRandom {}
    const codec = new Codec({ coreClasses: { Random: OtherRandom } });
    expect(copyOf(new Random(1), codec)).toBeInstanceOf(OtherRandom);
    expect(copyOf(new Random(1)).nextU64()).toBe(new Random(1).nextU64());
  });

  it("hands `load` its data whole, however deep, and lets hooks use the Codec", () => {
    class Box {
      content: unknown;
    }
    const load = (data: unknown): Box => Object.assign(new Box(), { content: copyOf(data, codec) });
    const codec: Codec = new Codec({
      classes: { Box: { class: Box, save: (box: Box) => copyOf(box.content, codec), load } },
    });
    const value = chainOf(100, Object.assign(new Box(), { content: chainOf(200, 7) }));
    expectSameGraph(copyOf(value, codec), value);
  });
});

describe("typed arrays", () => {
  it("still share their buffer", () => {
    const buffer = new ArrayBuffer(16);
    const copy = copyOf({ floats: new Float32Array(buffer, 4, 2), bytes: new Uint8Array(buffer) });
    copy.floats[0] = 1;
    expect([...copy.bytes.subarray(4, 8)]).toEqual([0, 0, 0x80, 0x3f]);
  });

  it("bring only their own bytes from a pool or a larger buffer", () => {
    const codec = new Codec();
    expect(codec.encode([Buffer.from("ab"), Buffer.from("c")])).toEqual(
      codec.encode([Uint8Array.of(97, 98), Uint8Array.of(99)]),
    );
    expect(codec.hash(Int16Array.of(1, 2, 3).subarray(1, 2))).toBe(codec.hash(Int16Array.of(2)));
  });

  it("have every NaN equal, unless the same bits are also read as integers", () => {
    const codec = new Codec();
    const odd = Uint32Array.of(0xffc0_1234);
    expect(codec.hash(new Float32Array(odd.buffer))).toBe(codec.hash(Float32Array.of(NaN)));
    expect(codec.encode(new Float32Array(odd.buffer))).toEqual(codec.encode(Float32Array.of(NaN)));
    expect(copyOf([odd, new Float32Array(odd.buffer)])[0][0]).toBe(0xffc0_1234);
    expect(odd[0]).toBe(0xffc0_1234);
  });

  it("are hashed with XXH32", async () => {
    const { h32Raw } = await xxhash();
    const bytes = Uint8Array.from({ length: 40_001 }, (_, index) => (index ** 2) >> 3);
    for (const end of [...many((index) => index + 1, 40), bytes.length]) {
      expect(hashBytes(bytes.subarray(1, end))).toBe(h32Raw(bytes.subarray(1, end)));
    }
  });
});

describe("the hash", () => {
  const codec = new Codec({ classes });

  it("tells apart values that are nearly the same", () => {
    const shared = {};
    const values = [
      ...[
        0,
        -0,
        "0",
        0n,
        false,
        null,
        undefined,
        NaN,
        "",
        [],
        {},
        Object.create(null),
        new Point(),
        new Map(),
        new Set(),
      ],
      ...[
        [1, 2],
        [2, 1],
        [-1, -2],
        [[1], 2],
        [[1, 2]],
        [undefined],
        Array(1),
        ["ab", ""],
        ["a", "b"],
        "a",
        "a\0",
      ],
      ...[{ x: 1, y: 2 }, { y: 2, x: 1 }, { x: 2, y: 1 }, { x: -1, y: -2 }, [shared, shared], [{}, {}]],
      ...[new Set([1, 2]), new Set([2, 1]), new Map([[1, 2]]), new Date(0), new Wallet(1n), new Wallet(2n)],
      ...[
        Uint8Array.of(1),
        Int8Array.of(1),
        Uint8Array.of(1, 0),
        Float64Array.of(1, 2),
        Float64Array.of(-1, -2),
      ],
    ];
    expect(new Set(values.map((value) => codec.hash(value))).size).toBe(values.length);
    expect(new Set([codec.hash(0), codec.hash(0, 1, 0), codec.hash(0, 0, 1)]).size).toBe(3);
  });

  it("lets no two sign flips cancel", () => {
    const flipped = many(
      (first) =>
        many((second) => many((index) => (index === first || index === second ? -1.5 : 1.5), 40), first + 1),
      40,
    ).flat();
    expect(new Set(flipped.map((numbers) => codec.hash(numbers))).size).toBe(flipped.length);
    expect(new Set(flipped.map((numbers) => codec.hash(Float64Array.from(numbers)))).size).toBe(
      flipped.length,
    );
  });

  it("takes a wide Fixed by value and every NaN as one", () => {
    const wide = (): Fixed => Fixed.fromRaw(2n ** 60n + 1n);
    expect(codec.hash(Array(2).fill(wide()))).toBe(codec.hash([wide(), wide()]));
    expect(codec.hash([new Float64Array(BigUint64Array.of(0xfff8_0000_0000_0123n).buffer)[0]])).toBe(
      codec.hash([NaN]),
    );
  });
});
