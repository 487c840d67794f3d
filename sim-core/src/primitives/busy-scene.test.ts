import { afterEach, describe, expect, it, vi } from "vitest";
import { ENGINES, runOnEngine } from "../../../scripts/engines.ts";
import { coreTypeOf } from "../core-type.ts";
import { diffStates } from "../diff/index.ts";
import { Fixed, portableMath, Quat, Rotator, Transform, Vec2, Vec3 } from "../math/index.ts";
import { Codec } from "../state/index.ts";
import { allCoreClasses } from "./core-classes.ts";
import { Entity, SortedMap, Table } from "./index.ts";
import { createScene, type Scene, stepScene } from "./testing/busy-scene.ts";

const PINNED = { tickCount: 300, hash: 1_323_072_220 };

const codec = new Codec();
const restored = <T>(value: T): T => codec.decode(codec.encode(value)) as T;
const changesBetween = (a: unknown, b: unknown): string[] =>
  diffStates({ data: a, random: 1n }, { data: b, random: 1n }).map(({ kind, path }) => `${kind} ${path}`);

function played(scene: Scene, tickCount: number): Scene {
  for (let tick = 0; tick < tickCount; tick++) stepScene(scene);
  return scene;
}

describe("a scene that uses every primitive", () => {
  afterEach(() => vi.restoreAllMocks());

  it.each(ENGINES)("has its pinned hash on %s", (engine) => {
    const scene = new URL("testing/busy-scene.ts", import.meta.url);
    expect(runOnEngine(engine, scene, PINNED.tickCount)).toBe(PINNED.hash);
  });

  it("holds each of the library's classes", () => {
    const names = Object.values(played(createScene(), 5)).map((value) => coreTypeOf(Object(value)));
    expect(names).toEqual(expect.arrayContaining(Object.keys(allCoreClasses)));
  });

  it("goes on alike after a restore", () => {
    const scene = played(createScene(), 40);
    const copy = restored(scene);
    for (let tick = 0; tick < 40; tick++)
      expect(codec.hash(played(copy, 1))).toBe(codec.hash(played(scene, 1)));
    expect(changesBetween(scene, copy)).toEqual([]);
  });

  it("calls no Math function that engines may round differently, not even to load", async () => {
    const names = [...Object.keys(portableMath), "random"] as (keyof typeof portableMath)[];
    const spies = names.map((name) => vi.spyOn(Math, name));
    vi.resetModules();
    (await import("./testing/busy-scene.ts")).default(5);
    expect(names.filter((_, position) => spies[position].mock.calls.length > 0)).toEqual([]);
  });
});

describe("as data", () => {
  it("a constant hashes alike before and after a restore", () => {
    const constants = () => [Vec2.ZERO, Vec3.ONE, Quat.IDENTITY, Rotator.ZERO, Transform.IDENTITY, Fixed.MAX];
    expect(codec.hash([restored(constants()), constants()])).toBe(codec.hash([constants(), constants()]));
  });

  it("Map and Set keep the order of insertion through a restore, and hash by it", () => {
    const map = new Map([3, 1, 2].map((key) => [key, "old"])).set(3, "new");
    const set = new Set(["b", "10", "a", "2"]);
    set.delete("b");
    set.add("b");
    expect([[...restored(map).keys()], [...restored(set)]]).toEqual([
      [3, 1, 2],
      ["10", "a", "2", "b"],
    ]);
    expect(codec.hash(map)).not.toBe(codec.hash(new Map([...map].reverse())));
    expect(changesBetween({ set }, { set: new Set([...set].reverse()) })).toEqual(["order set"]);
  });

  it("a sorted map hashes and diffs by its content alone", () => {
    const scores = new SortedMap(Object.entries({ red: 1, blue: 2 }));
    expect(codec.hash(scores)).toBe(codec.hash(new SortedMap([...scores].reverse())));
    const changed = restored(scores).set("amber", 0).set("red", 5);
    expect(changesBetween({ scores }, { scores: changed }).sort()).toEqual([
      'added scores.get("amber")',
      'changed scores.get("red")',
    ]);
  });

  it("a table diffs by row and column", () => {
    const units = new Table(8, { hp: "i32", x: "fixed" });
    units.add(Entity.create(5), { hp: 10 });
    const changed = restored(units);
    changed.set(Entity.create(5), "hp", 9);
    expect(changesBetween({ units }, { units: changed })).toEqual(["changed units.get(5).hp"]);
  });
});
