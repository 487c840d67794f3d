import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { BoundedList, Entity, Fixed, isRetickError, SortedMap, Table } from "../../index.ts";
import {
  ABSENT,
  appendSegment,
  childCount,
  childrenOf,
  Codec,
  compilePath,
  describeValue,
  formatPath,
  indexOfChild,
  parsePath,
  pathsOfObjects,
  readPath,
  valueAtPath,
} from "../index.ts";
import { classes, GRAPH_FUZZ, GraphMaker, Point, seeds } from "../testing/graphs.ts";

const table = new Table(4, { hp: "i32" });
table.add(Entity.create(2), { hp: 9 });
const data = {
  units: [
    { id: 42, pos: { x: 1 } },
    { id: "a", hp: undefined },
  ],
  byName: { "a b": 2, 7: 3 },
  teams: new Map<unknown, unknown>([
    ["red", { score: 4 }],
    [1n, 5],
    [NaN, 6],
  ]),
  owners: new Map([[{ x: 7 }, 8]]),
  tags: new Set(["x"]),
  cells: Float32Array.of(0.5),
  sorted: new SortedMap([[1, "one"]]),
  list: new BoundedList(3, ["first"]),
  table,
  $random: 10,
};
const state = { data, random: 11n };

describe("a path", () => {
  it.each<[string, unknown]>([
    ["units[0].pos.x", 1],
    ["units[id=42].pos.x", 1],
    ['units[id="a"].hp', undefined],
    ['byName["a b"]', 2],
    ["byName[7]", 3],
    ['teams.get("red").score', 4],
    ["teams.get(1n)", 5],
    ["teams.get(NaN)", 6],
    ["owners.keys()[0].x", 7],
    ["owners.values()[0]", 8],
    ['tags.has("x")', "x"],
    ["cells[0]", 0.5],
    ["sorted.get(1)", "one"],
    ["list[0]", "first"],
    ["table.get(2).hp", 9],
    ["units.length", 2],
    ["teams.size", 3],
    ['["$random"]', 10],
    ["$random", 11n],
    ["$", data],
  ])("%s reads and prints as it is written", (path, value) => {
    expect(readPath(state, path)).toEqual({ found: true, value });
    expect(compilePath(path)(data, 11n)).toBe(value);
    expect(formatPath(parsePath(path))).toBe(path);
  });

  it.each([
    [" $.units[ id = a ] ", 'units[id="a"]'],
    [".teams.get('r\\'\"')", 'teams.get("r\'\\"")'],
    ["units.0['pos']", "units[0].pos"],
    ["", "$"],
  ])("%s is accepted for %s", (path, printed) => {
    expect(formatPath(parsePath(path))).toBe(printed);
  });

  it.each([
    "a.",
    "a[",
    "a[1",
    'a["x]',
    "a b",
    "a.foo(1)",
    "a[*]",
    "$random.x",
    "a[id=null]",
    "a.keys()[-1]",
    'a["\\x"]',
  ])("%s is refused with its place and an example", (path) =>
    expect(() => parsePath(path)).toThrow(/is not a path: expected .* at character \d+\. Examples: units/),
  );

  it.each([
    "constructor",
    "__proto__",
    "units.map",
    "list[1]",
    "table.get(1)",
    "units[id=7]",
    "units[0].pos.x.y",
  ])("%s leads nowhere", (path) => expect(compilePath(path)(data)).toBe(ABSENT));

  it("that leads nowhere is answered with what is there", () => {
    expect(() => valueAtPath(state, "unit[0]")).toThrow(
      "There is nothing at unit. The nearest paths in the state are units,",
    );
    expect(() => valueAtPath(state, "units[2]")).toThrow("units has the indexes 0 to 1");
    expect(() => valueAtPath(state, "byName[7].x")).toThrow("byName[7] is 3");
  });

  it("follows an id as its element moves, looking first where it last was", () => {
    let readCount = 0;
    const units = Array.from({ length: 1000 }, (_, id) =>
      Object.defineProperty({ hp: id }, "id", { get: () => (readCount++, id) }),
    );
    const read = compilePath("[id=900].hp");
    expect(read(units)).toBe(900);
    units.shift();
    expect(read(units)).toBe(900);
    readCount = 0;
    read(units);
    expect(readCount).toBe(1);
  });

  it("is printed for every child of any graph, and reads back", () => {
    const property = fc.property(seeds, (seed) => {
      const root = new Codec().decode(new Codec({ classes }).encode(new GraphMaker(seed).root()));
      const paths = new Map([[root, "$"]]);
      for (const [parent, parentPath] of paths) {
        expect(describeValue(parent).preview).not.toMatch(/\p{Cc}/u);
        childrenOf(parent).forEach(({ segment, value, isHole }, position) => {
          const path = appendSegment(parentPath, segment);
          const read = compilePath(path)(root);
          if (describeValue(parent).kind === "table") expect(read).toEqual(value);
          else expect(Object.is(read, isHole ? ABSENT : value), path).toBe(true);
          expect(indexOfChild(parent, parsePath(path).at(-1)!)).toBe(position);
          if (!paths.has(value)) paths.set(value, path);
        });
      }
    });
    fc.assert(property, GRAPH_FUZZ);
  });

  it("made of any text is refused, or prints as a path that means the same", () => {
    const pieces = fc.constantFrom(
      ..."a.[]()\"'\\=$* -1e",
      "id=",
      ".get(",
      ".keys()[",
      '["',
      '"]',
      "0",
      "1n",
      "$random",
      "\\u12",
      "\n",
    );
    const property = fc.property(
      fc.array(fc.array(pieces, { maxLength: 9 }), { minLength: 30, maxLength: 30 }),
      (texts) => {
        for (const text of texts) {
          let segments;
          try {
            segments = parsePath(text.join(""));
          } catch (error) {
            if (isRetickError(error, "bad-path")) continue;
            throw error;
          }
          expect(parsePath(formatPath(segments))).toEqual(segments);
          readPath(state, segments);
        }
      },
    );
    fc.assert(property, GRAPH_FUZZ);
  });
});

