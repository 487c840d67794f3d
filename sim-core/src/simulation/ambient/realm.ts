import { type AmbientHandler, MATH_FUNCTIONS, type MathFunctions } from "./handler.ts";

/** Shared by every copy of sim-core in one JS realm, since there is only one `Math` to wrap. */
export interface Realm {
  /** Set while simulation code runs. Without it the wrappers pass through. */
  handler: AmbientHandler | undefined;
  /** The wrapper that called the handler last; the frames above it are the call site. */
  caller: object | undefined;
  wrapped: boolean;
  readonly nativeMath: MathFunctions;
  /** Settles when the async captures that were started have ended. */
  asyncTurn: Promise<unknown>;
  /** By simulation: what came with its modules, and its `setup`. */
  readonly attachments: WeakMap<object, unknown>;
  readonly setups: WeakMap<object, unknown>;
}

let known: Realm | undefined;

export function realm(): Realm {
  if (known) return known;
  const key = Symbol.for("retick.realm.1");
  const shared = globalThis as unknown as Record<symbol, Realm | undefined>;
  known = shared[key] ??= {
    handler: undefined,
    caller: undefined,
    wrapped: false,
    nativeMath: Object.fromEntries(MATH_FUNCTIONS.map((name) => [name, Math[name]])) as MathFunctions,
    asyncTurn: Promise.resolve(),
    attachments: new WeakMap(),
    setups: new WeakMap(),
  };
  return known;
}

export function withHandler<Result>(handler: AmbientHandler | undefined, work: () => Result): Result {
  const shared = realm();
  const outer = shared.handler;
  shared.handler = handler;
  try {
    return work();
  } finally {
    shared.handler = outer;
  }
}

/**
 * Keeps a handler in place across awaits. A realm has one handler, so such spans take turns, and other
 * code that runs in the meantime is seen by it too.
 */
export function withHandlerAsync<Result>(
  handler: AmbientHandler | undefined,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  const shared = realm();
  const result = shared.asyncTurn.then(async () => {
    shared.handler = handler;
    try {
      return await work();
    } finally {
      shared.handler = undefined;
    }
  });
  shared.asyncTurn = result.catch(() => undefined);
  return result;
}

/** Inside a handler: the stack of the simulation's call that is being answered. */
export function ambientCallStack(): string {
  const error = new Error();
  const { captureStackTrace } = Error as { captureStackTrace?(target: object, above?: object): void };
  captureStackTrace?.(error, realm().caller);
  return error.stack ?? "";
}
