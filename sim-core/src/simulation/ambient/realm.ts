import { type AmbientHandler, MATH_FUNCTIONS, type MathFunctions } from "./handler.ts";

/** Shared by every copy of sim-core in one JS realm, since there is only one `Math` to wrap. */
export interface Realm {
  /** Set while simulation code runs. Without it the wrappers pass through. */
  handler: AmbientHandler | undefined;
  /** The wrapper that called the handler last; the frames above it are the call site. */
  caller: object | undefined;
  wrapped: boolean;
  readonly nativeMath: MathFunctions;
  /** Settles when the spans that take turns have all ended. */
  asyncTurn: Promise<unknown>;
  /** The handler while any span is open. */
  router?: AmbientHandler;
  /** By simulation: its module instance, and the last call of its `setup`. */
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

/** Inside a handler: the stack of the simulation's call that is being answered. */
export function ambientCallStack(): string {
  const error = new Error();
  const { captureStackTrace } = Error as { captureStackTrace?(target: object, above?: object): void };
  captureStackTrace?.(error, realm().caller);
  return error.stack ?? "";
}
