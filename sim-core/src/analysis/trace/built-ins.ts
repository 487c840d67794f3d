// A built-in has no probes, so what it reads and writes is worked out from its name, its arguments and its result.
// Any other function without probes is taken to read its arguments and the fields of those, and to write nothing.
import { TRACER } from "../../instrument/probes/probe-writer.ts";
import { ABSENT } from "../../state/index.ts";
import { isObject, isReference } from "../../state/kinds.ts";
import { ArrayMethods } from "./array-methods.ts";
import { Copies } from "./copies.ts";
import { Cursor, type Fed, fedBy, isCollection, isList, type IterationMode, Iterations } from "./cursor.ts";
import { NO_EVENTS, type TraceEvent, UNSEEN, within } from "./events.ts";
import {
  hasFields,
  isMap,
  isSet,
  MAX_ELEMENTS,
  type Memory,
  ORDER,
  peek,
  peekCoreType,
  peekEntry,
  propertyKey,
  SIZE,
  sizeOf,
  TIME,
} from "./memory.ts";

export interface Call {
  event: TraceEvent;
  receiver: Fed;
  callee: unknown;
  name: string;
  args: Fed[];
  isNew: boolean;
  hasProbes: boolean;
  /** What the functions that it entered returned, in order. */
  returns: TraceEvent[];
  entryCount: number;
  effect?: Effect;
}

export interface Effect {
  /** The arguments of its next callback. */
  callback?(): Fed[] | undefined;
  /** Fills in the event of its result, and records what it wrote. */
  end?(result: TraceEvent): void;
}

const MAX_READ_FIELDS = 64;
/** The function by which a bundle's modules get each part of sim-core. */
const CORE_GETTER = "retickCore";
const ITERATION_MODES: readonly string[] = ["keys", "values", "entries"];

const argumentInputs = ({ args }: Call): TraceEvent[] => args.flatMap(({ inputs }) => inputs);

type Nature = "probed" | "native" | "wasm" | "other";

const natures = /* @__PURE__ */ new WeakMap<object, Nature>();

/** A callee that no probe saw is a private method or `super`, and has probes itself. */
export function natureOf(callee: unknown): Nature {
  if (typeof callee !== "function") return callee === UNSEEN ? "probed" : "other";
  let nature = natures.get(callee);
  if (nature) return nature;
  const text = Function.prototype.toString.call(callee);
  if (text.includes(TRACER)) nature = "probed";
  else if (!text.includes("[native code]")) nature = "other";
  // A function of a WebAssembly instance is named by its number.
  else nature = /^\d+$/.test(String(peek(callee, "name"))) ? "wasm" : "native";
  natures.set(callee, nature);
  return nature;
}

export class BuiltIns {
  readonly iterations: Iterations;
  readonly copies: Copies;
  /** The latest call into WebAssembly, whose writes no probe sees. */
  lastWasmCall: TraceEvent | undefined;
  private readonly memory: Memory;
  private readonly arrays: ArrayMethods;
  /** So that parsing it again counts as a copy. */
  private lastJson: { text: unknown; value: unknown } | undefined;

  constructor(memory: Memory) {
    this.memory = memory;
    this.iterations = new Iterations(memory);
    this.copies = new Copies(memory, this.iterations);
    this.arrays = new ArrayMethods(memory, this.copies);
  }

  /** Called before the built-in runs. */
  begin(call: Call): Effect {
    const { name, receiver } = call;
    const { value: self, inputs } = receiver;
    // Most such calls are of sim-core's mathematics.
    if (
      natureOf(call.callee) === "other" &&
      (!isObject(self) || Reflect.getPrototypeOf(self) === Object.prototype) &&
      name !== "structuredClone"
    )
      return this.unknown(call);
    if (isCollection(self) && ITERATION_MODES.includes(name)) {
      const cursor = new Cursor(this.memory, self, name as IterationMode, inputs);
      return { end: ({ value }) => void (isObject(value) && this.iterations.note(value, cursor)) };
    }
    const effect = isObject(self) ? this.method(call, self) : undefined;
    return effect ?? this.staticFunction(call) ?? this.unknown(call);
  }

