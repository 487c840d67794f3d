import type { InitContext } from "retick";

/** The `init` or the step that is running. */
export interface Tick {
  ctx: InitContext;
  /** Tells the developer of something that will not replay. Only the live game has it. */
  warn: ((text: string) => void) | undefined;
}

/** Undefined between ticks, where the patches on shared objects only pass through. */
export let currentTick: Tick | undefined;

export function withTick<Result>(tick: Tick | undefined, work: () => Result): Result {
  const outer = currentTick;
  currentTick = tick;
  try {
    return work();
  } finally {
    currentTick = outer;
  }
}

/** Inside a tick, `read` runs only live, and its result is replayed. */
export function recorded<Value>(reason: string, read: () => Value): Value {
  return currentTick ? currentTick.ctx.ambient(reason, () => withTick(undefined, read)) : read();
}
