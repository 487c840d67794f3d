// Compares the heaps of two module instances of one bundle: the donor, and the receiver that may be given its values.
//
// The two share no object, so the walk goes through both at once and pairs the objects that it finds in the same
// places. The constants of the modules are paired beforehand, which tells a constant from a copy of it. A place
// differs if its two values are unequal or are not each other's partners.
//
// A transplant writes the donor's value into the receiver's place, with each object replaced by its partner. An object
// that has none moves over itself, and its own references are turned to the receiver's objects. That changes the
// donor too, so both heaps are rewound after each experiment.
import { hasPrivateFields } from "../../state/codec/unregistered.ts";
import { equalBytes } from "../../bits/equal-bytes.ts";
import type { Place } from "../../instrument/heap/places.ts";
import type { CapturedVariable } from "../../instrument/scopes.ts";
import { type Binary, bytesOf, cellsOf } from "../../state/binary.ts";
import { ABSENT } from "../../state/index.ts";
import { isReference } from "../../state/kinds.ts";
import { isArrayIndex } from "../../state/sparse.ts";
import { align, outlineOf } from "./align.ts";
import { type HeldInstance, reachedFrom, rootSlotsOf } from "./instance.ts";
import { PROTOTYPE_KEY, type Slots, slotsOf } from "./slots.ts";

/** One heap's side of a difference. */
export interface Spot {
  /** Absent for the state itself. */
  holder?: object;
  kind: Slots["kind"] | "weak" | "contents" | "order";
  /** Absent for "contents" and "order", which are of the whole holder. */
  key?: unknown;
  /** For a variable or a private field. */
  place?: Place;
  value: unknown;
}

export interface Difference {
  donor: Spot;
  receiver: Spot;
  /** The same for one field of all objects of a class. */
  group: string;
  transplant(): void;
  /** For the contents of a list: a difference for each element. */
  parts?(): Difference[] | undefined;
}

type Pair = readonly [donor: object, receiver: object];

/** A WebAssembly module may never return if it is given only a part of another's memory. */
const MAX_SPLIT_BYTES = 1 << 20;
/** A longer array is sparse. */
const MAX_COMPARED_LENGTH = 1 << 24;

const hasIdentity = (value: unknown): value is object => isReference(value) || typeof value === "symbol";
const tagOf = (object: object): string => Object.prototype.toString.call(object);
const isBinary = (object: object): object is Binary =>
  ArrayBuffer.isView(object) || object instanceof ArrayBuffer;
const isWeak = (object: object): object is WeakMap<object, unknown> =>
  object instanceof WeakMap || object instanceof WeakSet;
export const weakValue = (weak: WeakMap<object, unknown>, key: object): unknown =>
  weak.has(key) ? (weak.get ? weak.get(key) : true) : ABSENT;

export class HeapComparison {
  /** Those nearer to the state come first. */
  readonly differences: Difference[] = [];
  /** The receiver's objects that have a partner. */
  readonly paired = new Set<unknown>();
  /** The donor's objects that have moved since the last rewind. */
  readonly moved = new Set<unknown>();
  /** The holders of the differences that belong to the state, and not to a module. */
  readonly inState = new Set<unknown>();
  private readonly donor: HeldInstance;
  private readonly receiver: HeldInstance;
  private readonly partners = new Map<unknown, unknown>();
  /** For each object that the donor made as it loaded, the one that the receiver made in its place. */
  private readonly twins = new Map<unknown, unknown>();
  private readonly reached = new Set<unknown>();
  /** Each with the name of the nearest field that leads to it. */
  private readonly queue: [object: object, name: string][] = [];
  /** The classes and constants that the state leads to wait until it has been walked. */
  private readonly beyondState: HeapComparison["queue"] = [];
  private readonly postponed: (() => void)[] = [];
  private readonly weakPairs: Pair[] = [];
  private readonly comparedBuffers = new Set<object>();
  private isInState = false;

  constructor(donor: HeldInstance, receiver: HeldInstance) {
    this.donor = donor;
    this.receiver = receiver;
    this.pairConstants();
    this.pair(donor.globalObject, receiver.globalObject);
    this.pair(donor.machine.random, receiver.machine.random);
    const [ofDonor, ofReceiver] = [rootSlotsOf(donor.machine), rootSlotsOf(receiver.machine)];
    for (const root of ["config", "state", "modules", "globals", "simulation"] as const) {
      this.isInState = root === "state";
      const count = this.differences.length;
      this.compareSlots(
        ofDonor[root],
        ofReceiver[root],
        root === "globals" ? [donor.globalObject, receiver.globalObject] : undefined,
        root,
      );
      this.walk();
      if (this.isInState)
        for (const {
          receiver: { holder },
        } of this.differences.slice(count))
          this.inState.add(holder);
      for (const waiting of this.beyondState.splice(0)) this.queue.push(waiting);
    }
    for (const weak of this.weakPairs) this.compareWeak(weak);
  }

