// An expression may call the game's own getters and methods, and these may write anywhere: to the state, to a
// private field, to a module's variable. They must run on the live objects to give the right answer, so their writes
// are taken back afterwards.
//
// A checkpoint could do that, but taking one walks the whole heap, which costs as much as fifty steps of a physics
// library, and a plot evaluates at every tick. So journaled-code.ts makes the code report each object before it
// writes to it, and the journal takes the heap's copies of just those. Its cost follows what was written.
import { bufferOf, type ByteStore, type Copy } from "../../instrument/heap/copies.ts";
import type { Heap } from "../../instrument/heap/heap.ts";
import { copiesOf, isByteStore } from "../../instrument/heap/parts.ts";
import { withoutProxies } from "../../instrument/heap/places.ts";
import { type Binary, bytesOf } from "../../state/binary.ts";
import { isReference } from "../../state/kinds.ts";
import { standInsFor } from "./built-in-writers.ts";

type Undo = () => void;

const unchanged = (value: unknown): unknown => value;

export class Journal {
  /** Whether an expression is running. Otherwise each report is passed over. */
  isOn = false;
  /** False where the last expression did something that cannot be taken back in place, such as growing a memory. */
  isUndone = true;
  private heap: Heap | undefined;
  private standIns: Map<unknown, unknown> | undefined;
  private readonly undos: Undo[] = [];
  private readonly kept = new Set<unknown>();
  /** Kept from one evaluation to the next, since a memory has megabytes. */
  private readonly spareBytes = new WeakMap<object, Uint8Array>();

  /** Runs `work`, and then takes back what it wrote. */
  run<Result>(heap: Heap, work: () => Result): Result {
    this.heap = heap;
    this.isOn = this.isUndone = true;
    try {
      // WebAssembly code reports nothing, and even a getter of its writes to its stack.
      for (const part of heap.wasmState) {
        if (isByteStore(part)) this.keepMemory(part);
        else this.object(part);
      }
      return work();
    } finally {
      this.isOn = false;
      this.heap = undefined;
      this.kept.clear();
      for (const undo of this.undos.splice(0).reverse()) undo();
    }
  }

  /** Gives back an object that is about to be written to. */
  object(value: unknown): unknown {
    if (!this.isOn || !isReference(value) || this.kept.has(value)) return value;
    this.kept.add(value);
    const object = withoutProxies(value);
    if (ArrayBuffer.isView(object)) this.keepBytes(object);
    else if (object === globalThis) this.keepCopies(this.heap!.globals.copy());
    else this.keepCopies(copiesOf(object, this.heap!.registry));
    return value;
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

  /** Gives what to bind in place of a function, so that a built-in writer reports when it is called later. */
  standIn(callee: unknown): unknown {
    return (this.standIns ??= standInsFor((object) => this.object(object))).get(callee) ?? callee;
  }

  /** The same for a function that is called, or handed on, at once. */
  callee(callee: unknown): unknown {
    return this.isOn ? this.standIn(callee) : callee;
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

  /** Gives its second argument, so that a report can go before an expression. */
  after(_report: unknown, value: unknown): unknown {
    return value;
  }

  private keepCopies(copies: readonly Copy[]): void {
    this.undos.push(() => {
      for (const copy of copies) if (!copy.restore(unchanged)) this.isUndone = false;
    });
  }

  private keepBytes(view: Binary & ArrayBufferView): void {
    if (this.kept.has(view.buffer)) return;
    const bytes = bytesOf(view);
    const copy = bytes.slice();
    this.undos.push(() => bytes.length === copy.length && bytes.set(copy));
  }

  private keepMemory(memory: ByteStore): void {
    const buffer = bufferOf(memory);
    const bytes = new Uint8Array(buffer);
    if (this.spareBytes.get(memory)?.length !== bytes.length)
      this.spareBytes.set(memory, new Uint8Array(bytes.length));
    const copy = this.spareBytes.get(memory)!;
    copy.set(bytes);
    this.kept.add(buffer);
    this.undos.push(() => (bufferOf(memory) === buffer ? bytes.set(copy) : (this.isUndone = false)));
  }
}

/** Expressions run one at a time, so all journaled code shares this one. */
export const journal = /* @__PURE__ */ new Journal();
