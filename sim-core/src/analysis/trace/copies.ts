// A copy carries values along without writing them: each of its places keeps the read that copied it, so a trail
// goes through to the write that made the value.
import { ABSENT } from "../../state/index.ts";
import { isObject } from "../../state/kinds.ts";
import { type Fed, fedBy, type Iterations } from "./cursor.ts";
import { type TraceEvent, within } from "./events.ts";
import {
  agree,
  isMap,
  isSet,
  MAX_ELEMENTS,
  type Memory,
  peek,
  peekEntry,
  propertyKey,
  type Shadow,
} from "./memory.ts";

export class Copies {
  readonly iterations: Iterations;
  private readonly memory: Memory;

  constructor(memory: Memory, iterations: Iterations) {
    this.memory = memory;
    this.iterations = iterations;
  }

  /** The shadow of the new object that an event gave. */
  made(event: TraceEvent, original?: unknown): Shadow {
    const shadow = this.memory.shadow(event.value as object);
    shadow.birth = shadow.changed = shadow.reshaped = event;
    if (isObject(original)) shadow.original = this.memory.find(original);
    return shadow;
  }

  /** Gives a place of a new object the value that was read elsewhere. */
  carry(event: TraceEvent, key: unknown, item: Fed): void {
    const { memory } = this;
    const object = event.value as object;
    const value = peekEntry(object, key);
    const [input] = item.inputs;
    // The pair that a cursor made stands for the engine's.
    if (item.inputs.length === 0 && Array.isArray(item.value) && Array.isArray(value) && value !== item.value)
      memory.alias(value, item.value);
    const isSame =
      item.inputs.length === 1 &&
      input.kind === "read" &&
      agree(input.value, value) &&
      !ArrayBuffer.isView(object);
    if (isSame) memory.shadow(object).put(key, input);
    else memory.write(within(event), object, key, value, ABSENT, item.inputs);
  }

  /** The event's value is a list, a Set, or with pairs a Map or an object, made of these items. */
  collect(event: TraceEvent, items: readonly Fed[], original?: unknown): void {
    const { value: made } = event;
    if (!isObject(made)) return;
    const shadow = this.made(event, original);
    const takesPairs = !isSet(made) && !Array.isArray(made) && !ArrayBuffer.isView(made);
    items.forEach((item, index) => {
      if (!takesPairs) return this.carry(event, isSet(made) ? item.value : index, item);
      if (!isObject(item.value)) return;
      const key = peek(item.value, 0);
      const read = this.memory.read(within(event), item.value, 1, peek(item.value, 1));
      this.carry(event, isMap(made) ? key : propertyKey(key), fedBy(read));
    });
    shadow.changed = shadow.reshaped = event;
  }

  /** The event's value has the same shape as `original`, all the way down. */
  deepCopy(event: TraceEvent, original: unknown): void {
    const { memory } = this;
    const pairs = new Map<unknown, unknown>([[event.value, original]]);
    let count = 0;
    for (const [copy, source] of pairs) {
      if (!isObject(copy) || !isObject(source)) continue;
      const shadow = memory.born(copy, event, true);
      shadow.original = memory.find(source);
      if (ArrayBuffer.isView(copy) || count > MAX_ELEMENTS) continue;
      for (const read of memory.readAll(within(event), source)) {
        const value = peekEntry(copy, read.key);
        count++;
        if (isObject(value)) pairs.set(value, read.value);
        else
          shadow.put(
            read.key,
            agree(value, read.value) ? read : memory.log.add("value", event.site, event, value, [read]),
          );
      }
    }
  }
}
