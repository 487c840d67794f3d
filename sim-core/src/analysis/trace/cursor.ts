import { isObject } from "../../state/kinds.ts";
import { NO_EVENTS, type Position, type TraceEvent, UNSEEN } from "./events.ts";
import { isCells, keysOf, type Memory, ORDER, peekEntry } from "./memory.ts";

/** A value with the events that fed it. */
export interface Fed {
  value: unknown;
  inputs: readonly TraceEvent[];
}

export type IterationMode = "keys" | "values" | "entries";

export const fedBy = (event: TraceEvent): Fed => ({ value: event.value, inputs: [event] });

export const isList = (value: unknown): value is unknown[] => Array.isArray(value) || isCells(value);
export const isCollection = (value: unknown): value is object =>
  isList(value) || value instanceof Map || value instanceof Set;

/** Goes through a container in step with the game's own loop, to tell which place each round reads. */
export class Cursor {
  readonly container: object;
  private readonly memory: Memory;
  private readonly mode: IterationMode;
  private readonly keys: Iterator<unknown>;
  private readonly objectInputs: readonly TraceEvent[];

  constructor(memory: Memory, container: object, mode: IterationMode, objectInputs = NO_EVENTS) {
    this.memory = memory;
    this.container = container;
    this.mode = mode;
    this.keys = keysOf(container);
    this.objectInputs = objectInputs;
  }

  /** The next key and its value. */
  nextEntry(at: Position): [key: Fed, value: Fed] | undefined {
    const { memory, container } = this;
    const { done, value: key } = this.keys.next();
    if (done) return undefined;
    const order = isList(container) ? NO_EVENTS : [memory.read(at, container, ORDER, key)];
    for (const read of order) read.objectInputs = this.objectInputs;
    if (this.mode === "keys")
      return [
        { value: key, inputs: order },
        { value: UNSEEN, inputs: NO_EVENTS },
      ];
    const read = memory.read(at, container, key, peekEntry(container, key));
    read.objectInputs = [...read.objectInputs, ...this.objectInputs, ...order];
    return [{ value: key, inputs: order }, fedBy(read)];
  }

  next(at: Position): Fed | undefined {
    const entry = this.nextEntry(at);
    if (!entry || this.mode !== "entries") return entry?.[this.mode === "keys" ? 0 : 1];
    const pair = entry.map(({ value }) => value);
    this.memory.shadow(pair).elements = entry.map(
      ({ value, inputs }) => inputs.at(0) ?? this.memory.log.add("value", at.site, at.parent, value),
    );
    return { value: pair, inputs: NO_EVENTS };
  }
}

/** Knows the container behind each iterator that the trace has seen made. */
export class Iterations {
  private readonly memory: Memory;
  private readonly cursors = new WeakMap<object, Cursor>();

  constructor(memory: Memory) {
    this.memory = memory;
  }

  note(iterator: object, cursor: Cursor): void {
    this.cursors.set(iterator, cursor);
  }

  cursorOf({ value, inputs }: Fed): Cursor | undefined {
    if (!isCollection(value)) return isObject(value) ? this.cursors.get(value) : undefined;
    return new Cursor(this.memory, value, value instanceof Map ? "entries" : "values", inputs);
  }

  /** What spreading the value gives; undefined where that cannot be known. */
  spread(at: Position, subject: Fed, limit: number): Fed[] | undefined {
    const cursor = this.cursorOf(subject);
    const items: Fed[] = [];
    for (let item; (item = cursor?.next(at));) if (items.push(item) > limit) return undefined;
    return cursor && items;
  }
}
