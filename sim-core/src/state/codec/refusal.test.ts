import { describe, expect, it } from "vitest";
import { BitWriter } from "../../bits/bit-writer.ts";
import type { RetickError } from "../../errors.ts";
import type { ClassTable } from "../classes.ts";
import { chainOf, Point, Wallet } from "../testing/graphs.ts";
import { Codec } from "./codec.ts";
import { Tag } from "./format.ts";

function errorOf(action: () => unknown): RetickError {
  try {
    action();
  } catch (error) {
    return error as RetickError;
  }
  throw new Error("Nothing was thrown.");
}

class Path extends Array {}
class Savings extends Wallet {}
class Box {
  content: unknown;
}
const boxOf = (content: unknown): Box => Object.assign(new Box(), { content });
const classes: ClassTable = {
  Path,
  Savings,
  Box: { class: Box, save: (box: Box) => ({ ...box }), load: () => new Box() },
};
const withGetter = (): object => Object.defineProperty({ hp: 1 }, "hp", { get: () => 1 });
const selfHolder = boxOf(undefined);
selfHolder.content = selfHolder;

describe("a value that cannot be stored whole, in a Codec that allows no gaps", () => {
  it.each<[string, unknown, string, RegExp]>([
    ["a function", { onHit() {} }, ".onHit", /a function/],
    ["a symbol", new Map([["k", [Symbol("s")]]]), '.get("k")[0]', /class Symbol/],
    ["a symbol key", { [Symbol("tag")]: 1 }, "", /symbol key Symbol\(tag\)/],
    ["an accessor", withGetter(), ".hp", /accessor/],
    [
      "a getter that throws",
      Object.defineProperty({}, "x", { enumerable: true, get: () => JSON.parse("") }),
      ".x",
      /accessor/,
    ],
    ["a hidden field", Object.defineProperty({}, "x", { value: 1 }), ".x", /non-enumerable/],
    ["an array's extra field", Object.assign([1], { total: 1 }), ".total", /extra property/],
    ["a Map's extra field", Object.assign(new Map(), { total: 1 }), ".total", /extra property/],
    ["an unregistered class", new Point(), "", /unregistered class Point/],
    ["private fields", new Savings(1n), "", /has #private fields/],
    ["a subclass of Array", new Path(), "", /class Path/],
    ["a built-in class", new WeakMap(), "", /an opaque WeakMap/],
    ["an inherited object", Object.create({ a: 1 }), "", /unregistered class Object/],
    ["a function in saved data", boxOf([() => 1]), ".$saved.content[0]", /a function/],
    ["a cycle through saved data", selfHolder, ".$saved.content", /leads back to itself/],
  ])("is named with its path: %s", (_, value, pathEnd, words) => {
    const state = { units: [{ id: 7, value }] };
    const error = errorOf(() => new Codec({ classes }).encode(state));
    expect(error).toMatchObject({ code: "unsupported-state", path: `units[id=7].value${pathEnd}` });
    expect(error.message).toMatch(words);
    expect(error.message).toContain(error.path);
    expect(errorOf(() => new Codec({ classes }).hash(state)).message).toBe(error.message);
  });

  it("is worded for an input, and leaves the Codec usable", () => {
    const codec = new Codec();
    const { message } = errorOf(() => codec.encode({ a: "text", fire: () => 1 }, "input"));
    expect(message).toMatch(/^The input cannot be stored: fire is a function/);
    expect(message).not.toContain("snapshots");
    expect(codec.encode({ a: "text" })).toEqual(new Codec().encode({ a: "text" }));
  });

  it("gets a short message at the end of a long chain", () => {
    const error = errorOf(() => new Codec().hash(chainOf(9000, () => 1)));
    expect(error.message.length).toBeLessThan(1000);
    expect(error.path!.length).toBeGreaterThan(30_000);
  });

  it("is found among thousands of objects of its shape: at first, with auditsAll, or within a round", () => {
    const units: object[] = Array.from({ length: 3000 }, () => ({ hp: 1 }));
    const [sampling, thorough] = [new Codec(), new Codec({ auditsAll: true })];
    for (const codec of [sampling, thorough]) codec.hash(units);
    units[2500] = withGetter();
    expect(errorOf(() => new Codec().hash(units)).path).toBe("[2500].hp");
    expect(errorOf(() => thorough.hash(units)).path).toBe("[2500].hp");
    expect(errorOf(() => Array.from({ length: 128 }, () => sampling.hash(units))).path).toBe("[2500].hp");
  });

  it("does not include a class with only static private members or a # in its text", () => {
    class Tinted {
      static #count = 0;
      id = Tinted.#count++;
      selector = "this.#tint";
    }
    expect(() => new Codec({ classes: { Tinted } }).encode(new Tinted())).not.toThrow();
  });
});

it("refuses a value too large to read back, and leaves typed arrays out of that", () => {
  const codec = new Codec();
  expect(() => codec.encode({ text: "x".repeat(2 ** 26) })).toThrow(/past the limit of 67108864 bytes/);
  expect((codec.decode(codec.encode(new Uint8Array(2 ** 26 + 1))) as Uint8Array).length).toBe(2 ** 26 + 1);
});

describe("a value past a limit", () => {
  it.each([
    [
      () => ({ n: 1n << 2_000_000n }),
      "n is a BigInt past the limit of 262144 hex digits. Store its bytes in a typed array.",
    ],
    [
      () => ({ a: Array.from({ length: 20_000 }, () => new Array(1024)) }),
      "it is past the limit of 16777216 holes in arrays, reached at a[16384]. Fill them, or use a Map.",
    ],
    [
      () => {
        const buffer = new ArrayBuffer(0);
        return { a: Array.from({ length: 1_000_001 }, () => new DataView(buffer)) };
      },
      "it is past the limit of 1000000 typed arrays, views and buffers, reached at a[1000000]. Use fewer and larger ones.",
    ],
  ])(
    "is refused for its size, with no word of classes or hooks: %#",
    (create, words) => {
      const { message } = errorOf(() => new Codec({ auditsFirst: false }).hash(create()));
      expect(message).toBe(`The state is too large to store: ${words}`);
    },
    30_000,
  );

  const bytesOf = (write) => {
    const writer = new BitWriter();
    write(writer);
    return writer.finish();
  };

  it("is not written with more opaque values than a reader takes", () => {
    const functions = new Array(4_000_001).fill(() => 0);
    expect(() => new Codec({ allowsGaps: true, auditsFirst: false }).encode(functions)).toThrow(
      /limit of 4000000 functions/,
    );
  });

  it("is refused for its count of class names", () => {
    const names = Array.from({ length: 100_001 }, (_, at) => `C${at}`);
    const bytes = bytesOf((writer) => {
      writer.writeU8(Tag.array);
      writer.writeVarint(names.length);
      for (const name of names) {
        writer.writeU8(Tag.opaque);
        writer.writeString(name);
      }
    });
    expect(() => new Codec().decode(bytes)).toThrow(/over 100000 class names/);
  });

  it("lists no more members that were left out than a reader takes", () => {
    class Unit {
      #hp = 1;
      get hp() {
        return this.#hp;
      }
    }
    const codec = new Codec({ allowsGaps: true, auditsFirst: false });
    const bytes = codec.encode(Array.from({ length: 1_000_001 }, () => Object.create(Unit.prototype)));
    expect(codec.decode(bytes)).toHaveLength(1_000_001);
    const oneMore = Buffer.concat([bytes, Uint8Array.of(0, Tag.knownString, 0, Tag.undefined)]);
    expect(() => codec.decode(oneMore)).toThrow(/over 1000000 members that were left out/);
  });

  it("is named in stored bytes too", () => {
    const bigInt = bytesOf((writer) => (writer.writeU8(Tag.bigint), writer.writeString("f".repeat(300_000))));
    const binaries = bytesOf((writer) => {
      writer.writeU8(Tag.binary);
      writer.writeU32(5);
      writer.writeBytes(new Uint8Array(1_000_001));
    });
    expect(() => new Codec().decode(bigInt)).toThrow(/over 262144 hex digits in a BigInt/);
    expect(() => new Codec().decode(binaries)).toThrow(/over 1000000 typed arrays, views and buffers/);
  });

  it("is not blamed for damage in a value with large typed arrays", () => {
    const bytes = new Codec().encode([null, new Uint8Array(2 ** 26)]);
    bytes[2] = 0x3f;
    expect(() => new Codec().decode(bytes)).toThrow(/the tag 63 .* has no meaning/);
  });
});

it("names a bad entry of the class table", () => {
  expect(() => new Codec({ classes: { Wallet: { class: Wallet } as never } })).toThrow(
    /classes\.Wallet must be/,
  );
});

it("stores a Map that a library has frozen, with its writing methods replaced", () => {
  const guarded = (key: string) => Object.freeze(Object.assign(new Map([[1, 2]]), { [key]: () => 0 }));
  expect(new Codec().encode(guarded("set"))).toEqual(new Codec().encode(new Map([[1, 2]])));
  expect(errorOf(() => new Codec().encode(guarded("onChange"))).code).toBe("unsupported-state");
});
