import fc from "fast-check";
import { BoundedList, Entity, Fixed, Random, SortedMap, SortedSet, Table } from "../../index.ts";
import { defineField, type ClassTable } from "../classes.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";

export class Point {
  length(): number {
    return Object.keys(this).length;
  }
}

export class Wallet {
  #coins: bigint;

  constructor(coins: bigint) {
    this.#coins = coins;
  }

  get coins(): bigint {
    return this.#coins;
  }
}

export const classes: ClassTable = {
  Point,
  Wallet: {
    class: Wallet,
    save: (wallet: Wallet) => wallet.coins,
    load: (coins: bigint) => new Wallet(coins),
  },
};

export const GRAPH_FUZZ = { numRuns: fuzzRuns(300) };
export const seeds = fc.noShrink(fc.noBias(fc.integer({ min: 0, max: 2 ** 31 - 1 })));

const KEYS = [
  "x",
  "y",
  "id",
  "a b",
  "",
  "0",
  "7",
  "__proto__",
  "constructor",
  "length",
  "get",
  "$",
  "$random",
].concat(["$retick", "fields", "a/b~", 'q"\\', "\u001b[2J", "\ud800", "é", "*", "toString", "keyList"]);
const PRIMITIVES = [
  ...[0, -0, 1, 127, 128, -1, 40_000, 2 ** 31, -(2 ** 31), 0.1, 1e300, 5e-324, NaN, Infinity, -Infinity],
  ...[undefined, null, true, false, 0n, -(2n ** 70n), "1", "=1+1", "<b>", "😀"],
  ...KEYS,
];

/** Makes graphs of every kind of value, with sharing and cycles, and changes them at random. */
export class GraphMaker {
  private readonly random: Random;
  private readonly objects: object[] = [];
  private readonly buffer = new ArrayBuffer(32);

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  root(): object {
    return this.fillRecord(this.keep({}), 4);
  }

  /** Changes one object of the graph, though perhaps to what it was. */
  mutate(): void {
    const target = this.pick(this.objects);
    const removes = this.below(3) === 0;
    if (Array.isArray(target)) this.mutateArray(target);
    else if (target instanceof Map)
      void (removes ? target.delete([...target.keys()][0]) : target.set(this.key(), this.value(1)));
    else if (target instanceof Set) void (removes ? target.delete([...target][0]) : target.add(this.key()));
    else if (target instanceof Date) target.setTime(this.below(9));
    else if (target instanceof ArrayBuffer || ArrayBuffer.isView(target)) {
      new Uint8Array(target instanceof ArrayBuffer ? target : target.buffer)[this.below(16)] =
        this.below(256);
    } else if (target instanceof Wallet) return;
    else if (target instanceof BoundedList || target instanceof Table || target instanceof SortedMap)
      target.clear();
    else this.mutateRecord(target as Record<string, unknown>);
  }

  private mutateArray(array: unknown[]): void {
    this.pick([
      () => array.reverse(),
      () => array.shift(),
      () => array.push(this.value(1)),
      () => array.length++,
      () => delete array[0],
      () => (array[this.below(3)] = this.value(1)),
    ])();
  }

  private mutateRecord(record: Record<string, unknown>): void {
    const key = this.pick([...Object.keys(record), "x"]);
    const value = record[key];
    const isPlain =
      typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
    this.pick([
      () => delete record[key],
      () => delete record[key] && defineField(record, key, value),
      () => defineField(record, key, isPlain ? { ...value } : this.value(0)),
      () => defineField(record, key, this.pick(this.objects)),
      () => defineField(record, key, this.value(1)),
    ])();
  }

  private below(bound: number): number {
    return this.random.nextInt(bound);
  }

  private pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  private keep<Kept extends object>(object: Kept): Kept {
    this.objects.push(object);
    return object;
  }

  private several<Item>(make: (index: number) => Item): Item[] {
    return Array.from({ length: this.below(5) }, (_, index) => make(index));
  }

  private key(): unknown {
    return this.value(this.below(6) === 0 ? 1 : 0);
  }

  private fillRecord(record: object, depth: number): object {
    this.several(() => defineField(record, this.pick(KEYS), this.value(depth - 1)));
    defineField(record, "z", this.value(depth - 1));
    return record;
  }

  private value(depth: number): unknown {
    if (depth <= 0 || this.below(4) === 0) return this.pick(PRIMITIVES);
    const child = (): unknown => this.value(depth - 1);
    return this.pick<() => unknown>([
      () => this.pick(this.objects),
      () => this.pick(this.objects),
      () => this.fillRecord(this.keep({}), depth),
      () => this.fillRecord(this.keep(this.pick([new Point(), Object.create(null)])), depth),
      () => this.keep(this.several(child)),
      () =>
        this.keep(this.several((id) => this.keep({ id, hp: this.below(3), pos: this.keep({ x: child() }) }))),
      () => this.keep(Object.assign([], { [this.below(4)]: child(), length: 4 + this.below(2) })),
      () => this.keep(new Map(this.several(() => [this.key(), child()]))),
      () => this.keep(new Set(this.several(() => this.key()))),
      () => this.keep(this.pick([new Date(this.below(9)), new Date(NaN), new Wallet(BigInt(this.below(9)))])),
      () => this.keep(this.binary()),
      () => this.coreValue(child),
    ])();
  }

  private binary(): object {
    return this.pick<() => object>([
      () => Float32Array.of(NaN, -0, 0.1),
      () => BigInt64Array.of(-1n),
      () => new Float64Array(this.buffer, 8 * this.below(3), 1),
      () => new Uint8Array(this.buffer, this.below(9), 4),
      () => new DataView(this.buffer, 3, 5),
      () => this.pick([this.buffer, new ArrayBuffer(0)]),
    ])();
  }

  private coreValue(child: () => unknown): unknown {
    return this.pick<() => unknown>([
      () => Fixed.fromRaw(2n ** 60n + BigInt(this.below(3))),
      () => new Random(this.below(3)),
      () => this.keep(new SortedMap(this.several((key) => [key, child()] as const))),
      () => new SortedSet(this.several(() => this.below(9))),
      () => this.keep(new BoundedList(5 + this.below(2), this.several(child))),
      () => {
        const table = this.keep(new Table(5, { hp: "i32", x: "f64" }));
        this.several((index) =>
          table.add(Entity.create(index, this.below(2)), { hp: this.below(3), x: 0.5 }),
        );
        return table;
      },
    ])();
  }
}

/** `{ next: { next: … } }`, with an array at every third link. */
export function chainOf(length: number, end: unknown): unknown {
  let chain = end;
  for (let link = 0; link < length; link++) chain = link % 3 === 0 ? [chain] : { next: chain };
  return chain;
}
