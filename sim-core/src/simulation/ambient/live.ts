import { correctionBetween, fileCorrections, hashArguments } from "./corrections.ts";
import {
  type AmbientHandler,
  type AmbientRead,
  type AmbientRequest,
  type AmbientValue,
  correctedName,
  type Correction,
  type MathFunctionName,
  RECORD_FALLBACK,
  type TickAmbient,
} from "./handler.ts";
import { type AmbientPhase, type AmbientScope, PortableAmbient } from "./portable.ts";
import { realm, withHandler } from "./realm.ts";

interface MathLog {
  argumentHashes: number[];
  byCall: Map<number, Correction> | undefined;
}

/** Supplies values in place of the engine. A fork uses it to get the values that its parent recorded. */
export type OutsideWorld = (scope: AmbientScope, phase: AmbientPhase) => AmbientHandler;

/** Applies the policy to one tick of a live run, and records the values that its replay needs. */
export class LiveAmbient extends PortableAmbient {
  private policy = this.scope.policy;
  private mathLogs: Map<MathFunctionName, MathLog> | undefined;
  private readonly reads: AmbientRead[] = [];
  /** What a portable `setup` or loading has read, which a replay needs only after a fallback. */
  private portableReads: AmbientRead[] | undefined;
  private readonly outside: AmbientHandler | undefined;

  constructor(scope: AmbientScope, phase: AmbientPhase, outside?: OutsideWorld) {
    super(scope, phase);
    this.outside = outside?.(scope, phase);
    if (this.policy !== "portable" || typeof phase === "number") return;
    this.portableReads = [];
    const no = (): number => 0;
    // A fork follows its parent's fallback.
    if (this.outside?.read({ name: RECORD_FALLBACK, deliberate: true, live: no, portable: no }))
      this.fallBackToRecord();
  }

  /** For calls that may be other code's. Gives false for a fork, whose values are not the engine's. */
  stopReplacing(): boolean {
    if (!this.outside) this.fallBackToRecord();
    return !this.outside;
  }

  /** A page cannot refuse the calls after an await of `setup`, so no host does, and a game starts on all or none. */
  stopForbidding(): void {
    if (this.policy === "forbid") this.policy = "record";
  }

  override math(name: MathFunctionName, args: number[]): number {
    if (this.policy === "forbid") throw this.forbidden(`Math.${name}`);
    const portable = super.math(name, args);
    let actual = portable;
    if (this.policy === "record")
      actual = this.outside ? this.outside.math(name, args) : realm().nativeMath[name](...args);
    else if (!this.portableReads) return portable;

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
      if (this.policy === "portable") return this.readPortably(request);
    }
    const value = this.outside ? this.outside.read(request) : withHandler(undefined, request.live);
    this.reads.push({ name: request.name, key: request.key, value });
    return value;
  }

  recorded(): TickAmbient | undefined {
    const mathLogs = this.policy === "portable" ? undefined : this.mathLogs;
    if (!mathLogs && this.reads.length === 0) return undefined;
    const math = [...(mathLogs ?? [])].map(([name, log]) =>
      fileCorrections(name, log.argumentHashes, log.byCall),
    );
    return { math, reads: this.reads };
  }

  private readPortably(request: AmbientRequest): AmbientValue {
    const { name, key, formerPortable } = request;
    const value = super.read(request);
    this.portableReads?.push({ name, key, value });
    if (formerPortable && !Object.is(value, formerPortable()))
      this.reads.push({ name: correctedName(name), key, value });
    return value;
  }

  private fallBackToRecord(): void {
    if (this.policy === "portable") {
      this.reads.push({ name: RECORD_FALLBACK, key: undefined, value: 1 });
      for (const read of this.portableReads ?? []) this.reads.push(read);
    }
    this.policy = "record";
  }
}
