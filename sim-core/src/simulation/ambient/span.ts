import { logToConsole } from "../../log.ts";
import type { AmbientHandler, AmbientRequest, AmbientValue, MathFunctionName } from "./handler.ts";
import { LiveAmbient } from "./live.ts";
import { type AmbientPhase, describePhase } from "./portable.ts";
import { realm, withHandler } from "./realm.ts";

/*
 * A span is simulation code that awaits: a `setup`, an async `init`, or modules with top-level await. The rest of the program runs
 * meanwhile and calls the same wrappers, so while any span is open, the realm's handler is a router that asks whose
 * each call is. Up to the span's first await that is plain. After it, the answer depends on the host:
 *
 * - Node's async context follows the span through promises and timers, so spans can overlap.
 * - In a realm that runs no game, such as the app's worker or the sandbox, spans take turns and own every call.
 * - In a page, spans take turns too. Code that was loaded from a bundle can be seen in a call's stack. Otherwise
 *   nothing says who calls: a live run then replaces no value, and records all, since its replay needs its own.
 */

interface ContextStorage {
  run<Result>(span: Span, work: () => Result): Result;
  getStore(): Span | undefined;
  disable(): void;
}

interface NodeProcess {
  getBuiltinModule?(name: string): { AsyncLocalStorage: new () => ContextStorage } | undefined;
}

class Router implements AmbientHandler {
  readonly storage: ContextStorage | undefined;
  /** The span that has not reached its first await. */
  starting: Span | undefined;
  /** The open spans that no async context follows, newest first. */
  unfollowed: Span[] = [];
  openCount = 0;

  constructor() {
    // Not an import, which would break a bundle for the browser.
    const hooks = (globalThis as { process?: NodeProcess }).process?.getBuiltinModule?.("async_hooks");
    this.storage = hooks && new hooks.AsyncLocalStorage();
  }

  /** The handler of the span that is known to be calling. */
  callerHandler(): AmbientHandler | undefined {
    return (this.starting ?? this.storage?.getStore() ?? this.unfollowed.find((span) => span.ownsEveryCall))
      ?.handler;
  }

  math(name: MathFunctionName, args: number[]): number {
    return this.handlerFor(`Math.${name}`)?.math(name, args) ?? realm().nativeMath[name](...args);
  }

  read(request: AmbientRequest): AmbientValue {
    const handler = this.handlerFor(request.name);
    return handler ? handler.read(request) : request.live();
  }

  private handlerFor(name: string): AmbientHandler | undefined {
    return this.callerHandler() ?? this.unfollowed.find((span) => span.takesUnknownCall(name))?.handler;
  }
}

const router = (): Router => (realm().router ??= new Router()) as Router;

/** Inside a wrapper: false if the call may be from the program around the simulation. */
export function isSimulationCalling(handler: AmbientHandler): boolean {
  return handler !== realm().router || router().callerHandler() !== undefined;
}

export class Span {
  /** Undefined outside the span, so that a timer which outlives it gets the engine's values. */
  handler: AmbientHandler | undefined;
  /** Whether the simulation's bundle is in the stack of the call being answered, on an engine that shows it. */
  isOnStack: (() => boolean) | undefined;
  ownsEveryCall = false;
  phase: AmbientPhase = "loading";
  private hasWarned = false;

  constructor(isOnStack?: () => boolean) {
    this.isOnStack = isOnStack;
  }

  /** Runs `work`, which sets `handler`, and keeps that for its calls until it has settled. */
  run(phase: AmbientPhase, runsNoGame: boolean, work: () => unknown): Promise<void> {
    const shared = realm();
    const routing = router();
    const { storage } = routing;
    // Module instances whose globals are swapped in and out cannot overlap.
    const takesTurn = !storage || runsNoGame;
    const done = (takesTurn ? shared.asyncTurn : Promise.resolve()).then(async () => {
      this.phase = phase;
      this.hasWarned = false;
      this.ownsEveryCall = runsNoGame;
      this.open(!storage);
      try {
        routing.starting = this;
        const pending = storage ? storage.run(this, work) : work();
        routing.starting = undefined;
        if (pending) await pending;
      } finally {
        routing.starting = undefined;
        this.close();
      }
    });
    if (takesTurn) shared.asyncTurn = done.catch(() => undefined);
    return done;
  }

  open(isUnfollowed: boolean): void {
    const routing = (realm().handler = router());
    routing.openCount++;
    if (isUnfollowed) routing.unfollowed.unshift(this);
  }

  close(): void {
    const routing = router();
    this.handler = undefined;
    routing.unfollowed = routing.unfollowed.filter((span) => span !== this);
    if (--routing.openCount > 0) return;
    if (realm().handler === routing) realm().handler = undefined;
    // Until then, Node 20 runs a hook for every promise of the process.
    routing.storage?.disable();
  }

  /** Whether `handler` is to answer a call that may be other code's. */
  takesUnknownCall(name: string): boolean {
    const { handler, isOnStack } = this;
    const live = handler instanceof LiveAmbient ? handler : undefined;
    if (!handler) return false;
    if (isOnStack) {
      if (live) this.warn(name, "A call counts as the simulation's only if its bundle is in the stack.");
      return isOnStack();
    }
    if (live?.stopReplacing()) {
      this.warn(
        name,
        "All calls get the engine's values and are recorded, so peers and replays may diverge.",
      );
      return true;
    }
    if (handler.hasValueFor?.(name) === false) return false;
    this.warn(name, "All calls get the replay's values.");
    return true;
  }

  private warn(name: string, consequence: string): void {
    if (this.hasWarned) return;
    this.hasWarned = true;
    const text =
      `${name} was called after an await ${describePhase(this.phase)}, where Retick cannot tell the ` +
      `simulation's calls from other code's. ${consequence} Make the simulation's calls before any await in \`init\`, and start ` +
      "the run before the page's own loops.";
    withHandler(undefined, () => logToConsole("warn", text));
  }
}
