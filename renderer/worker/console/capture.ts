// Turns what a re-simulation prints into messages. Inside a step it only copies the arguments; the rest waits for
// the step's end, where no ambient value can be used up and the tick is known.

import { Codec } from "retick";
import type { ConsoleMessage } from "../../protocol/logs.ts";
import { copyPrinted, type PrintedCopy } from "./printed-copy.ts";

export const CONSOLE_LIMITS = {
  messages: 100_000,
  valuesPerMessage: 20_000,
  /** Once a run has printed this many values, each further message keeps only `valuesAfterwards`. */
  valuesPerRun: 4_000_000,
  valuesAfterwards: 50,
};

interface Printed extends PrintedCopy {
  method: string;
}

function argumentsToKeep(method: string, values: unknown[]): unknown[] {
  if (method === "assert") {
    const [first, ...rest] = values.slice(1);
    if (typeof first === "string") return [`Assertion failed: ${first}`, ...rest];
    return values.length > 1 ? ["Assertion failed:", first, ...rest] : ["Assertion failed"];
  }
  if (method === "count" || method === "countReset") {
    const [label = "default"] = values;
    return [Object(label) === label ? "(an object)" : String(label)];
  }
  // Their second argument holds options.
  return method === "dir" || method === "table" ? values.slice(0, 1) : values;
}

export class ConsoleCapture {
  readonly #send: (message: ConsoleMessage) => void;
  readonly #limits: typeof CONSOLE_LIMITS;
  readonly #codec = new Codec({ allowsGaps: true });
  readonly #counts = new Map<unknown, number>();
  #pending: Printed[] = [];
  #depth = 0;
  #messageCount = 0;
  #valueCount = 0;
  #isFull = false;
  #latestTick: number | undefined;
  /** The calls made up to the first tick's state, which every pass over the run repeats. */
  #startCallCount = 0;
  #isRepeating = false;

  constructor(send: (message: ConsoleMessage) => void, limits = CONSOLE_LIMITS) {
    this.#send = send;
    this.#limits = limits;
  }

  readonly print = (method: string, values: unknown[]): void => {
    const limits = this.#limits;
    if (this.#isFull || (method === "assert" && values[0])) return;
    // One more than the limit, which tells that it was passed.
    if (this.#messageCount + this.#pending.length > limits.messages) return;
    const budget = this.#valueCount < limits.valuesPerRun ? limits.valuesPerMessage : limits.valuesAfterwards;
    const copy = copyPrinted(argumentsToKeep(method, values), budget);
    this.#valueCount += copy.cost;
    this.#pending.push({ ...copy, method });
  };

  /** Sends what was printed on the way to this tick, unless an earlier pass over the run has sent it. */
  reachTick(tick: number): void {
    const latestTick = this.#latestTick;
    const isRepeat = latestTick !== undefined && tick <= latestTick;
    if (latestTick === undefined) this.#startCallCount = this.#pending.length;
    if (!isRepeat) this.#commit((this.#latestTick = tick), this.#pending.length);
    // A second pass has begun. What came before its start is from the step that ended the first.
    else if (!this.#isRepeating) this.#commit(latestTick + 1, this.#pending.length - this.#startCallCount);
    else this.#commit(tick, 0);
    this.#isRepeating = isRepeat;
  }

  /** Sends what a step printed before it threw. */
  finish(firstTick: number): void {
    const tick = this.#latestTick === undefined ? firstTick : this.#latestTick + 1;
    this.#commit(tick, this.#isRepeating ? 0 : this.#pending.length);
  }

  /** Sends the first `count` pending calls and drops the others. */
  #commit(tick: number, count: number): void {
    if (this.#pending.length === 0) return;
    for (const [index, printed] of this.#pending.entries()) {
      if (index < count) this.#apply(tick, printed);
      else this.#valueCount -= printed.cost;
    }
    this.#pending = [];
  }

  #apply(tick: number, { method, values, isCut }: Printed): void {
    if (++this.#messageCount > this.#limits.messages) {
      this.#isFull = true;
      const notice = `The log ends here, at its limit of ${this.#limits.messages} console calls.`;
      return this.#send({ tick, method: "warn", depth: 0, values: this.#encode([notice]), isCut: false });
    }
    const add = (shown: unknown[]): void =>
      this.#send({ tick, method, depth: this.#depth, values: this.#encode(shown), isCut });
    const [label] = values;
    switch (method) {
      case "count":
        this.#counts.set(label, (this.#counts.get(label) ?? 0) + 1);
        return add([`${label}: ${this.#counts.get(label)}`]);
      case "countReset":
        return void this.#counts.delete(label);
      case "group":
      case "groupCollapsed":
        add(values.length > 0 ? values : ["console.group"]);
        return void this.#depth++;
      case "groupEnd":
        return void (this.#depth = Math.max(0, this.#depth - 1));
      default:
        return add(values);
    }
  }

  #encode(values: unknown[]): Uint8Array {
    try {
      return this.#codec.encode(values);
    } catch {
      // A value past the codec's limits must not end the verification.
      return this.#codec.encode(["(a value that cannot be shown)"]);
    }
  }
}
