import { correctionBetween, fileCorrections, hashArguments } from "./corrections.ts";
import type {
  AmbientHandler,
  AmbientRead,
  AmbientRequest,
  AmbientValue,
  Correction,
  MathFunctionName,
  TickAmbient,
} from "./handler.ts";
import { type AmbientPhase, type AmbientScope, PortableAmbient } from "./portable.ts";
import { realm, withHandler } from "./realm.ts";

interface MathLog {
  argumentHashes: number[];
  byCall: Map<number, Correction> | undefined;
}

/** Stands in for the engine, as when a fork records again the values that its parent was given. */
export type OutsideWorld = (scope: AmbientScope, phase: AmbientPhase) => AmbientHandler;

/** Applies the policy to one tick of a live run, and notes what a replay will have to be told. */
export class LiveAmbient extends PortableAmbient {
  private policy = this.scope.policy;
  private mathLogs: Map<MathFunctionName, MathLog> | undefined;
  private readonly reads: AmbientRead[] = [];
  private readonly outside: AmbientHandler | undefined;

  constructor(scope: AmbientScope, phase: AmbientPhase, outside?: OutsideWorld) {
    super(scope, phase);
    this.outside = outside?.(scope, phase);
  }

  /** After an await, a call may come from any code in the page, which must not be made to throw. */
  stopForbidding(): void {
    if (this.policy === "forbid") this.policy = "record";
  }

  override math(name: MathFunctionName, args: number[]): number {
    if (this.policy === "forbid") throw this.forbidden(`Math.${name}`);
    const portable = super.math(name, args);
    if (this.policy === "portable") return portable;

    const actual = this.outside ? this.outside.math(name, args) : realm().nativeMath[name](...args);
    let log = (this.mathLogs ??= new Map()).get(name);
    if (!log) this.mathLogs.set(name, (log = { argumentHashes: [], byCall: undefined }));
    const correction = correctionBetween(portable, actual);
    if (correction) (log.byCall ??= new Map()).set(log.argumentHashes.length, correction);
    log.argumentHashes.push(hashArguments(args));
    return actual;
  }

  override read(request: AmbientRequest): AmbientValue {
    if (!request.deliberate) {
      if (this.policy === "forbid") throw this.forbidden(request.name);
      if (this.policy === "portable") return super.read(request);
    }
    const value = this.outside ? this.outside.read(request) : withHandler(undefined, request.live);
    this.reads.push({ name: request.name, key: request.key, value });
    return value;
  }

  recorded(): TickAmbient | undefined {
    if (!this.mathLogs && this.reads.length === 0) return undefined;
    const math = [...(this.mathLogs ?? [])].map(([name, log]) =>
      fileCorrections(name, log.argumentHashes, log.byCall),
    );
    return { math, reads: this.reads };
  }
}
