// What the methods of arrays and typed arrays read and write. When elements move, their events move with them.
import { ABSENT } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import type { Call, Effect } from "./built-ins.ts";
import type { Copies } from "./copies.ts";
import { type Fed, fedBy, isList } from "./cursor.ts";
import { NO_EVENTS, type TraceEvent, UNSEEN, within } from "./events.ts";
import { MAX_ELEMENTS, type Memory, peek } from "./memory.ts";

const MAX_COMPARISONS = 4096;
const BACKWARD = ["findLast", "findLastIndex", "reduceRight"];

/** A position as `slice` and `splice` take it. */
function positionIn(length: number, given: Fed | undefined, otherwise: number): number {
  if (typeof given?.value !== "number") return otherwise;
  const position = Math.trunc(given.value) || 0;
  return position < 0 ? Math.max(0, length + position) : Math.min(position, length);
}

/** Hands out the events of values that have been put in another order. */
function byValue(events: readonly TraceEvent[]): (value: unknown) => TraceEvent | undefined {
  const queues = new Map<unknown, TraceEvent[]>();
  for (const event of events.toReversed())
    if (!queues.get(event.value)?.push(event)) queues.set(event.value, [event]);
  return (value) => queues.get(value)?.pop();
}

export class ArrayMethods {
  private readonly memory: Memory;
  private readonly copies: Copies;

  constructor(memory: Memory, copies: Copies) {
    this.memory = memory;
    this.copies = copies;
  }

  begin(call: Call, list: unknown[]): Effect | undefined {
    const { name, args } = call;
    const { length } = list;
    switch (name) {
      case "push":
        return this.splice(call, list, length, 0, args);
      case "pop":
        return this.splice(call, list, Math.max(0, length - 1), 1, []);
      case "shift":
        return this.splice(call, list, 0, 1, []);
      case "unshift":
        return this.splice(call, list, 0, 0, args);
      case "splice":
        return this.splice(
          call,
          list,
          positionIn(length, args[0], 0),
          args.length > 1 ? Math.max(0, Number(args[1].value) || 0) : args.length * length,
          args.slice(2),
        );
      case "sort":
      case "reverse":
        return this.reorder(call, list);
      case "fill":
        return this.overwrite(
          call,
          list,
          positionIn(length, args[1], 0),
          positionIn(length, args[2], length),
          () => args[0].inputs,
        );
      case "set":
      case "copyWithin":
        return this.copyInto(call, list);
      case "at":
        return this.pick(call, list, () => positionIn(length, args[0], 0));
      case "indexOf":
      case "lastIndexOf":
      case "includes":
        return length <= 64
          ? undefined
          : this.pick(call, list, () => Array.prototype.indexOf.call(list, args[0]?.value), true);
      case "subarray":
        return { end: (result) => void (result.inputs = call.receiver.inputs) };
      case "slice":
      case "concat":
      case "toSorted":
      case "toReversed":
      case "toSpliced":
      case "with":
      case "flat":
        return this.copy(call, list);
      default:
        return typeof args[0]?.value === "function" || args[0]?.value === UNSEEN
          ? this.iterate(call, list)
          : undefined;
    }
  }

  /** `Array.from`, and a typed array's constructor. */
  from(call: Call): Effect | undefined {
    const [subject, mapper] = call.args as (Fed | undefined)[];
    const items = subject && this.copies.iterations.spread(within(call.event), subject, MAX_ELEMENTS);
    if (!mapper) return items && { end: (result) => this.copies.collect(result, items, subject.value) };
    return {
      callback: () => [
        items?.[call.entryCount] ?? { value: UNSEEN, inputs: NO_EVENTS },
        { value: call.entryCount, inputs: NO_EVENTS },
      ],
      end: (result) => this.copies.collect(result, call.returns.map(fedBy)),
    };
  }

  reorder(call: Call, list: unknown[]): Effect {
    const { memory } = this;
    if (list.length > MAX_ELEMENTS) return { end: (result) => memory.overwrite(list, result) };
    const before = Array.isArray(list) ? this.eventsOf(call, list) : memory.readAll(within(call.event), list);
    return {
      end: (result) => {
        result.inputs = call.event.source ? result.inputs : call.receiver.inputs;
        const take = byValue(call.name === "reverse" ? before.toReversed() : before);
        const after = before.map((_, index) => take(peek(list, index)));
        if (after.every((event, index) => event === before[index])) return;
        if (!Array.isArray(list))
          return after.forEach(
            (event, index) =>
              event &&
              memory.write(within(call.event), list, index, event.value, before[index].value, [event]),
          );
        const causes = call.event.source ? [result] : call.returns.slice(0, MAX_COMPARISONS);
        const shadow = memory.shadow(list);
        shadow.elements = after;
        shadow.moved =
          shadow.reshaped =
          shadow.changed =
            memory.log.add("value", result.site, call.event, UNSEEN, causes);
      },
    };
  }

