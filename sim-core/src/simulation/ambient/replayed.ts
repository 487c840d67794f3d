import { applyCorrection, correctionKey, hashArguments } from "./corrections.ts";
import { correctedName, RECORD_FALLBACK } from "./handler.ts";
import type { AmbientRequest, AmbientValue, MathFunctionName, TickAmbient } from "./handler.ts";
import { ImpliedOrder } from "./implied-order.ts";
import { type AmbientPhase, type AmbientScope, PortableAmbient } from "./portable.ts";

interface ReadQueue {
  values: AmbientValue[];
  servedCount: number;
}

const queueName = (name: string, key: string | undefined): string =>
  key === undefined ? name : `${name}\0${key}`;

/** Serves one tick's recorded values. Each function has its own queue, so a missing call shifts no other. */
export class ReplayedAmbient extends PortableAmbient {
  private readonly recorded: TickAmbient | undefined;
  private readonly isPortable: boolean;
  private readonly onMissing: (name: string) => void;
  private queues: Map<string, ReadQueue> | undefined;
  /** A separate handler, so that calls made inside a `ctx.ambient` use up no recorded value. */
  private fallback: PortableAmbient | undefined;
  private order: ImpliedOrder | undefined;
  private callCounts: number[] | undefined;

  constructor(
    scope: AmbientScope,
    phase: AmbientPhase,
    recorded: TickAmbient | undefined,
    onMissing: (name: string) => void,
  ) {
    super(scope, phase);
    this.recorded = recorded;
    this.onMissing = onMissing;
    this.isPortable =
      scope.policy === "portable" && (typeof phase === "number" || !this.holds(RECORD_FALLBACK));
  }

  hasValueFor(name: string): boolean {
    return this.isPortable || this.holds(name);
  }

  override math(name: MathFunctionName, args: number[]): number {
    const portable = super.math(name, args);
    if (this.isPortable) return portable;
    const all = this.recorded?.math ?? [];
    const position = all.findIndex((calls) => calls.name === name);
    if (position < 0) {
      this.reportMissing(`Math.${name}`, false);
      return portable;
    }
    const { callCount, keyBits, corrections } = all[position];
    const callIndex = (this.callCounts ??= all.map(() => 0))[position]++;
    if (callIndex === callCount) this.onMissing(`Math.${name}`);
    if (corrections.size === 0) return portable;
    const correction = corrections.get(correctionKey(keyBits, hashArguments(args), callIndex));
    return correction ? applyCorrection(portable, correction) : portable;
  }

  override read(request: AmbientRequest): AmbientValue {
    if (this.isPortable && !request.deliberate) {
      if (!request.formerPortable) return super.read(request);
      return this.queueOf(correctedName(request.name), request.key)?.values[0] ?? request.formerPortable();
    }
    const queue = this.queueOf(request.name, request.key);
    if (queue && queue.servedCount < queue.values.length) return queue.values[queue.servedCount++];
    // Another engine's sort may compare the same pair once more.
    const last = queue?.values.at(-1);
    if (request.key !== undefined && last !== undefined && typeof last !== "object") return last;
    const implied = (this.order ??= new ImpliedOrder(this.recorded?.reads ?? [])).answer(request);
    if (implied !== undefined) return implied;
    this.reportMissing(request.name, request.deliberate);
    return (this.fallback ??= new PortableAmbient(this.scope, this.phase)).read(request);
  }

  private holds(name: string): boolean {
    const { math = [], reads = [] } = this.recorded ?? {};
    return reads.some((read) => read.name === name) || math.some((calls) => `Math.${calls.name}` === name);
  }

  private queueOf(name: string, key: string | undefined): ReadQueue | undefined {
    return (this.queues ??= this.sortIntoQueues()).get(queueName(name, key));
  }

  private reportMissing(name: string, deliberate: boolean): void {
    if (this.scope.policy === "forbid" && !deliberate) throw this.forbidden(name);
    this.onMissing(name);
  }

  private sortIntoQueues(): Map<string, ReadQueue> {
    const queues = new Map<string, ReadQueue>();
    for (const { name, key, value } of this.recorded?.reads ?? []) {
      const queue = queues.get(queueName(name, key));
      if (queue) queue.values.push(value);
      else queues.set(queueName(name, key), { values: [value], servedCount: 0 });
    }
    return queues;
  }
}
