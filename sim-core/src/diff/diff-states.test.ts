import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { equalBytes } from "../bits/equal-bytes.ts";
import { ABSENT, BoundedList, Codec, compilePath, Entity, Fixed, SortedMap, Table } from "../index.ts";
import { chainOf, GRAPH_FUZZ, Point, seeds } from "../state/testing/graphs.ts";
import { diffStates, type Change, type DiffOptions } from "./index.ts";
import { changedGraphs } from "./testing/changed-graphs.ts";

const diff = (a: unknown, b: unknown, options?: DiffOptions): Change[] =>
  diffStates({ data: a, random: 0n }, { data: b, random: 0n }, options);
const summary = (a: unknown, b: unknown, options?: DiffOptions): string[] =>
  diff(a, b, options).map(({ kind, path }) => `${kind} ${path}`);
const unitsOf = (...ids: number[]): { id: number; hp: number; pos: { x: number } }[] =>
  ids.map((id) => ({ id, hp: 9, pos: { x: 0 } }));

function tableOf(...hitPoints: number[]): object {
  const table = new Table(4, { hp: "i32" });
  hitPoints.forEach((hp, index) => table.add(Entity.create(index), { hp }));
  return table;
}

function ringOf(length: number): object {
  const nodes = Array.from({ length }, () => ({}));
  return nodes.map((node, index) => Object.assign(node, { next: nodes[(index + 1) % length] }))[0];
}

const shared = { x: 1 };
const buffer = new ArrayBuffer(2);