  /** Gives each element an event, so that it can be told after a move where it stood. */
  private eventsOf(call: Call, list: unknown[]): TraceEvent[] {
    const shadow = this.memory.shadow(list);
    const elements = shadow.elements!;
    if (!shadow.moved || elements.length !== list.length) {
      for (let index = 0; index < list.length; index++) {
        const value = peek(list, index);
        if (!elements[index] || !Object.is(elements[index]!.value, value))
          elements[index] = this.memory.read(within(call.event), list, index, value);
      }
      elements.length = list.length;
    }
    return elements as TraceEvent[];
  }

  private splice(
    call: Call,
    list: unknown[],
    start: number,
    wantedCount: number,
    added: readonly Fed[],
  ): Effect {
    const { memory } = this;
    const at = within(call.event);
    const { length } = list;
    const count = Math.min(wantedCount, length - start);
    const moves = start + count < length && count !== added.length;
    if (length > MAX_ELEMENTS && (moves || count > 1))
      return { end: (result) => memory.overwrite(list, result) };
    if (moves) this.eventsOf(call, list);
    const keyInputs =
      call.name === "splice" ? call.args.slice(0, 2).flatMap(({ inputs }) => inputs) : NO_EVENTS;
    const removed = Array.from({ length: count }, (_, index) =>
      memory.read(at, list, start + index, peek(list, start + index)),
    );
    const oldLength = memory.read(at, list, "length", length);
    return {
      end: (result) => {
        const shadow = memory.shadow(list);
        const elements = shadow.elements!;
        const tail = moves ? elements.splice(start + count) : [];
        for (const read of removed) {
          read.keyInputs = keyInputs;
          memory.write(at, list, read.key, ABSENT, read.value, NO_EVENTS).keyInputs = keyInputs;
        }
        added.forEach(({ inputs }, index) =>
          memory.write(at, list, start + index, peek(list, start + index), ABSENT, inputs),
        );
        if (moves) {
          elements.length = start + added.length;
          shadow.elements = elements.concat(tail);
        }
        const newLength = memory.write(at, list, "length", list.length, length, [oldLength]);
        newLength.objectInputs = call.receiver.inputs;
        if (moves) shadow.moved = memory.log.add("value", result.site, call.event, start, keyInputs);
        if (call.name === "splice") this.copies.collect(result, removed.map(fedBy));
        else result.inputs = added.length > 0 ? [newLength] : count > 0 ? removed : [oldLength];
      },
    };
  }

  private overwrite(
    call: Call,
    list: unknown[],
    start: number,
    end: number,
    inputsAt: (index: number) => readonly TraceEvent[],
  ): Effect {
    const { memory } = this;
    if (end - start > MAX_ELEMENTS)
      return {
        end: (result) => (
          (result.inputs = call.args.flatMap(({ inputs }) => inputs)),
          memory.overwrite(list, result)
        ),
      };
    const olds = Array.from({ length: Math.max(0, end - start) }, (_, index) => peek(list, start + index));
    return {
      end: (result) => {
        result.inputs = call.receiver.inputs;
        olds.forEach((old, index) =>
          memory.write(
            within(call.event),
            list,
            start + index,
            peek(list, start + index),
            old,
            inputsAt(index),
          ),
        );
      },
    };
  }

  private copyInto(call: Call, list: unknown[]): Effect | undefined {
    const { args, name } = call;
    const { length } = list;
    const source = name === "set" ? args[0]?.value : list;
    if (!isList(source)) return undefined;
    const start = positionIn(length, args[name === "set" ? 1 : 0], 0);
    const [from, to] =
      name === "set"
        ? [0, source.length]
        : [positionIn(length, args[1], 0), positionIn(length, args[2], length)];
    const count = Math.max(0, Math.min(to - from, length - start));
    const reads = this.readRange(call, source, from, count > MAX_ELEMENTS ? from : from + count);
    return this.overwrite(call, list, start, start + count, (index) => [reads[index]]);
  }

  private readRange(call: Call, list: unknown[], start: number, end: number): TraceEvent[] {
    return Array.from({ length: Math.max(0, end - start) }, (_, index) =>
      this.readAt(call, list, start + index),
    );
  }

  private readAt(call: Call, list: unknown[], index: number): TraceEvent {
    const read = this.memory.read(within(call.event), list, index, peek(list, index));
    if (list === call.receiver.value) read.objectInputs = [...read.objectInputs, ...call.receiver.inputs];
    return read;
  }

  private pick(call: Call, list: unknown[], indexOf: () => number, isSearch = false): Effect {
    const index = indexOf();
    const read =
      index < 0
        ? this.memory.read(within(call.event), list, "length", list.length)
        : this.readAt(call, list, index);
    const given = call.args[0]?.inputs ?? NO_EVENTS;
    if (!isSearch) read.keyInputs = given;
    return { end: (result) => void (result.inputs = isSearch ? [read, ...given] : [read]) };
  }