describe("the tree", () => {
  it("reads only the rows that are asked for", () => {
    let readCount = 0;
    const units = new Proxy(
      Array.from({ length: 100_000 }, (_, id) => ({ id })),
      { get: (array, key) => (readCount++, array[key as never]) },
    );
    expect(childCount(units)).toBe(100_000);
    readCount = 0;
    expect(childrenOf(units, 99_999, 50)).toEqual([
      { segment: { kind: "id", id: 99_999 }, value: { id: 99_999 } },
    ]);
    expect(readCount).toBeLessThan(5);
    expect(childrenOf(new Uint8Array(10_000_000), 9_999_998, 50)).toHaveLength(2);
  });

  it("gives an object with an id the path through its collection", () => {
    const unit = { id: 3, pos: { x: 0 } };
    const paths = pathsOfObjects({ selected: unit, world: { units: [unit] } }, new Set([unit, unit.pos, {}]));
    expect([...paths.values()]).toEqual(["world.units[id=3]", "world.units[id=3].pos"]);
  });

  it.each<[unknown, string]>([
    [-0, "-0"],
    ["a\n\u009b", '"a\\n\\u009b"'],
    [Fixed.parse("3000000.25"), "3000000.25"],
    [Object.assign(new Point(), { x: 1, "a b": [2n] }), 'Point {x: 1, "a b": [2n]}'],
    [data.sorted, 'SortedMap(1) {1 => "one"}'],
    [data.owners, "Map(1) {{x: 7} => 8}"],
    [table, "Table(1) {2 => {hp: 9}}"],
    [Object.assign([], { 1: 5 }), "[empty, 5]"],
    [new Date(0), "1970-01-01T00:00:00.000Z"],
    [new Uint8Array(1000), `Uint8Array(1000) [${"0, ".repeat(28)}…]`],
  ])("previews %o as %s", (value, preview) => {
    expect(describeValue(value).preview).toBe(preview);
  });
});
