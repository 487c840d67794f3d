import { ambientCallStack } from "../simulation/ambient/realm.ts";

/** Enough to reach the user's line from deep inside a library. V8's default is 10. */
const FRAME_COUNT = 48;

function withLongStacks(capture: () => string): string {
  const engine = Error as { stackTraceLimit?: number };
  const limit = engine.stackTraceLimit;
  if (limit === undefined) return capture();
  engine.stackTraceLimit = FRAME_COUNT;
  const stack = capture();
  engine.stackTraceLimit = limit;
  return stack;
}

export const currentStack = (): string => withLongStacks(() => new Error().stack ?? "");

/** Inside an ambient handler: the stack of the call that is being answered. */
export const ambientStack = (): string => withLongStacks(ambientCallStack);
