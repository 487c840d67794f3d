// The guard sees who writes to a state between two steps. It works on the state's own objects and not on proxies, so
// identity, private fields and references that the game took earlier all stay as they are. After a step, each field
// becomes an accessor for the same value, and before the next one it becomes a field again: the step never meets one.
//
// No accessor can see a new or deleted key, or an element of a typed array. For those the guard notes who read the
// object from its holder, and suspects that line if the object has changed by the next read.
import { bytesOf } from "../../state/binary.ts";
import { isObject } from "../../state/kinds.ts";

/** `error` holds the stack. It is not exact where it is that of a read. */
export interface SeenWrite {
  error: Error;
  key: string;
  isExact: boolean;
}

interface Watch {
  guard: Guard;
  /** The key under which it was found. */
  name: string;
  /** Each turns one accessor into a field again. */
  releases: Map<unknown, () => void>;
  lastRead?: { error: Error; contents: ArrayLike<unknown> };
  readBudget: number;
}

/** A longer array is watched as a typed array is. */
const MAX_WATCHED_LENGTH = 1024;
/** Stacks and copies are costly, so only so many reads are noted between two steps. */
const MAX_NOTED_READS = 2000;
const BULK_READ_BUDGET = 4e6;
const STACK_COST = 4000;
const MUTATORS = /^(set|add|delete|clear|push|pop|(un)?shift|splice|sort|reverse|fill|copyWithin)/;

const { defineProperty, getOwnPropertyDescriptor } = Reflect;
const watches = /* @__PURE__ */ new WeakMap<object, Watch>();
/** The built-in methods are wrapped while any guard watches. */
const active = /* @__PURE__ */ new Set<Guard>();
const unwraps: (() => void)[] = [];

const isBulk = (object: object): object is unknown[] =>
  ArrayBuffer.isView(object) || (Array.isArray(object) && object.length > MAX_WATCHED_LENGTH);

const contentsOf = (object: object): ArrayLike<unknown> =>
  (ArrayBuffer.isView(object) ? bytesOf(object) : isBulk(object) ? object : Object.keys(object)).slice();

type Around = (call: () => unknown, self: object, args: unknown[]) => unknown;

function wrapMethods(owner: object, names: RegExp, around: Around): void {
  for (const name of Object.getOwnPropertyNames(owner).filter((key) => names.test(key))) {
    const native = Reflect.get(owner, name) as () => unknown;
    const apply = (_: unknown, self: object, args: unknown[]): unknown =>
      around(() => Reflect.apply(native, self, args), self, args);
    unwraps.push(() => Reflect.set(owner, name, native));
    Reflect.set(owner, name, new Proxy(native, { apply }));
  }
}

function wrapBuiltIns(): void {
  // These must meet plain fields: a frozen accessor would stay for good, and the codec leaves accessors out.
  for (const owner of [Object, Reflect])
    wrapMethods(owner, /^(freeze|seal|defineProp|getOwnPropertyDesc)/, (call, _, [object, key]) => {
      const watch = watches.get(object as object);
      if (!watch) return call();
      const keys = typeof key === "string" ? [key] : Object.keys(object as object);
      for (const name of keys) watch.releases.get(name)?.();
      const result = call();
      if (!isBulk(object as object))
        for (const name of keys) watch.guard.watchField(object as object, name, watch);
      return result;
    });
  for (const type of [Map, Set, Date, DataView, Object.getPrototypeOf(Int8Array), Array])
    wrapMethods(type.prototype, MUTATORS, (call, self) => {
      const watch = watches.get(self);
      watch?.guard.note(watch, watch);
      return call();
    });
}

export class Guard {
  private readonly watched = new Map<object, Watch>();
  /** The last write to each place. */
  private readonly writes = new Map<unknown, SeenWrite>();
  private readCount = 0;

  /** Watches all that `state` leads to, apart from `except`. */
  start(state: unknown, except: object): void {
    const found = new Map<unknown, string>([[state, "state"]]);
    for (const [object, name] of found) {
      if (!isObject(object) || object === except || watches.has(object)) continue;
      const isCollection = object instanceof Map || object instanceof Set;
      const hasFields =
        !isBulk(object) && /Object|Array|Map|Set|Date|RegExp/.test(Object.prototype.toString.call(object));
      if (!hasFields && !isBulk(object)) continue;
      const watch = { guard: this, name, releases: new Map(), readBudget: BULK_READ_BUDGET };
      const reach = (value: unknown, key = name): unknown => isObject(value) && found.set(value, key);
      if (isCollection || Array.isArray(object))
        (object as unknown[]).forEach((value, key) => (reach(value), reach(key)));
      for (const key of hasFields ? Object.keys(object) : []) reach(this.watchField(object, key, watch), key);
      this.watched.set(object, watch);
      watches.set(object, watch);
    }
    if (active.add(this).size === 1) wrapBuiltIns();
  }

  /** Makes the state plain again. Gives the writes since `start`, apart from those that were taken back. */
  stop(): SeenWrite[] {
    active.delete(this);
    if (active.size === 0) for (const unwrap of unwraps.splice(0)) unwrap();
    for (const [object, watch] of this.watched) {
      watches.delete(object);
      this.judgeLastRead(object, watch);
      for (const release of watch.releases.values()) release();
    }
    const writes = [...this.writes.values()];
    this.watched.clear();
    this.writes.clear();
    this.readCount = 0;
    return writes;
  }

  note(place: unknown, watch: Watch | undefined, key = watch!.name, error?: Error): void {
    if (watch) watch.lastRead = undefined;
    this.writes.set(place, { error: error ?? new Error(), key, isExact: !error });
  }

  noteRead(object: object): void {
    const watch = watches.get(object);
    if (!watch) return;
    this.judgeLastRead(object, watch);
    if (isBulk(object) ? watch.readBudget < 0 : ++this.readCount > MAX_NOTED_READS) return;
    watch.lastRead = { error: new Error(), contents: contentsOf(object) };
    watch.readBudget -= watch.lastRead.contents.length + STACK_COST;
  }

  /** Gives the field's value. */
  watchField(object: object, key: string, watch: Watch): unknown {
    const field = getOwnPropertyDescriptor(object, key);
    const original = field?.value;
    if (!field?.writable) return original;
    const name = Array.isArray(object) ? watch.name : key;
    const get = (): unknown => (this.noteRead(field.value), field.value);
    const write = (value: unknown): void => {
      if (Object.is(value, original)) this.writes.delete(field);
      else if (!Object.is(value, field.value)) this.note(field, undefined, name);
      field.value = value;
    };
    function set(this: object, value: unknown): void {
      if (Object.prototype.isPrototypeOf.call(object, this)) defineProperty(this, key, { ...field, value });
      else write(value);
    }
    defineProperty(object, key, { get, set });
    watch.releases.set(
      key,
      () => getOwnPropertyDescriptor(object, key)?.get === get && defineProperty(object, key, field),
    );
    return original;
  }

  private judgeLastRead(object: object, watch: Watch): void {
    const { lastRead } = watch;
    if (!lastRead) return;
    const now = contentsOf(object) as unknown[];
    if (
      now.length !== lastRead.contents.length ||
      now.some((item, at) => !Object.is(item, lastRead.contents[at]))
    )
      this.note(lastRead, watch, watch.name, lastRead.error);
    watch.lastRead = undefined;
  }
}
