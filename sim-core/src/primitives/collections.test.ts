import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Fixed } from "../math/index.ts";
import { anyFixed } from "../math/testing/fixed-model.ts";
import {
  BoundedList,
  compareKeys,
  descending,
  sortBy,
  sortById,
  SortedMap,
  SortedSet,
  type SortKey,
} from "./index.ts";

const edits = fc.array(fc.record({ key: fc.nat(15), adds: fc.boolean() }), { size: "medium" });

describe("ordering", () => {
  it("puts keys of every kind in one order", () => {
    const numbers = [
      -Infinity,
      Fixed.MIN,
      -1,
      0.1,
      2,
      10,
      Fixed.parse("3000000.25"),
      3000000.5,
      Fixed.MAX,
      Infinity,
    ];
    const ordered: SortKey[] = [
      false,
      true,
      ...numbers,
      -1n,
      5n,
      "10",
      "2",
      "Z",
      "a",
      "é",
      [],
      [1],
      [1, "a"],
      [2],
    ];
    for (const [i, a] of ordered.entries()) {
      expect(ordered.map((b) => compareKeys(a, b))).toEqual(ordered.map((_, j) => Math.sign(i - j)));
    }
    fc.assert(fc.property(anyFixed, anyFixed, (a, b) => compareKeys(a, b) === Fixed.compare(a, b)));
  });

  it.each([NaN, undefined, null, {}, () => 1])("refuses the key %s", (key) => {
    expect(() => compareKeys(1, key as SortKey)).toThrow("Cannot order by");
    expect(() => new SortedSet([[key as SortKey]])).toThrow("Cannot order by");
  });

  it("breaks ties field by field, and then keeps the order", () => {
    const sorted = sortBy(
      ["b1x", "a1y", "a2z", "a1a"],
      (text) => text[0],
      descending((text) => text[1]),
    );
    expect(sorted).toEqual(["a2z", "a1y", "a1a", "b1x"]);
  });

  it("makes the order of arrival irrelevant, or throws", () => {
    const orders = [1, 2, 10, 33].map((id) => ({ id }));
    const arrivals = fc.shuffledSubarray(orders, { minLength: orders.length });
    fc.assert(fc.property(arrivals, (arrived) => void expect(sortById(arrived)).toEqual(orders)));
    expect(() => sortById([...orders, { id: 2 }])).toThrow("Two items have the id 2");
  });
});

describe("SortedMap and SortedSet", () => {
  it("equal a Map that is sorted afterward, field for field", () => {
    const holds = (steps: { key: number; adds: boolean }[], probe: number) => {
      const [map, set, model] = [
        new SortedMap<number, number>(),
        new SortedSet<number>(),
        new Map<number, number>(),
      ];
      for (const [value, { key, adds }] of steps.entries()) {
        if (adds) [map, model].forEach((each) => each.set(key, value + set.add(key).size));
        else expect([map.delete(key), set.delete(key)]).toEqual(Array(2).fill(model.delete(key)));
      }
      const entries = [...model].sort(([a], [b]) => a - b);
      const keys = entries.map(([key]) => key);
      expect([[...map], [...map.keys()], [...set], map.size]).toEqual([entries, keys, keys, model.size]);
      expect([...map.values()]).toEqual(entries.map(([, value]) => value));
      expect([map, set]).toStrictEqual([new SortedMap(model), new SortedSet(model.keys())]);
      expect([map.get(probe), map.has(probe), set.has(probe)]).toEqual([
        model.get(probe),
        model.has(probe),
        model.has(probe),
      ]);

      const found = [
        entries[0],
        entries.at(-1),
        entries.findLast(([key]) => key <= probe),
        entries.find(([key]) => key >= probe),
      ];
      expect([map.first(), map.last(), map.floor(probe), map.ceiling(probe)]).toEqual(found);
      expect([set.first(), set.last(), set.floor(probe), set.ceiling(probe)]).toEqual(
        found.map((entry) => entry?.[0]),
      );
      expect([...map.entries(probe, probe + 4)]).toEqual(
        entries.filter(([key]) => key >= probe && key < probe + 4),
      );
      expect([...set.values(probe)]).toEqual(keys.filter((key) => key >= probe));
    };
    fc.assert(fc.property(edits, fc.nat(15), holds));
  });

  it("match keys by value, and keep their own copies", () => {
    const cell = [1, -0];
    const map = new SortedMap<SortKey, string>([
      [cell, "cell"],
      [Fixed.fromInt(5e6), "wide"],
    ]);
    cell[0] = 9;
    expect([map.get([1, 0]), map.get(Fixed.fromInt(5e6)), map.last()]).toEqual([
      "cell",
      "wide",
      [[1, 0], "cell"],
    ]);
    map.clear();
    expect(map).toStrictEqual(new SortedMap());
  });

  it("visit each key once while keys come and go", () => {
    const set = new SortedSet<number>([10, 20, 30, 40]);
    const visited: number[] = [];
    set.forEach((item) => {
      visited.push(item);
      if (item === 10) set.delete(10);
      if (item === 20) set.add(5).add(25).delete(30);
    });
    expect(visited).toEqual([10, 20, 25, 40]);
  });
});

describe("BoundedList", () => {
  it("equals an array after any edits, with nothing left in vacant slots", () => {
    type Edit = (list: BoundedList<number>, model: number[], at: number) => unknown[];
    const kinds: Edit[] = [
      (list, model, at) => [list.insert(at, at), void model.splice(at, 0, at)],
      (list, model, at) => [list.set(at, 99), void (model[at] = 99)],
      (list, model) => [list.pop(), model.pop()],
      (list, model, at) => [list.removeAt(at), model.splice(at, 1)[0]],
      (list, model, at) => [list.swapRemove(at), [model.splice(at, 1, model.at(-1)!)[0], model.pop()][0]],
      (list, model) => [
        list.retain((n) => n % 3 > 0),
        void model.splice(0, Infinity, ...model.filter((n) => n % 3 > 0)),
      ],
      (list, model) => [list.sort((a, b) => a - b).toArray(), model.sort((a, b) => a - b)],
      (list, model, at) => [
        [list.get(at), list.indexOf(at)],
        [model[at], model.indexOf(at)],
      ],
      (list, model) => [list.clear(), void model.splice(0)],
    ];
    const holds = (steps: [Edit, number][]) => {
      const list = new BoundedList<number>(100);
      const model: number[] = [];
      for (const [edit, value] of steps) {
        for (const each of [list, model]) [value, value + 1].forEach((item) => each.push(item));
        const [found, expected] = edit(list, model, value % model.length);
        expect(found).toEqual(expected);
        expect(list).toStrictEqual(new BoundedList(100, model));
      }
      expect([...list]).toEqual(model);
    };
    fc.assert(fc.property(fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(50))), holds));
  });

  it("throws when full, and outside its length", () => {
    const list = new BoundedList(2, ["a"]);
    for (const index of [-1, 1, 0.5]) expect(() => list.get(index)).toThrow(`no position ${index}`);
    list.push("b");
    expect(() => list.push("c")).toThrow("full at 2 items");
    expect([list.isFull, list.toArray(), new BoundedList(1).pop()]).toEqual([true, ["a", "b"], undefined]);
  });
});
