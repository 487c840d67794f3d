import { LiveAmbient, type OutsideWorld } from "../../simulation/ambient/live.ts";
import type { AmbientPhase, AmbientScope } from "../../simulation/ambient/portable.ts";
import { realm, withHandler } from "../../simulation/ambient/realm.ts";
import type { StackFrame } from "../../simulation/index.ts";
import type { Machine } from "../../simulation/machine.ts";
import { ambientStack, currentStack } from "../call-stack.ts";
import type { AmbientCall } from "../explain/guilty-call.ts";
import { formatLine, isLibraryFrame, userFrameOf } from "../source-line.ts";
import type { Patch } from "./patch.ts";

/** A line that calls a function which a simulation should not. */
export interface CallSite {
  name: string;
  /** Of the first call. */
  phase: AmbientPhase;
  stack: StackFrame[];
  /** Whether only libraries make the call, on this line's behalf. */
  isIndirect: boolean;
  calls: AmbientCall[];
  /** Set once other times at a clock read have changed nothing. */
  isHarmless?: boolean;
}

/** A stack costs far more than a step's arithmetic, so after this many a function's calls are sampled. */
const FULLY_TRACED_CALLS = 5000;
const SAMPLE_EVERY = 17;
const MAX_CALLS_KEPT = 20_000;
const TIMERS = [
  "setTimeout",
  "setInterval",
  "setImmediate",
  "queueMicrotask",
  "requestAnimationFrame",
  "requestIdleCallback",
];

/** Every engine gives a whole power exactly, where a float can hold it. */
function isExactPower(name: string, [base, exponent]: number[], result: number): boolean {
  if (name !== "pow" || !Number.isInteger(base) || !Number.isInteger(exponent)) return false;
  return base === 2 || (exponent >= 0 && Number.isSafeInteger(result));
}

/** Notes the ambient calls of a live run, and the async work that it starts. */
export class CallWatch {
  readonly ambientSites = new Map<string, CallSite>();
  machine: Machine | undefined;
  private readonly asyncSites = new Map<string, CallSite>();
  private readonly callCounts = new Map<string, number>();
  private running: { scope: AmbientScope; phase: AmbientPhase } | undefined;

  readonly outside: OutsideWorld = (scope, phase) => {
    // The modules load a second time once their policy is known.
    if (phase === "loading") this.ambientSites.clear();
    this.running = { scope, phase };
    let index = 0;
    return {
      math: (name, args) => {
        const result = realm().nativeMath[name](...args);
        const call = { phase, index: index++, name: `Math.${name}`, args };
        if (!isExactPower(name, args, result)) this.noteAmbient(call, scope);
        return result;
      },
      read: ({ name, deliberate, live }) => {
        const call = { phase, index: index++, name };
        if (!deliberate) this.noteAmbient(call, scope);
        return withHandler(undefined, live);
      },
    };
  };

  /** Work that an async `init` awaits is over before the first step. */
  get asyncWork(): CallSite[] {
    return [...this.asyncSites.values()].filter(({ phase }) => !this.isInAsyncInit(phase));
  }

  isInAsyncInit(phase: AmbientPhase | undefined): boolean {
    return phase === 0 && this.machine?.isInitAsync === true;
  }

  /** A timer that a step starts is not passed on, so that it can neither change the run nor outlive it. */
  patches(): Patch[] {
    const noteAsync = (name: string): boolean => {
      const { running } = this;
      if (!(realm().handler instanceof LiveAmbient) || typeof running?.phase !== "number") return false;
      if (this.isInAsyncInit(running.phase)) return false;
      const call = { phase: running.phase, index: 0, name };
      this.note(this.asyncSites, call, running.scope.locate(currentStack()));
      return true;
    };
    // Only when a plain function has returned is it known whether `init` waits for its timer.
    const holdBack = async (start: () => unknown): Promise<void> => {
      await undefined;
      if (this.isInAsyncInit(this.running?.phase)) start();
    };
    const timers = TIMERS.map((name): Patch => [
      globalThis,
      name,
      (native) =>
        Object.assign(
          (...args: unknown[]) =>
            noteAsync(name) ? (void holdBack(() => native(...args)), 0) : native(...args),
          native,
        ),
    ]);
    const then: Patch[2] = (native) =>
      function (...args) {
        noteAsync("a promise's `then`");
        return native.apply(this, args);
      };
    return [...timers, [Promise.prototype, "then", then]];
  }

  private noteAmbient(call: AmbientCall, { locate }: AmbientScope): void {
    const count = (this.callCounts.get(call.name) ?? 0) + 1;
    this.callCounts.set(call.name, count);
    if (count > FULLY_TRACED_CALLS && count % SAMPLE_EVERY !== 0) return;
    this.note(this.ambientSites, call, locate(ambientStack()));
  }

  private note(sites: Map<string, CallSite>, call: AmbientCall, stack: StackFrame[]): void {
    const frame = userFrameOf(stack);
    // While `setup` waits, the host's own calls come here too.
    if (!frame) return;
    const isIndirect = isLibraryFrame(stack[0]);
    const key = `${call.name} ${formatLine(frame)} ${isIndirect}`;
    const site = sites.get(key) ?? { name: call.name, phase: call.phase, stack, isIndirect, calls: [] };
    if (site.calls.length < MAX_CALLS_KEPT) site.calls.push(call);
    sites.set(key, site);
  }
}
