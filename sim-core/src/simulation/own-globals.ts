// In a program that embeds the library, the real global object belongs to that program, and perhaps to a live copy of
// the very game that is being replayed. So each module instance gets an object of its own as `globalThis`. The code runs
// inside `with` statements, so that a bare name finds that object too. Writes stay in it, and reads fall through to the
// real one. A global that the program has made and that the code also assigns is taken for the live game's, and hidden.
import { globalWritesOf } from "./global-writes.ts";
import type { SimulationBundle } from "./instance.ts";

type Key = string | symbol;

/** A lookup through `with` is slow, so these are bound once. A game that replaces one sees that only on `globalThis`. */
const BOUND_NAMES =
  "globalThis,Math,undefined,NaN,Infinity,isNaN,isFinite,parseInt,parseFloat,Object,Array,Number,String,Boolean," +
  "BigInt,Symbol,Reflect,JSON,Map,Set,WeakMap,ArrayBuffer,DataView,Int8Array,Uint8Array,Uint8ClampedArray,Int16Array," +
  "Uint16Array,Int32Array,Uint32Array,Float32Array,Float64Array,BigInt64Array,BigUint64Array";

/** Node writes these in JavaScript, and test tools replace them. */
const PLATFORM_FUNCTION =
  /^((set|clear)(Timeout|Interval|Immediate)|(request|cancel)AnimationFrame|queueMicrotask|structuredClone|fetch|atob|btoa)$/;

export const SCOPE_PREFIX = `(function () { with (arguments[0]) with (arguments[1]) return ((${BOUND_NAMES}) => (`;

/** Text for `evaluate`, once it has been compiled. */
export const withScope = (code: string): string => `${SCOPE_PREFIX}${code}\n))(${BOUND_NAMES}); })`;

/** The getters by which the real global object shows the globals of instances. */
const showingGetters = /* @__PURE__ */ new WeakSet<object>();

const isPlatformFunction = (key: Key, value: unknown): value is () => unknown =>
  typeof value === "function" &&
  (PLATFORM_FUNCTION.test(String(key)) ||
    Function.prototype.toString.call(value).endsWith("[native code] }"));

const isRetickKey = (key: Key): boolean =>
  typeof key === "string" ? key.startsWith("__retick") : key === Symbol.for("retick.realm.1");

function isShown(key: Key): boolean {
  const getter = Reflect.getOwnPropertyDescriptor(globalThis, key)?.get;
  return getter !== undefined && showingGetters.has(getter);
}

/** Whether the program has put it there, and not the platform. */
function isProgramGlobal(key: Key): boolean {
  const { enumerable, writable, value } = Reflect.getOwnPropertyDescriptor(globalThis, key) ?? {};
  return (
    Boolean(enumerable && writable) &&
    value !== globalThis &&
    !isRetickKey(key) &&
    !isPlatformFunction(key, value)
  );
}

export class OwnGlobals {
  /** The instance's `globalThis`. */
  readonly object: object;
  private readonly bundle: SimulationBundle;
  private readonly showsGlobals: boolean;

  constructor(bundle: SimulationBundle, showsGlobals: boolean) {
    this.bundle = bundle;
    this.showsGlobals = showsGlobals;
    const fallThrough = new Proxy(Object.create(null) as object, {
      has: (_, key) => key in globalThis && !this.hides(key),
      get: (_, key) => this.read(key),
      set: (_, key, value) => this.write(key, value),
    });
    // Libraries such as seedrandom replace `Math.random`.
    const ownMath = { value: Object.create(Math) as object, writable: true, configurable: true };
    this.object = Object.create(fallThrough, { Math: ownMath, [Symbol.unscopables]: {} }) as object;
  }

  /** Gives the value of the code that `withScope` was given. */
  evaluate(compiled: unknown): unknown {
    // Without this, a bare name that is hidden would go on to the real global object.
    const hidden = new Proxy(Object.create(null) as object, {
      has: (_, key) => this.hides(key),
      set: (_, key, value) => this.write(key, value),
    });
    return (compiled as (...scopes: object[]) => unknown)(hidden, this.object);
  }

  private hides(key: Key): boolean {
    return isShown(key) || (isProgramGlobal(key) && globalWritesOf(this.bundle).assigned.has(String(key)));
  }

  private read(key: Key): unknown {
    if (this.hides(key)) return undefined;
    const value: unknown = Reflect.get(globalThis, key);
    if (value === globalThis) return this.object;
    // A browser refuses `setTimeout` and its like on any other object. The language's own functions are not enumerable.
    const isOfLanguage =
      key in Object.prototype || Reflect.getOwnPropertyDescriptor(globalThis, key)?.enumerable === false;
    return !isOfLanguage && isPlatformFunction(key, value) ? value.bind(globalThis) : value;
  }

  private write(key: Key, value: unknown): boolean {
    const { object } = this;
    // What the code only counts up, and never sets, must be a variable of the program's.
    const isProgramCounter =
      isProgramGlobal(key) && !this.hides(key) && globalWritesOf(this.bundle).updated.has(String(key));
    if (isRetickKey(key) || isProgramCounter) return Reflect.set(globalThis, key, value);
    if (this.showsGlobals && (!(key in globalThis) || isShown(key))) {
      const get = (): unknown => (Object.hasOwn(object, key) ? Reflect.get(object, key) : undefined);
      showingGetters.add(get);
      const set = (next: unknown): void => void Reflect.set(object, key, next);
      Reflect.defineProperty(globalThis, key, { get, set, configurable: true });
    }
    return Reflect.defineProperty(object, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }
}