  /** The effect of any function that is not known here. */
  private unknown(call: Call): Effect {
    const { callee, receiver, args, event } = call;
    const nature = natureOf(callee);
    const inputs: TraceEvent[] = [];
    const isData =
      receiver.value instanceof Error || !isReference(receiver.value) || isCollection(receiver.value);
    if (isData) this.readArgument(call, receiver, inputs, 2);
    for (const argument of args) this.readArgument(call, argument, inputs, 2);
    if (call.name === "retickPower") event.source = { kind: "power", name: "**" };
    if (nature === "wasm") (this.lastWasmCall = event).source = { kind: "wasm", name: call.name };
    return {
      end: (result) => {
        const { value } = result;
        result.inputs =
          call.returns.length > 0 ? [...inputs, ...call.returns.slice(-MAX_READ_FIELDS)] : inputs;
        if (!hasFields(value) && call.name !== CORE_GETTER) return;
        const makesObjects =
          call.isNew || typeof receiver.value === "string" || receiver.value === JSON || nature === "other";
        // A view of an old buffer has old contents.
        const made = ArrayBuffer.isView(value) ? value.buffer : value;
        const isGiven = (given: Fed | TraceEvent): boolean => given.value === made || given.value === value;
        if (!makesObjects || !isReference(value) || isGiven(receiver)) return;
        const given = args.find(isGiven);
        if (given) result.inputs = [...result.inputs, ...given.inputs];
        else if (!inputs.some(isGiven) && !this.memory.find(value))
          this.memory.born(value, result, !call.isNew);
      },
    };
  }

  private readArgument(call: Call, { value, inputs: own }: Fed, inputs: TraceEvent[], depth: number): void {
    const reads = hasFields(value)
      ? this.memory.readAll(within(call.event), value, MAX_READ_FIELDS)
      : NO_EVENTS;
    if (reads.length === 0) for (const input of own) inputs.push(input);
    for (const read of reads) {
      read.objectInputs = own;
      if (depth > 1 && hasFields(read.value) && !isCollection(value))
        this.readArgument(call, fedBy(read), inputs, depth - 1);
      else inputs.push(read);
    }
  }

  private method(call: Call, self: object): Effect | undefined {
    if (isList(self)) return this.arrays.begin(call, self);
    if (isMap(self) || isSet(self)) return this.collectionMethod(call, self);
    if (peekCoreType(self) === "Random") return this.draw(call, self);
    if (self instanceof RegExp)
      return this.changing(
        call,
        self,
        ["lastIndex"],
        () => peek(self, "lastIndex"),
        self.global || self.sticky,
      );
    if (self instanceof Date)
      return this.changing(call, self, [TIME], () => Date.prototype.getTime.call(self));
    if (self instanceof DataView) return this.dataViewMethod(call, self);
    const cursor = call.name === "next" ? this.iterations.cursorOf(call.receiver) : undefined;
    if (call.name !== "next") return undefined;
    return {
      end: (result) => {
        result.inputs = cursor?.next(within(call.event))?.inputs ?? call.returns;
        if (isObject(result.value)) this.memory.born(result.value, result);
      },
    };
  }

  /** A method whose result depends on these places of its object, and which may change them. */
  private changing(
    call: Call,
    self: object,
    keys: readonly unknown[],
    look: (key: unknown) => unknown,
    isRead = true,
  ): Effect {
    const { memory } = this;
    const at = within(call.event);
    const reads = isRead ? keys.map((key) => memory.read(at, self, key, look(key))) : [];
    for (const read of reads) read.objectInputs = call.receiver.inputs;
    const rest = this.unknown(call);
    return {
      end: (result) => {
        rest.end!(result);
        result.inputs = [...result.inputs, ...reads];
        if (self instanceof RegExp && isObject(result.value)) memory.born(result.value, result, true);
        for (const { key, value } of reads)
          if (!Object.is(look(key), value))
            memory.write(at, self, key, look(key), value, call.event.source ? reads : result.inputs);
      },
    };
  }

