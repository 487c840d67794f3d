import type { Random } from "../../primitives/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { locateUnbundled, type StackFrame } from "../../simulation/stack.ts";
import { RANDOM_PATH } from "../../state/paths/segments.ts";
import { Guard, type SeenWrite } from "./guard.ts";

/** The data of a mark of the kind "write", whose label is the key that was written, or "$random". */
export interface WriteStack {
  stack: StackFrame[];
  /** False where the stack is that of the last read of an object before it changed. */
  isExact: boolean;
  /** The generator's state as the next step got it. */
  random: bigint;
}

/** A development server's plugin sets this, to give a stack of the page in terms of its sources. */
interface Page {
  __retickLocate?(stack: string): StackFrame[] | undefined;
}

/** Between two steps. */
const MAX_STACKS = 32;
/** Reading a stack is slow, and a loop gives the same one for each object. */
const MAX_READ_STACKS = 2000;

const listeners = /* @__PURE__ */ new WeakMap<Random, () => void>();
const wrapped = /* @__PURE__ */ new WeakSet<Random>();
/** Spares a step's own draws the search for a listener. */
let isStepping = false;

/** The game may hold the generator itself, and that may be in the state, so the listener cannot be a field of it. */
function listenToDraws(prototype: Random): void {
  if (wrapped.has(prototype)) return;
  wrapped.add(prototype);
  for (const name of ["advance", "setState"] as const) {
    const native = prototype[name];
    prototype[name] = function (this: Random, state?: bigint) {
      if (!isStepping) listeners.get(this)?.();
      native.call(this, state!);
    };
  }
}

/** Notes the stacks of the draws between two steps, and with a guard also those of the writes to the state. */
export class OutsideWrites {
  readonly guard: Guard | undefined;
  private readonly machine: Machine;
  private readonly draws: SeenWrite[] = [];
  private readonly marked = new Set<unknown>();

  constructor(machine: Machine, guards: boolean | undefined) {
    this.machine = machine;
    this.guard = guards ? new Guard() : undefined;
    listenToDraws(Object.getPrototypeOf(machine.random));
    listeners.set(machine.random, () => {
      if (this.draws.length < MAX_STACKS)
        this.draws.push({ error: new Error(), key: RANDOM_PATH, isExact: true });
    });
  }

  start(isActive: boolean): void {
    isStepping = false;
    if (isActive) this.guard?.start(this.machine.state, this.machine.random);
  }

  /** Gives the writes since `start`. */
  stop(): SeenWrite[] {
    isStepping = true;
    return [...this.draws.splice(0), ...(this.guard?.stop() ?? [])];
  }

  /** Render code may fill a cache outside the hash in each frame, so such a line gets only one mark in a run. */
  mark(writes: SeenWrite[], hasHashChanged: boolean, add: (label: string, data: WriteStack) => void): void {
    const { instance, random } = this.machine;
    const seen = new Set<string>();
    for (const { error, key, isExact } of writes.slice(0, MAX_READ_STACKS)) {
      const text = error.stack ?? "";
      if (seen.has(text) || (!hasHashChanged && key !== RANDOM_PATH && this.marked.has(text))) continue;
      if (seen.add(text).size > MAX_STACKS) return;
      this.marked.add(text);
      // The code between steps is mostly the page's, which a bundle's map does not cover.
      const stack =
        (globalThis as Page).__retickLocate?.(text) ??
        text
          .split("\n")
          .flatMap((line) => (line.includes("retick-bundle-") ? instance.locate : locateUnbundled)(line));
      add(key, { stack, isExact, random: random.getState() });
    }
  }
}