  private copy(call: Call, list: unknown[]): Effect | undefined {
    const { name, args } = call;
    const [start, end] =
      name === "slice"
        ? [positionIn(list.length, args[0], 0), positionIn(list.length, args[1], list.length)]
        : [0, list.length];
    if (end - start > MAX_ELEMENTS)
      return {
        end: (result) => (
          (result.inputs = call.receiver.inputs),
          void this.memory.born(result.value as object, result)
        ),
      };
    const own = this.readRange(call, list, start, end);
    const opened = (item: Fed): Fed[] =>
      Array.isArray(item.value) && item.value.length <= MAX_ELEMENTS
        ? this.readRange(call, item.value, 0, item.value.length).map(fedBy)
        : [item];
    let items = (name === "toReversed" ? own.toReversed() : own).map(fedBy);
    if (name === "concat") items = [...items, ...args.flatMap(opened)];
    else if (name === "flat") items = items.flatMap(opened);
    else if (name === "with") items[positionIn(list.length, args[0], 0)] = args[1];
    else if (name === "toSpliced")
      items.splice(
        positionIn(list.length, args[0], 0),
        Number(args[1]?.value ?? Infinity) || 0,
        ...args.slice(2),
      );
    return {
      end: (result) => {
        const made = result.value as unknown[];
        const take = name === "toSorted" ? byValue(own) : undefined;
        if (take) items = own.map((_, index) => fedBy(take(peek(made, index)) ?? own[index]));
        result.inputs = [this.memory.read(within(call.event), list, "length", list.length)];
        result.objectInputs = [
          ...call.receiver.inputs,
          ...(name === "slice" ? args.flatMap(({ inputs }) => inputs) : []),
          ...call.returns.slice(0, MAX_COMPARISONS),
        ];
        this.copies.collect(result, items, list);
        if (take) this.memory.shadow(made).moved = result;
      },
    };
  }

  /** A method with a callback for each element. */
  private iterate(call: Call, list: unknown[]): Effect {
    const { name, args, returns } = call;
    const step = BACKWARD.includes(name) ? -1 : 1;
    const reduces = name.startsWith("reduce");
    const visitsHoles = name.startsWith("find");
    const length = this.memory.read(within(call.event), list, "length", list.length);
    length.objectInputs = call.receiver.inputs;
    const reads: TraceEvent[] = [];
    let index = step > 0 ? -1 : list.length;
    const nextRead = (): TraceEvent => {
      do index += step;
      while (!visitsHoles && index >= 0 && index < list.length && !(index in list));
      const read = this.readAt(call, list, index);
      if (name !== "forEach" && !reduces && reads.length < MAX_ELEMENTS) reads.push(read);
      return read;
    };
    const seed = reduces ? (args.at(1) ?? fedBy(nextRead())) : undefined;
    const total = (): Fed => (returns.length > 0 ? fedBy(returns.at(-1)!) : seed!);
    return {
      callback: () => {
        const given = [fedBy(nextRead()), { value: index, inputs: NO_EVENTS }, call.receiver];
        return reduces ? [total(), ...given] : given;
      },
      end: (result) => {
        // A callback that is itself a built-in, such as `Number`, is not seen.
        if (call.entryCount === 0 && list.length > 0 && !reduces) {
          result.inputs = this.readRange(call, list, 0, Math.min(list.length, MAX_COMPARISONS));
          if (name === "map" || name === "filter") this.memory.born(result.value as object, result);
        } else if (reduces) result.inputs = total().inputs;
        else this.endIteration(call, list, result, reads, length);
      },
    };
  }

  private endIteration(
    call: Call,
    list: unknown[],
    result: TraceEvent,
    reads: TraceEvent[],
    length: TraceEvent,
  ): void {
    const { memory, copies } = this;
    const { name, returns } = call;
    const at = within(call.event);
    const made = result.value as object;
    const isFound = Boolean(returns.at(-1)?.value) !== (name === "every") && returns.length > 0;
    const tests = [length, ...returns.slice(0, MAX_COMPARISONS)];
    if (name === "map") {
      result.inputs = [length];
      const shadow = copies.made(result, list);
      reads.forEach(({ key, value }, index) => {
        const event = memory.write(at, made, key, peek(made, key), ABSENT, returns.slice(index, index + 1));
        if (isObject(value)) event.previous = value;
      });
      shadow.changed = shadow.reshaped = result;
    } else if (name === "filter") {
      result.inputs = tests;
      const kept = reads.filter((_, index) => returns[index]?.value);
      copies.collect(result, kept.map(fedBy), list);
      const shadow = memory.shadow(made);
      shadow.moved = kept.length < reads.length ? result : undefined;
      reads.forEach((read, index) => {
        if (returns[index]?.value) return;
        const removal = memory.log.add(
          "write",
          result.site,
          call.event,
          ABSENT,
          returns.slice(index, index + 1),
        );
        removal.previous = read.value;
        shadow.noteMember(removal);
      });
    } else if (name === "flatMap") {
      result.inputs = [length];
      const items = returns.flatMap((event) =>
        Array.isArray(event.value) ? this.readRange(call, event.value, 0, event.value.length) : [event],
      );
      copies.collect(result, items.map(fedBy), list);
    } else if (isFound && (name === "find" || name === "findLast")) {
      result.inputs = reads.slice(-1);
      result.keyInputs = returns.slice(-1);
      result.objectInputs = tests;
    } else {
      result.inputs = isFound ? returns.slice(-1) : tests;
      result.objectInputs = isFound ? tests : NO_EVENTS;
    }
  }
}