  private draw(call: Call, random: object): Effect {
    call.event.source = { kind: "random", name: call.name };
    const list = call.args.at(0)?.value;
    const shuffle = call.name === "shuffle" && isList(list) ? this.arrays.reorder(call, list) : undefined;
    const draw = this.changing(call, random, ["hi", "lo"], (key) => peek(random, key));
    return { end: (result) => (draw.end!(result), shuffle?.end!(result)) };
  }

  private dataViewMethod(call: Call, view: DataView): Effect | undefined {
    const { memory } = this;
    const at = within(call.event);
    const [offset, given] = call.args as (Fed | undefined)[];
    if (call.name.startsWith("set") && given)
      return { end: () => void memory.write(at, view, offset!.value, UNSEEN, ABSENT, given.inputs) };
    if (!call.name.startsWith("get") || !offset) return undefined;
    return {
      end: (result) =>
        void (result.inputs = [this.keyed(call, memory.read(at, view, offset.value, result.value), offset)]),
    };
  }

  private keyed({ receiver }: Call, event: TraceEvent, key: Fed | undefined): TraceEvent {
    event.keyInputs = key?.inputs ?? NO_EVENTS;
    event.objectInputs = receiver.inputs;
    return event;
  }

  private collectionMethod(call: Call, self: Map<unknown, unknown> | Set<unknown>): Effect | undefined {
    const { memory } = this;
    const at = within(call.event);
    const [key, given] = call.args as (Fed | undefined)[];
    const old = peekEntry(self, key?.value);
    const put = (
      entryKey: unknown,
      value: unknown,
      previous: unknown,
      inputs: readonly TraceEvent[],
    ): void => {
      this.keyed(call, memory.write(at, self, entryKey, value, previous, inputs), key);
      const isCounted = self instanceof Map || self instanceof Set;
      if (!isCounted || (previous === ABSENT) === (value === ABSENT) || call.name === "clear") return;
      const size = sizeOf(self);
      const before = size + (value === ABSENT ? 1 : -1);
      memory.write(at, self, SIZE, size, before, [memory.read(at, self, SIZE, before)]);
    };
    switch (call.name) {
      case "get":
      case "has":
        return {
          end: (result) =>
            void (result.inputs = [this.keyed(call, memory.read(at, self, key?.value, old), key)]),
        };
      case "set":
        return { end: () => put(key?.value, given?.value, old, given?.inputs ?? NO_EVENTS) };
      case "add":
        return { end: () => put(key?.value, key?.value, old, key?.inputs ?? NO_EVENTS) };
      case "delete": {
        const read = this.keyed(call, memory.read(at, self, key?.value, old), key);
        return { end: (result) => ((result.inputs = [read]), put(key?.value, ABSENT, old, NO_EVENTS)) };
      }
      case "clear": {
        const entries =
          sizeOf(self) > MAX_ELEMENTS
            ? []
            : self instanceof Map
              ? [...self]
              : [...self].map((each) => [each, each]);
        return {
          end: () => {
            for (const [entryKey, value] of entries) put(entryKey, ABSENT, value, NO_EVENTS);
            memory.write(at, self, SIZE, 0, entries.length, NO_EVENTS);
          },
        };
      }
      case "forEach": {
        const cursor = new Cursor(memory, self, "values", call.receiver.inputs);
        return { callback: () => cursor.nextEntry(at)?.reverse() };
      }
      default:
        return undefined;
    }
  }

