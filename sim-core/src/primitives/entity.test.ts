import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Fixed } from "../math/index.ts";
import { Entity, EntityPool, Table, Tick, TickDelta } from "./index.ts";

describe("Entity", () => {
  it("packs an index and a generation", () => {
    const holds = (index: number, generation: number) => {
      const entity = Entity.create(index, generation);
      expect([entity, Entity.index(entity), Entity.generation(entity)]).toEqual([
        generation * 2 ** 24 + index,
        index,
        generation,
      ]);
      expect(Entity.nextGeneration(entity)).toBe(Entity.create(index, (generation + 1) % 256));
    };
    fc.assert(fc.property(fc.nat(Entity.MAX_INDEX), fc.nat(255), holds), { examples: [[5, 255]] });
    expect(() => Entity.create(2 ** 24)).toThrow("index must be");
    expect(() => Entity.create(0, 256)).toThrow("generation must be");
  });

  it("has validity, an order and a text", () => {
    expect([0, Entity.create(3, 255)].every(Entity.isValid)).toBe(true);
    expect([Entity.NONE, -1, 0.5, 2 ** 32, "1", undefined].some(Entity.isValid)).toBe(false);
    const entities = [Entity.NONE, Entity.create(2), Entity.create(1, 9), Entity.create(1, 3)];
    expect(entities.sort(Entity.compare).map(Entity.toString)).toEqual(["1v3", "1v9", "2v0", "none"]);
  });
});

describe("EntityPool", () => {
  it("reuses indexes in the order in which they were freed", () => {
    const pool = new EntityPool();
    const [a, b, c] = [pool.create(), pool.create(), pool.create()];
    expect([c, a, a].map((entity) => pool.destroy(entity))).toEqual([true, true, false]);
    expect([pool.create(), pool.create(), pool.create()].map(Entity.toString)).toEqual(["2v1", "0v1", "3v0"]);
    expect([a, b, c, Entity.NONE].map((entity) => pool.isAlive(entity))).toEqual([false, true, false, false]);
  });

  it("knows exactly which handles are alive", () => {
    const holds = (steps: (number | null)[]) => {
      const pool = new EntityPool();
      const issued: Entity[] = [];
      const alive = new Set<Entity>();
      for (const step of steps) {
        if (step === null) alive.add(issued[issued.push(pool.create()) - 1]);
        else expect(pool.destroy(issued[step])).toBe(alive.delete(issued[step]));
      }
      expect(issued.filter((entity) => pool.isAlive(entity))).toEqual([...alive]);
      expect([pool.size, ...pool]).toEqual([alive.size, ...[...alive].sort(Entity.compare)]);
    };
    fc.assert(fc.property(fc.array(fc.option(fc.nat(20), { freq: 2 }), { size: "large" }), holds));
  });

  it("repeats no handle until its capacity has none left", () => {
    const pool = new EntityPool(3);
    const issued = Array.from({ length: 3 * 256 + 1 }, () => {
      const entity = pool.create();
      pool.destroy(entity);
      return entity;
    });
    expect(new Set(issued).size).toBe(3 * 256);
    expect(issued.at(-1)).toBe(issued[0]);
    expect(() => Array.from({ length: 4 }, () => pool.create())).toThrow(
      "All 3 entities of the pool are alive",
    );
  });
});

describe("Table", () => {
  const create = () => new Table(4, { x: "fixed", hp: "i16", target: "entity" });
  const [first, second] = [Entity.create(1), Entity.create(3, 200)];

  it("keeps a row at its entity's index", () => {
    const table = create();
    table.add(second, { x: Fixed.HALF, target: first });
    table.columns.hp[table.add(first)] = 7;
    table.set(second, "hp", -2);
    expect([table.size, ...table]).toEqual([2, first, second]);
    expect(table.columns.hp).toEqual(Int16Array.of(0, 7, 0, -2));
    expect(table.row(first)).toEqual({ x: 0, hp: 7, target: Entity.NONE });
    expect(table.get(second, "x") satisfies Fixed).toBe(0.5);
    const visits: number[][] = [];
    table.forEach((entity, index) => visits.push([entity, index]));
    expect(visits).toEqual([
      [first, 1],
      [second, 3],
    ]);
  });

  it("leaves no trace of a deleted or refused row", () => {
    const table = create();
    table.add(first, { hp: 5 });
    table.add(second);
    expect([table.delete(first), table.delete(first)]).toEqual([true, false]);
    expect(() => table.add(first, { hp: 1, x: Fixed.MAX })).toThrow("under 2^21");
    table.clear();
    expect(table).toEqual(create());
  });

  it("refuses stale handles, unknown columns and floats for a Fixed", () => {
    const table = create();
    const successor = Entity.nextGeneration(first);
    table.add(first);
    expect([table.has(successor), table.has(Entity.NONE), table.delete(successor)]).toEqual([
      false,
      false,
      false,
    ]);
    expect(() => table.get(successor, "hp")).toThrow("no row for the entity 1v1");
    expect(() => table.add(successor)).toThrow("1v0 has the same index");
    expect(() => table.add(Entity.create(4))).toThrow("capacity is 4");
    expect(() => table.add(Entity.NONE)).toThrow("not an entity");
    expect(() => table.get(first, "toString" as "hp")).toThrow("Its columns are x, hp, target");
    expect(() => table.set(first, "x", 0.1 as never)).toThrow("cannot hold 0.1");
    expect(() => new Table(1, { x: "float" as "f32" })).toThrow("Use one of f64");
  });

  it("takes any name for a column", () => {
    const table = new Table(2, { ["__proto__"]: "f64", ["valueOf" as string]: "f64" });
    table.add(first);
    expect(Object.entries(table.row(first))).toEqual([
      ["__proto__", 0],
      ["valueOf", 0],
    ]);
  });
});

describe("Tick and TickDelta", () => {
  it("add up", () => {
    const later = Tick.add(Tick.next(Tick.ZERO), TickDelta.scale(TickDelta.of(3), 2));
    expect([later, Tick.sub(later, TickDelta.ONE), Tick.between(later, Tick.of(2))]).toEqual([7, 6, -5]);
    expect([TickDelta.add, TickDelta.sub].map((op) => op(TickDelta.ONE, TickDelta.of(3)))).toEqual([4, -2]);
    expect(TickDelta.neg(TickDelta.ZERO)).toBe(0);
  });

  it("convert to and from seconds", () => {
    expect(["0.1", "-0.7", "2"].map((text) => TickDelta.fromSeconds(Fixed.parse(text), 60))).toEqual([
      6, -42, 120,
    ]);
    expect(TickDelta.toSeconds(TickDelta.of(90), 60)).toBe(1.5);
  });

  it("are whole, and a tick is never negative", () => {
    expect(() => Tick.sub(Tick.ZERO, TickDelta.ONE)).toThrow("A tick must be a whole number from 0");
    expect(() => TickDelta.of(0.5)).toThrow("but is 0.5");
  });
});
