// An expression may call the game's own getters and methods, and these may write anywhere: to the state, to a
// private field, to a module's variable. They must run on the live objects to give the right answer, so their writes
// are taken back afterwards. journaled-code.ts makes the code report each write before it happens, and the journal
// keeps what is about to be overwritten. The cost follows what was written, not the size of the state.
import { storedKindOf } from "../../state/kinds.ts";

type Undo = () => void;

function undoOfFields(object: object): Undo {
  const fields = Object.getOwnPropertyDescriptors(object) as Record<PropertyKey, PropertyDescriptor>;
  const keys = Reflect.ownKeys(object);
  return () => {
    // The order of keys is hashed, so all that follow a missing one are defined anew.
    const present = Reflect.ownKeys(object);
    const firstMoved = present.findIndex((key, index) => key !== keys[index]);
    if (firstMoved >= 0) for (const key of present.slice(firstMoved)) Reflect.deleteProperty(object, key);
    for (const key of keys) Reflect.defineProperty(object, key, fields[key]);
  };
}

/** Gives what puts an object's own contents back as they are now. */
function undoOf(object: object): Undo {
  switch (storedKindOf(object)) {
    case "array": {
      const array = object as unknown[];
      const elements = Array.prototype.concat.call([], array) as unknown[];
      return () => {
        if (Object.isFrozen(array)) return;
        array.length = 0;
        elements.forEach((element, index) => (array[index] = element));
        array.length = elements.length;
      };
    }
    case "map": {
      const map = object as Map<unknown, unknown>;
      const entries = [...map];
      return () => (map.clear(), entries.forEach(([key, value]) => map.set(key, value)));
    }
    case "set": {
      const set = object as Set<unknown>;
      const items = [...set];
      return () => (set.clear(), items.forEach((item) => set.add(item)));
    }
    case "date": {
      const time = (object as Date).getTime();
      return () => void (object as Date).setTime(time);
    }
    case "binary": {
      if (!ArrayBuffer.isView(object)) return undoOfFields(object);
      const bytes = new Uint8Array(object.buffer, object.byteOffset, object.byteLength);
      const copy = bytes.slice();
      return () => bytes.set(copy);
    }
    default:
      return undoOfFields(object);
  }
}

export class Journal {
  /** Whether an expression is running. Otherwise each report is passed over. */
  isOn = false;
  /** Whether the last expression used a variable outside the state that the game changes. */
  usedOuterVariable = false;
  private readonly undos: Undo[] = [];
  private readonly kept = new Set<unknown>();
  private readonly entered = new Set<number>();

  /** Runs `work`, and then takes back what it wrote. */
  run<Result>(work: () => Result): Result {
    this.isOn = true;
    this.usedOuterVariable = false;
    try {
      return work();
    } finally {
      this.isOn = false;
      this.kept.clear();
      this.entered.clear();
      for (const undo of this.undos.splice(0).reverse()) undo();
    }
  }

  /** Gives back an object that is about to be written to. */
  object(object: unknown): unknown {
    if (!this.isOn || Object(object) !== object || this.kept.has(object)) return object;
    this.kept.add(object);
    this.undos.push(undoOf(object as object));
    return object;
  }

  /** Gives what to call a method such as `push` or `set` on. A weak collection cannot be copied, so it goes by key. */
  receiver(object: unknown): unknown {
    if (!this.isOn || !(object instanceof WeakMap || object instanceof WeakSet)) return this.object(object);
    const weak = object as WeakMap<object, unknown> & WeakSet<object>;
    const keyed =
      (method: "set" | "add" | "delete") =>
      (key: object, value: unknown): unknown => {
        const [had, old] = [weak.has(key), weak.get?.(key)];
        this.undos.push(() => (had ? (weak.set ?? weak.add).call(weak, key, old) : weak.delete(key)));
        return weak[method](key, value);
      };
    return { set: keyed("set"), add: keyed("add"), delete: keyed("delete") };
  }

  /** For a variable, or a private field of `holder`, which only the code around it can reach. */
  slot(
    holder: unknown,
    read: (holder: unknown) => unknown,
    write: (holder: unknown, value: unknown) => void,
  ): unknown {
    if (!this.isOn) return holder;
    const value = read(holder);
    this.undos.push(() => Object.is(read(holder), value) || write(holder, value));
    return holder;
  }

  /** The function that starts at this offset has been called, so its variables are the expression's own. */
  enters(closureStart: number): void {
    this.entered.add(closureStart);
  }

  /** A function uses changing variables of the functions at these offsets; -1 stands for a module's. */
  uses(...closureStarts: number[]): void {
    this.usedOuterVariable ||= closureStarts.some((start) => !this.entered.has(start));
  }

  /** Gives its second argument, so that a report can go before an expression. */
  after(_report: unknown, value: unknown): unknown {
    return value;
  }
}

/** Expressions run one at a time, so all journaled code shares this one. */
export const journal = /* @__PURE__ */ new Journal();