  private staticFunction(call: Call): Effect | undefined {
    const { memory, copies } = this;
    const at = within(call.event);
    const { callee, args } = call;
    const [first, second, third] = args as (Fed | undefined)[];
    const subject = first?.value;
    if (callee === JSON.stringify) return this.stringify(call);
    if (callee === JSON.parse && this.lastJson && this.lastJson.text === subject) {
      const original = this.lastJson.value;
      return { end: (result) => copies.deepCopy(result, original) };
    }
    if (callee === Array.from) return this.arrays.from(call);
    if (!first || !isObject(subject)) return undefined;
    if (callee === Reflect.get(globalThis, "structuredClone"))
      return { end: (result) => copies.deepCopy(result, subject) };
    if (callee === Map || callee === Set || callee === Object.fromEntries) {
      const items = this.iterations.spread(at, first, MAX_ELEMENTS);
      return items && { end: (result) => copies.collect(result, items, subject) };
    }
    if (call.isNew && isList(subject) && peek(callee, "BYTES_PER_ELEMENT") !== ABSENT)
      return this.arrays.from(call);
    switch (callee) {
      case Object.assign: {
        const reads = args
          .slice(1)
          .flatMap(({ value }) => (isObject(value) ? memory.readAll(at, value) : []));
        const olds = reads.map(({ key }) => peek(subject, key));
        return {
          end: (result) => {
            result.inputs = first.inputs;
            reads.forEach((read, index) =>
              memory.write(at, subject, read.key, read.value, olds[index], [read]),
            );
          },
        };
      }
      case Object.keys:
      case Object.values:
      case Object.entries: {
        const cursor = new Cursor(
          memory,
          subject,
          (callee as () => void).name as IterationMode,
          first.inputs,
        );
        const iterator = {};
        this.iterations.note(iterator, cursor);
        const items = isCollection(subject)
          ? undefined
          : this.iterations.spread(at, { value: iterator, inputs: NO_EVENTS }, MAX_ELEMENTS);
        const order = memory.read(at, subject, ORDER, items?.length);
        return items && { end: (result) => ((result.inputs = [order]), copies.collect(result, items)) };
      }
      case Object.freeze:
      case Object.seal:
      case Array.isArray:
      case Object.getPrototypeOf:
        return { end: (result) => void (result.inputs = first.inputs) };
      case Object.hasOwn:
      case Reflect.has:
      case Reflect.get: {
        const key = propertyKey(second?.value);
        const read = this.keyed(
          { ...call, receiver: first },
          memory.read(at, subject, key, peek(subject, key)),
          second,
        );
        return { end: (result) => void (result.inputs = call.returns.length > 0 ? call.returns : [read]) };
      }
      case Reflect.set:
      case Reflect.deleteProperty:
      case Reflect.defineProperty:
      case Object.defineProperty: {
        const key = propertyKey(second?.value);
        const old = peek(subject, key);
        const isDefined = callee !== Reflect.set && isObject(third?.value);
        const inputs = isDefined
          ? [memory.read(at, third!.value as object, "value", peek(third!.value, "value"))]
          : (third?.inputs ?? NO_EVENTS);
        return { end: () => void memory.write(at, subject, key, peek(subject, key), old, inputs) };
      }
      default:
        return undefined;
    }
  }

  private stringify(call: Call): Effect {
    const at = within(call.event);
    const { value } = call.args.at(0) ?? {};
    const reads: TraceEvent[] = [];
    const objects = new Set(isObject(value) ? [value] : []);
    for (const object of objects) {
      for (const read of this.memory.readAll(at, object, MAX_ELEMENTS - reads.length)) {
        reads.push(read);
        if (isObject(read.value)) objects.add(read.value);
      }
    }
    return {
      end: (result) => {
        result.inputs = isObject(value)
          ? reads.filter((read) => !isObject(read.value))
          : argumentInputs(call);
        this.lastJson = { text: result.value, value };
      },
    };
  }
}