  /** An object that has changed since it was made may be a pool's, whose members are as good as each other. */
  private pairConstants(): void {
    const { donor, receiver } = this;
    if (donor.loaded.size !== receiver.loaded.size) return;
    const twins = [...receiver.loaded.keys()];
    const roots = Object.values(rootSlotsOf(donor.machine)).flatMap(({ values }) => [...values.values()]);
    const inUse = reachedFrom(roots, donor.paths.places);
    for (const [index, [object, outline]] of [...donor.loaded].entries()) {
      const twin = twins[index];
      if (!inUse.has(object)) continue;
      this.twins.set(object, twin);
      const isConstant =
        typeof object !== "object" || this.opened(object, twin).every((one) => outlineOf(one) === outline);
      if (isConstant) this.pair(object, twin);
    }
  }

  private pair(ofDonor: unknown, ofReceiver: unknown): void {
    this.partners.set(ofDonor, ofReceiver);
    this.paired.add(ofReceiver);
  }

  /** Looks through proxies. The host's objects give undefined. */
  private opened(ofDonor: unknown, ofReceiver: unknown): [object | undefined, object | undefined] {
    return [this.donor.paths.places.opened(ofDonor), this.receiver.paths.places.opened(ofReceiver)];
  }

  private slotsOf([ofDonor, ofReceiver]: Pair): [Slots[], Slots[]] {
    return [slotsOf(ofDonor, this.donor.paths.places), slotsOf(ofReceiver, this.receiver.paths.places)];
  }

  private tryToPair(ofDonor: unknown, ofReceiver: unknown): boolean {
    const isFree = !this.partners.has(ofDonor) && !this.paired.has(ofReceiver);
    if (!isFree || !this.canPair(ofDonor, ofReceiver)) return false;
    this.pair(ofDonor, ofReceiver);
    return true;
  }

  /** Whether transplants into the receiver's object could make it like the donor's. */
  private canPair(ofDonor: unknown, ofReceiver: unknown): boolean {
    if (typeof ofDonor !== typeof ofReceiver || ofReceiver === ABSENT) return false;
    if (typeof ofDonor === "symbol") return String(ofDonor) === String(ofReceiver);
    const [a, b] = this.opened(ofDonor, ofReceiver);
    if (!a || !b || tagOf(a) !== tagOf(b)) return false;
    if (typeof a === "function") return this.areLikeFunctions([a, b]);
    if (isBinary(a) && a.byteLength !== (b as Binary).byteLength) return false;
    if (a instanceof RegExp && String(a) !== String(b)) return false;
    const [type, otherType] = [a, b].map(Reflect.getPrototypeOf);
    if ((this.partners.get(type) ?? type) === otherType || this.tryToPair(type, otherType)) return true;
    // A `load` may give plain data where there was an instance.
    return [type, otherType].includes(Object.prototype) && !(type && hasPrivateFields(type));
  }

  /** A captured constant cannot be written, so a function with another one is another function. */
  private areLikeFunctions(pair: Pair): boolean {
    const [text, otherText] = pair.map((fn) => Function.prototype.toString.call(fn));
    if (text !== otherText) return false;
    const [captured, others] = this.slotsOf(pair).map((slots) => slots.at(-1)!);
    return [...captured.places!].every(([key, place]) => {
      const canChange = place.kind === "private" || (place.key as CapturedVariable).isReassigned;
      return canChange || hasIdentity(place.read()) || Object.is(place.read(), others.values.get(key));
    });
  }

  private isSame(ofDonor: unknown, ofReceiver: unknown, name: string): boolean {
    if (Object.is(ofDonor, ofReceiver)) return true;
    if (!hasIdentity(ofDonor) || (ofDonor as unknown) === ABSENT) return false;
    const twin = this.isInState && !this.partners.has(ofDonor) ? this.twins.get(ofDonor) : undefined;
    // Where the state refers to an object of a module, a restore has put a copy.
    if (twin && !this.receiver.loaded.has(ofReceiver as object)) this.tryToPair(ofDonor, twin);
    this.tryToPair(ofDonor, ofReceiver);
    this.reach(ofDonor, name);
    return this.partners.has(ofDonor) && this.partners.get(ofDonor) === ofReceiver;
  }

