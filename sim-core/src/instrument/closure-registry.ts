import type { ClosureSite } from "./expose-closures.ts";

/** Reads the k-th place, or with `~k` writes it. A read throws where the place has no value yet. */
export type Accessor = (key: number, value?: unknown) => unknown;

/** The variables that one function has captured, or all the methods of one class or object literal. */
export class Closure {
  readonly site: ClosureSite;
  readonly access: Accessor;

  constructor(site: ClosureSite, access: Accessor) {
    this.site = site;
    this.access = access;
  }

  get names(): string[] {
    return this.site.variables.map(({ name }) => name);
  }
}

export interface PrivateFields {
  names: readonly string[];
  access(object: object, key: number, value?: unknown): unknown;
}

type Callable = (...args: unknown[]) => unknown;

/** What a function holds: captured variables, or for a bound one its target and arguments. */
type Held = Closure | unknown[];

/** Its constructor gives back the object that it is passed, so a subclass adds its fields to that. */
class Passthrough {
  constructor(object: object) {
    return object;
  }
}

/** A private field is invisible to the game, and costs far less than an entry in a WeakMap. */
class Tag extends Passthrough {
  readonly #held: Held;

  constructor(fn: object, held: Held) {
    super(fn);
    this.#held = held;
  }

  static heldBy(fn: object): Held | undefined {
    return #held in fn ? fn.#held : undefined;
  }
}

export const heldBy = (fn: object): Held | undefined => Tag.heldBy(fn);

function tag(value: unknown, held: Held): void {
  if (typeof value === "function" && !Tag.heldBy(value)) new Tag(value, held);
}

function tagOwnFunctions(owner: object, closure: Closure): void {
  for (const key of Reflect.ownKeys(owner)) {
    const { value, get, set } = Reflect.getOwnPropertyDescriptor(owner, key)!;
    for (const part of [value, get, set]) tag(part, closure);
  }
}

/** What code from `exposeClosures` calls. One serves all the instances of a bundle. */
export class ClosureRegistry {
  /** By the prototype of the class that declares them. */
  readonly privateFields = new WeakMap<object, PrivateFields>();
  /** The variables of the modules that began to load last. */
  latestModules: Closure | undefined;
  readonly sites: readonly ClosureSite[];

  constructor(sites: readonly ClosureSite[]) {
    this.sites = sites;
  }

  modules(site: number, access: Accessor): void {
    this.latestModules = new Closure(this.sites[site], access);
  }

  fn(fn: object, site: number, access: Accessor): object {
    tag(fn, new Closure(this.sites[site], access));
    return fn;
  }

  methods(object: Record<string, unknown>, site: number, access: Accessor): object {
    const closure = new Closure(this.sites[site], access);
    const keys = closure.site.methodKeys;
    if (keys) for (const key of keys) tag(object[key], closure);
    else tagOwnFunctions(object, closure);
    return object;
  }

  cls(
    type: { prototype: object },
    site: number,
    access: Accessor,
    accessFields?: PrivateFields["access"],
  ): void {
    const closure = new Closure(this.sites[site], access);
    tagOwnFunctions(type.prototype, closure);
    tagOwnFunctions(type, closure);
    if (accessFields)
      this.privateFields.set(type.prototype, { names: closure.site.privateFields!, access: accessFields });
  }

  /** Stands for `target` in `target.bind(…)`. */
  binder(target: unknown): unknown {
    if (typeof target !== "function" || target.bind !== Function.prototype.bind) return target;
    return {
      bind(thisValue: unknown, ...args: unknown[]): Callable {
        const bound = (target as Callable).bind(thisValue, ...args);
        tag(bound, [target, thisValue, ...args]);
        return bound;
      },
    };
  }
}
