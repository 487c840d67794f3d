import { isObject } from "../../state/kinds.ts";
import { contentOf, Copy, type Redo, redoOfProperty, type Substitute } from "./copies.ts";

/** Undefined for a property that has been deleted. */
type Descriptors = Map<string, PropertyDescriptor | undefined>;

/** An object that the whole realm shares, with its properties from before the instance ran. */
interface Shared {
  owner: object;
  original: Map<string, PropertyDescriptor>;
}

/** The properties of one shared object that the instance has added, replaced or deleted. */
class GlobalsCopy extends Copy {
  private readonly shared: Shared;
  private readonly own: Descriptors;
  private readonly ownNow: () => Descriptors;

  constructor(shared: Shared, ownNow: () => Descriptors) {
    const own = ownNow();
    super([...own.values()].flatMap(({ value, get, set } = {}) => [value, get, set]));
    this.shared = shared;
    this.own = own;
    this.ownNow = ownNow;
  }

  override nameAt(index: number): string {
    return [...this.own.keys()][Math.floor(index / 3)];
  }

  isCurrent(): boolean {
    return false;
  }

  restore(substitute: Substitute): boolean {
    const { owner, original } = this.shared;
    for (const name of this.ownNow().keys()) {
      if (this.own.has(name)) continue;
      if (original.has(name)) Reflect.defineProperty(owner, name, original.get(name)!);
      else Reflect.deleteProperty(owner, name);
    }
    return [...this.own].every(([name, descriptor]) =>
      descriptor
        ? Reflect.defineProperty(
            owner,
            name,
            "value" in descriptor ? { ...descriptor, value: substitute(descriptor.value) } : descriptor,
          )
        : Reflect.deleteProperty(owner, name),
    );
  }

  changes(): Redo[] {
    const { owner, original } = this.shared;
    return [...new Set([...this.own.keys(), ...this.ownNow().keys()])].flatMap((name) => {
      const before = (this.own.has(name) ? this.own : original).get(name);
      return redoOfProperty(owner, name, contentOf(before));
    });
  }
}

/**
 * Tells what one module instance has put on `globalThis`, `Math` and the clocks from what belongs to the host. A
 * checkpoint must never write to the host's, so a property counts only if it has changed and the code names it.
 */
export class Globals {
  /** What the instance knows as `globalThis`. */
  readonly object: object;
  private readonly code: string;
  private readonly shared: Shared[];
  private readonly hostObjects = new WeakSet<object>();
  private readonly isNamed = new Map<string, boolean>();

  constructor(code: string, object: object = globalThis) {
    const { performance = {} } = globalThis as { performance?: object };
    this.code = code;
    this.object = object;
    this.shared = [object, (object as typeof globalThis).Math, Date, performance].map((owner) => ({
      owner,
      original: new Map(Object.entries(Object.getOwnPropertyDescriptors(owner))),
    }));
    for (const owner of [globalThis, object, this.shared[1].owner]) this.noteHostObject(owner);
    for (const [name, { value, get }] of Object.entries(Object.getOwnPropertyDescriptors(globalThis))) {
      // Some hosts load a global at its first use, which is not to be caused for nothing.
      this.noteHostObject(get && this.names(name) ? attempt(() => get.call(globalThis)) : value);
    }
  }

  belongsToHost(object: object): boolean {
    return this.hostObjects.has(object);
  }

  /** The names of the variables that the instance has put on `globalThis`. */
  addedNames(): string[] {
    return [...this.ownOf(this.shared[0])].flatMap(([name, descriptor]) =>
      descriptor && "value" in descriptor ? name : [],
    );
  }

  copy(): Copy[] {
    return this.shared.map((shared) => new GlobalsCopy(shared, () => this.ownOf(shared)));
  }

  private ownOf({ owner, original }: Shared): Descriptors {
    const own: Descriptors = new Map();
    for (const name of [...Object.getOwnPropertyNames(owner), ...original.keys()]) {
      if (!this.names(name)) continue;
      const [before, now] = [original.get(name), Reflect.getOwnPropertyDescriptor(owner, name)];
      if (!before || !now || ("value" in before && !Object.is(before.value, now.value))) own.set(name, now);
    }
    return own;
  }

  private names(name: string): boolean {
    if (!this.isNamed.has(name))
      this.isNamed.set(name, !name.startsWith("__retick") && this.code.includes(name));
    return this.isNamed.get(name)!;
  }

  private noteHostObject(value: unknown): void {
    if ((!isObject(value) && typeof value !== "function") || this.hostObjects.has(value as object)) return;
    this.hostObjects.add(value as object);
    this.noteHostObject(Reflect.getPrototypeOf(value as object));
    this.noteHostObject(Reflect.getOwnPropertyDescriptor(value as object, "prototype")?.value);
  }
}

function attempt(read: () => unknown): unknown {
  try {
    return read();
  } catch {
    return undefined;
  }
}
