import type { TraceEvent } from "./events.ts";

/** The probes after number `after`, up to and including number `upTo`. */
export interface ProbeSpan {
  after: number;
  upTo: number;
}

/** The gap between samples grows with their distance from the span's start, by one in this many. */
const GAP_GROWTH = 128;

/**
 * Finds the call that changed a field where no probe sees the write, as in WebAssembly. Looking at the field costs as
 * much as the state is large, so a pass over the step samples it and narrows the span for the next pass.
 */
export class SampledWatch {
  private readonly span: ProbeSpan;
  private readonly look: () => unknown;
  private probeCount = 0;
  private last: { probe: number; look: unknown };
  private change: (ProbeSpan & { event?: TraceEvent }) | undefined;

  /** `look` may throw while the state is half written. */
  constructor(span: ProbeSpan, look: () => unknown) {
    this.span = span;
    this.look = look;
    this.last = { probe: 0, look: look() };
  }

  finished(event: TraceEvent): void {
    const probe = ++this.probeCount;
    const { after, upTo } = this.span;
    if (probe < after || probe > upTo) return;
    const isDue = probe - this.last.probe >= Math.floor((probe - after) / GAP_GROWTH);
    if (isDue || probe === upTo) this.sample(probe, event);
  }

  /** The span of the last change, and its event if that span is a single probe. */
  lastChange(): (ProbeSpan & { event?: TraceEvent }) | undefined {
    if (this.span.upTo === Infinity && this.last.probe < this.probeCount) this.sample(this.probeCount);
    return this.change;
  }

  private sample(probe: number, event?: TraceEvent): void {
    let look: unknown;
    try {
      look = this.look();
    } catch {
      return;
    }
    const after = this.last.probe;
    if (probe > this.span.after && !Object.is(look, this.last.look)) {
      const isNarrowest = probe === after + 1 || (after === this.span.after && probe === this.span.upTo);
      this.change = { after, upTo: probe, event: isNarrowest ? event : undefined };
    }
    this.last = { probe, look };
  }
}