  private reach(ofDonor: unknown, name: string): void {
    if (!isReference(ofDonor) || !this.partners.has(ofDonor) || this.reached.has(ofDonor)) return;
    this.reached.add(ofDonor);
    (this.isInState && this.donor.loaded.has(ofDonor) ? this.beyondState : this.queue).push([ofDonor, name]);
  }

  private walk(): void {
    do {
      for (const resume of this.postponed.splice(0)) resume();
      for (const [object, name] of this.queue) {
        const [a, b] = this.opened(object, this.partners.get(object));
        if (a && b) this.compareObjects([a, b], name);
      }
      this.queue.length = 0;
    } while (this.postponed.length > 0);
  }

  private compareObjects(pair: Pair, name: string): void {
    const [a, b] = pair;
    const [tables, otherTables] = this.slotsOf(pair);
    for (const [index, slots] of tables.slice(0, otherTables.length).entries()) {
      const compare = (): void => this.compareSlots(slots, otherTables[index], pair, name);
      // Objects that are keys are best paired where they are values.
      if (slots.kind === "entries" && this.unpairedIn(slots.values.keys()).length > 0)
        this.postponed.push(compare);
      else compare();
    }
    if (Array.isArray(a) && Array.isArray(b)) this.compareElements(a, b, name);
    else if (isBinary(a) && isBinary(b)) this.compareBytes(a, b, name);
    else if (isWeak(a)) this.weakPairs.push(pair);
  }

  private unpairedIn(values: Iterable<unknown>): unknown[] {
    return [...values].filter((value) => hasIdentity(value) && !this.partners.has(value));
  }

  private pairMembers(members: Iterable<unknown>, others: Iterable<unknown>, name: string): void {
    const unpaired = this.unpairedIn(members);
    if (unpaired.length === 0) return;
    const free = [...others].filter((value) => hasIdentity(value) && !this.paired.has(value));
    for (const [member, other] of align(unpaired, free))
      if (member !== other) this.isSame(member, other, name);
  }

  private compareSlots(slots: Slots, others: Slots, holders: Pair | undefined, name: string): void {
    const { kind } = slots;
    if (kind !== "places") this.pairMembers(slots.values.keys(), others.values.keys(), name);
    const differ = (key: unknown, value: unknown, otherKey: unknown, otherValue: unknown): void => {
      const isNamed = kind !== "entries" && typeof otherKey === "string" && !isArrayIndex(otherKey);
      this.differences.push({
        donor: { holder: holders?.[0], kind, key, value, place: slots.places?.get(key) },
        receiver: {
          holder: holders?.[1],
          kind,
          key: otherKey,
          value: otherValue,
          place: others.places?.get(otherKey),
        },
        group: `${name} ${isNamed ? otherKey : ""}`,
        transplant: () =>
          others.write(value === ABSENT ? otherKey : this.translate(key), this.translate(value)),
      });
    };
    const wanted = new Set<unknown>();
    for (const [key, value] of slots.values) {
      const otherKey = this.partners.get(key) ?? key;
      const otherValue = others.values.has(otherKey) ? others.values.get(otherKey) : ABSENT;
      wanted.add(otherKey);
      this.reach(key, name);
      if (!this.isSame(value, otherValue, kind !== "entries" && typeof key === "string" ? key : name))
        differ(key, value, otherKey, otherValue);
    }
    for (const [key, value] of others.values) if (!wanted.has(key)) differ(key, ABSENT, key, value);
    if (!others.again || !holders) return;
    const order = [...wanted];
    const kept = [...others.values.keys()].filter((key) => wanted.has(key));
    if (kept.every((key, index) => Object.is(key, order[index]))) return;
    this.differInWhole(holders, "order", name, () => {
      const { values } = others.again!();
      for (const key of order.filter((present) => values.has(present))) {
        others.write(key, ABSENT);
        others.write(key, values.get(key));
      }
    });
  }

  private differInWhole(
    [a, b]: Pair,
    kind: "order" | "contents",
    name: string,
    transplant: () => void,
    parts?: Difference["parts"],
  ): void {
    const [donor, receiver] = [a, b].map((holder) => ({ holder, kind, value: holder }));
    this.differences.push({ donor, receiver, group: `${name} ${kind}`, transplant, parts });
  }

