import { RetickError } from "../../errors.ts";
import type { Random, Seed } from "../../primitives/index.ts";
import type { AmbientPolicy } from "../definition.ts";
import type { BundleRuntime } from "../runtime.ts";
import { formatFrame, type StackFrame } from "../stack.ts";
import type { AmbientRequest, AmbientValue, MathFunctionName, PortableWorld } from "./handler.ts";
import { ambientCallStack } from "./realm.ts";

/** What a handler needs to know of the code and the run that it serves. */
export interface AmbientScope {
  runtime: BundleRuntime;
  policy: AmbientPolicy;
  locate(stack: string): StackFrame[];
  seed: Seed;
  tickRate: number;
}

/** Loading and `setup` happen once for all runs of a module instance, so no run's seed applies. */
export type AmbientPhase = "loading" | "setup" | number;

export function describePhase(phase: AmbientPhase): string {
  if (typeof phase === "number") return phase === 0 ? "in init" : `at tick ${phase}`;
  return phase === "setup" ? "in setup" : "while the simulation's modules loaded";
}

/** Gives the same answers on every engine. Its stream starts anew each tick, so snapshots need not hold it. */
export class PortableAmbient implements PortableWorld {
  protected readonly scope: AmbientScope;
  protected readonly phase: AmbientPhase;
  private stream: Random | undefined;

  constructor(scope: AmbientScope, phase: AmbientPhase) {
    this.scope = scope;
    this.phase = phase;
  }

  get timeMs(): number {
    return typeof this.phase === "number" ? (this.phase * 1000) / this.scope.tickRate : 0;
  }

  get random(): Random {
    const seed = typeof this.phase === "number" ? this.scope.seed : 0;
    return (this.stream ??= this.scope.runtime.Random.stream(seed, "ambient", this.phase));
  }

  math(name: MathFunctionName, args: number[]): number {
    const portable = this.scope.runtime.portableMath[name];
    return args.length === 1 ? portable(args[0]) : portable(...args);
  }

  read(request: AmbientRequest): AmbientValue {
    return request.portable(this);
  }

  protected forbidden(name: string): RetickError {
    const [site] = this.scope.locate(ambientCallStack());
    return new RetickError(
      "forbidden-ambient",
      `${name} was called ${describePhase(this.phase)}${site ? ` (${formatFrame(site)})` : ""}, which ` +
        '`ambient: "forbid"` does not allow. Use ctx.random, ctx.tick or portableMath, or wrap the call ' +
        "in ctx.ambient(reason, fn).",
      { tick: typeof this.phase === "number" ? this.phase : undefined },
    );
  }
}
