import { describe, expect, it } from "vitest";
import type { RetickError } from "../../errors.ts";
import type { ClassTable } from "../classes.ts";
import { chainOf, Point, Wallet } from "../testing/graphs.ts";
import { Codec } from "./codec.ts";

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

describe("a value that cannot be stored", () => {
  it.each<[string, unknown, string, RegExp]>([
    ["a function", { onHit() {} }, ".onHit", /a function/],
    ["a symbol", new Map([["k", [Symbol("s")]]]), '.get("k")[0]', /a symbol/],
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
    ["an unregistered class", new Point(), "", /classes: \{ Point \}/],
    ["private fields", new Savings(1n), "", /#private.*class: Savings, save, load/],
    ["a subclass of Array", new Path(), "", /Path, which extends Array/],
    ["a built-in class", new WeakMap(), "", /built-in class WeakMap/],
    ["an inherited object", Object.create({ a: 1 }), "", /prototype/],
    ["a function in saved data", boxOf([() => 1]), ".$saved.content[0]", /a function/],
    ["a cycle through saved data", selfHolder, ".$saved.content", /leads back to itself/],
  ])("is named with its path: %s", (_, value, pathEnd, words) => {
    const state = { units: [{ id: 7, value }] };
    const error = errorOf(() => new Codec({ classes }).encode(state));
    expect(error).toMatchObject({ code: "unsupported-state", path: `units[id=7].value${pathEnd}` });
    expect(error.message).toMatch(words);
    expect(error.message).toMatch(
      /units\[id=7\].*`classes`.*`save` and `load`.*`inspect` with `snapshots: false`/,
    );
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