  private elementDifferences(
    [a, b]: Pair,
    cells: readonly [ArrayLike<unknown>, ArrayLike<unknown>],
    name: string,
  ): Difference[] {
    const found: Difference[] = [];
    for (let key = 0; key < cells[0].length; key++) {
      const value = cells[0][key];
      if (Object.is(this.partners.get(value) ?? value, cells[1][key])) continue;
      found.push({
        donor: { holder: a, kind: "fields", key, value },
        receiver: { holder: b, kind: "fields", key, value: cells[1][key] },
        group: `${name} contents`,
        transplant: () => void Reflect.set(isBinary(b) ? cellsOf(b) : b, key, this.translate(value)),
      });
    }
    return found;
  }

  private compareElements(a: unknown[], b: unknown[], name: string): void {
    if (Math.max(a.length, b.length) > MAX_COMPARED_LENGTH) return;
    const [values, others] = [a, b].map((array) => ([] as unknown[]).concat(array));
    this.pairMembers(values, others, name);
    let isEqual = a.length === b.length;
    for (const [index, value] of values.entries())
      if (!this.isSame(value, others[index], name)) isEqual = false;
    if (isEqual) return;
    const transplant = (): void => {
      Reflect.set(b, "length", 0);
      values.forEach((value, index) => Reflect.set(b, index, this.translate(value)));
      Reflect.set(b, "length", values.length);
    };
    const parts = (): Difference[] => this.elementDifferences([a, b], [values, others], name);
    this.differInWhole([a, b], "contents", name, transplant, a.length === b.length ? parts : undefined);
  }

  private compareBytes(a: Binary, b: Binary, name: string): void {
    // A WebAssembly module has several views of its whole memory.
    const buffer = ArrayBuffer.isView(a) ? a.buffer : a;
    const isLarge = buffer.byteLength > MAX_SPLIT_BYTES;
    if (isLarge && a.byteLength === buffer.byteLength) {
      if (this.comparedBuffers.has(buffer)) return;
      this.comparedBuffers.add(buffer);
    }
    if (a.byteLength !== b.byteLength || equalBytes(bytesOf(a), bytesOf(b))) return;
    const bytes = bytesOf(a).slice();
    const cells = isLarge
      ? undefined
      : ([a, b].map((binary) => (cellsOf(binary) as Uint8Array).slice()) as [Uint8Array, Uint8Array]);
    const parts = cells && (() => this.elementDifferences([a, b], cells, name));
    this.differInWhole(
      [a, b],
      "contents",
      name,
      () => void (bytesOf(b).length === bytes.length && bytesOf(b).set(bytes)),
      parts,
    );
  }

  /** Its keys cannot be listed, so it is asked for each object that has a partner. */
  private compareWeak([a, b]: Pair): void {
    const [weak, other, weakSet] = [a, b, b] as [
      WeakMap<object, unknown>,
      WeakMap<object, unknown>,
      WeakSet<object>,
    ];
    for (const [key, otherKey] of [...this.partners] as [object, object][]) {
      const [value, otherValue] = [weakValue(weak, key), weakValue(other, otherKey)];
      if (this.isSame(value, otherValue, "weak")) continue;
      this.differences.push({
        donor: { holder: a, kind: "weak", key, value },
        receiver: { holder: b, kind: "weak", key: otherKey, value: otherValue },
        group: `weak ${this.weakPairs.findIndex(([first]) => first === a)}`,
        transplant: () =>
          void (value === ABSENT
            ? other.delete(otherKey)
            : b instanceof WeakMap
              ? other.set(otherKey, this.translate(value))
              : weakSet.add(otherKey)),
      });
    }
    this.walk();
  }

  /** The receiver's form of one of the donor's values. */
  private translate(value: unknown): unknown {
    const moving: object[] = [];
    const move = (held: unknown): unknown => {
      if (this.partners.has(held)) return this.partners.get(held);
      const [object] = this.opened(held, undefined);
      if (object && !this.paired.has(held) && this.moved.size < this.moved.add(object).size)
        moving.push(object);
      return held;
    };
    const translated = move(value);
    for (const object of moving) {
      if (Array.isArray(object)) object.forEach((held, index) => Reflect.set(object, index, move(held)));
      for (const { kind, values, write } of slotsOf(object, this.donor.paths.places)) {
        for (const [key, held] of values) {
          // Only the methods of the donor's class can read the private fields that it gave.
          if (key === PROTOTYPE_KEY && held && hasPrivateFields(held as object)) continue;
          const [newKey, newValue] = [move(key), move(held)];
          if (kind === "entries" || newKey !== key) write(key, ABSENT);
          if (kind === "entries" || newKey !== key || newValue !== held) write(newKey, newValue);
        }
      }
    }
    return translated;
  }
}