describe("diffStates", () => {
  it.each<[string, unknown, unknown, string[]]>([
    ["nothing for NaN", [NaN, new Date(NaN)], [NaN, new Date(NaN)], []],
    ["the sign of zero", 0, -0, ["changed v"]],
    ["one removal", unitsOf(1, 2, 3), unitsOf(2, 3), ["removed v[id=1]"]],
    ["a replacement", unitsOf(1, 2), unitsOf(1, 5), ["removed v[id=2]", "added v[id=5]"]],
    ["positions where ids repeat", unitsOf(1, 1), unitsOf(1, 2), ["changed v[1].id"]],
    ["the order of elements", unitsOf(1, 2), unitsOf(2, 1), ["order v"]],
    ["the order of keys", { x: 1, y: 2 }, { y: 2, x: 1 }, ["order v"]],
    ["the order of a Set", new Set([1, 2]), new Set([2, 1]), ["order v"]],
    ["the order of distinct values", ["a", "b"], ["b", "a"], ["order v"]],
    ["cells of a grid", [0, 1, 0], [0, 0, 1], ["changed v[1]", "changed v[2]"]],
    ["a member", new Set(["a", "b"]), new Set(["b"]), ['removed v.has("a")']],
    ["an entry", new Map([["k", { x: 1 }]]), new Map([["k", { x: 2 }]]), ['changed v.get("k").x']],
    ["a field that holds undefined", {}, { x: undefined }, ["added v.x"]],
    ["a hole", [undefined], Array(1), ["removed v[0]"]],
    ["holes at the end", Array(2 ** 32 - 1), Array(2 ** 32 - 2), ["changed v.length"]],
    ["the type of a primitive", 1, "1", ["type v"]],
    ["the type of an object", {}, new Point(), ["type v"]],
    ["the type of a typed array", Uint8Array.of(1), Int8Array.of(1), ["type v"]],
    ["null as a value", null, { x: 1 }, ["changed v"]],
    ["sharing", [shared, shared], [{ x: 1 }, { x: 1 }], ["sharing v[1]"]],
    ["sharing and a value", [shared, shared], [{ x: 1 }, { x: 2 }], ["sharing v[1]", "changed v[1].x"]],
    ["rings", ringOf(2), ringOf(3), ["sharing v.next.next"]],
    [
      "a shared buffer",
      [new Int8Array(buffer), new Int8Array(buffer)],
      [new Int8Array(2), new Int8Array(2)],
      ["sharing v[0]", "sharing v[1]"],
    ],
    [
      "a sorted map",
      new SortedMap([
        [1, 1],
        [2, 2],
      ]),
      new SortedMap([[2, 2]]),
      ["removed v.get(1)"],
    ],
    ["rows", tableOf(1, 2), tableOf(5), ["changed v.get(0).hp", "removed v.get(1)"]],
    [
      "what only the hash shows",
      new BoundedList(1, [1]),
      new BoundedList(2, [1]),
      ["changed v.capacity", "added v.items[1]"],
    ],
  ])("names %s", (_, a, b, expected) => {
    expect(summary({ v: a }, { v: b })).toEqual(expected);
  });

  it("gives differences and distances in last places", () => {
    const wide = (raw: bigint): Fixed => Fixed.fromRaw(2n ** 62n + raw);
    const a = { float: 0.3, whole: 5, big: 1n, wide: wide(0n), single: Float32Array.of(1), tiny: -5e-324 };
    const b = {
      float: 0.1 + 0.2,
      whole: 3,
      big: 4n,
      wide: wide(1n),
      single: Float32Array.of(1 + 2 ** -22),
      tiny: 5e-324,
    };
    expect(diff(a, b).map(({ difference, ulps }) => [difference, ulps])).toEqual([
      [2 ** -54, 1],
      [-2, undefined],
      [3n, undefined],
      [2 ** -32, undefined],
      [2 ** -22, 2],
      [1e-323, 2],
    ]);
  });

  it("lists changes in the tree's order, the generator last, up to a limit", () => {
    const a = { data: { deep: [[[1]]], flat: 1 }, random: 1n };
    const b = { data: { deep: [[[2]]], flat: 2 }, random: 2n };
    expect(diffStates(a, b).map(({ path }) => path)).toEqual(["deep[0][0][0]", "flat", "$random"]);
    expect(diffStates(a, b, { limit: 1 }).map(({ path }) => path)).toEqual(["deep[0][0][0]"]);
    expect(diffStates(a, b, { ignore: ["$random", "deep"] }).map(({ path }) => path)).toEqual(["flat"]);
  });

  it("reports a unit once, at its home, and another target as one change", () => {
    const stateOf = (selected: number, hp: number): object => {
      const units = unitsOf(1, 2);
      units[0].hp = hp;
      return { leader: units[0], selected: units[selected], units };
    };
    expect(diff(stateOf(0, 9), stateOf(1, 8))).toMatchObject([
      {
        path: "selected",
        kind: "changed",
        note: "the object at units[id=1] in A, the object at units[id=2] in B",
      },
      { path: "units[id=1].hp", a: 9, b: 8 },
    ]);
  });

  it("passes over numbers within a tolerance, but not NaN", () => {
    expect(summary([1, 1, 1, 1], [1.05, 1.2, NaN, "1"], { tolerance: 0.1 })).toEqual([
      "changed [1]",
      "changed [2]",
      "type [3]",
    ]);
    expect(() => diff(1, 2, { tolerance: NaN })).toThrow(/tolerance/);
  });

  it.each([
    ["units", []],
    ["units[*].pos", ["changed units[id=4].hp"]],
    ["units.*.h*", ["changed units[id=4].pos.x"]],
    ["**.x", ["changed units[id=4].hp"]],
    ["units[0]", []],
    ["units[id=4].hp", ["changed units[id=4].pos.x"]],
    ["unit", ["changed units[id=4].hp", "changed units[id=4].pos.x"]],
  ])("ignores %s", (pattern, expected) => {
    expect(
      summary({ units: unitsOf(4) }, { units: [{ id: 4, hp: 1, pos: { x: 1 } }] }, { ignore: [pattern] }),
    ).toEqual(expected);
  });

  it("still compares an object that an ignored path also leads to", () => {
    const stateOf = (x: number): object => ((point) => ({ cache: point, world: { point } }))({ x });
    expect(summary(stateOf(1), stateOf(2), { ignore: ["cache"] })).toEqual(["changed world.point.x"]);
  });

  it("finds the one odd unit among many of one shape", () => {
    const ids = Array.from({ length: 200 }, (_, id) => id);
    const b: object[] = unitsOf(...ids);
    b[100] = { id: 100, hp: 9, pos: { x: -0 } };
    b[110] = { id: 110, pos: { x: 0 }, hp: 9 };
    b[120] = { id: 120, hp: 9, pos: { x: 0, y: 0 } };
    b[130] = { id: 130, hp: 9, pos: Object.assign(new Point(), { x: 0 }) };
    b[140] = { id: 140, hp: 9, pos: null };
    b[150] = { ...b[149], id: 150 };
    const codec = new Codec({ classes: { Point } });
    expect(summary(unitsOf(...ids), new Codec().decode(codec.encode(b)))).toEqual([
      "changed [id=100].pos.x",
      "order [id=110]",
      "added [id=120].pos.y",
      "type [id=130].pos",
      "changed [id=140].pos",
      "sharing [id=150].pos",
    ]);
  });

  it("goes to the end of a long chain", () => {
    const [change] = diff(chainOf(50_000, 1), chainOf(50_000, 2));
    expect(compilePath(change.path)(chainOf(50_000, 3))).toBe(3);
  });

  it("finds a change exactly when the bytes differ, with paths that lead to its values", () => {
    const codec = new Codec();
    const property = fc.property(seeds, (seed) => {
      const [a, b] = changedGraphs(seed);
      const changes = diff(a, b);
      expect(changes.length === 0).toBe(equalBytes(codec.encode(a), codec.encode(b)));
      expect(diff(a, b, { limit: 2 }).map(({ path }) => path)).toEqual(
        changes.slice(0, 2).map(({ path }) => path),
      );
      for (const change of changes.filter(({ kind }) => kind !== "order")) {
        expect(change.note ?? "").not.toContain("no field differs");
        const { kind, path, pathInB = path } = change;
        if (kind !== "added") expect(compilePath(path)(a), path).toEqual(change.a);
        if (kind !== "removed") expect(compilePath(pathInB)(b), pathInB).toEqual(change.b);
      }
      for (const change of diff(a, b, { byPosition: true }).filter(({ kind }) => kind !== "order")) {
        const read = compilePath(change.path);
        expect(read(a), change.path).toEqual(change.kind === "added" ? ABSENT : change.a);
        expect(read(b), change.path).toEqual(change.kind === "removed" ? ABSENT : change.b);
      }
    });
    fc.assert(property, GRAPH_FUZZ);
  });
});
