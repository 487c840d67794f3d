import type { Activation, Site, TraceObserver } from "./site.ts";

/** The probes after number `after`, up to and including number `upTo`. */
export interface ProbeSpan {
  after: number;
  upTo: number;
}

/** The gap between samples grows with their distance from the span's start, by one in this many. */
const GAP_GROWTH = 128;

/**
 * Finds a write where a field exists only in what `inspect` or `save` returns. Those cost as much as the
 * state is large, so a pass over the step samples the field and narrows the span for the next pass.
 */
export class SampledWatch implements TraceObserver {
  private readonly span: ProbeSpan;
  private readonly look: () => unknown;
  private readonly counts: (site: Site) => boolean;
  private probeCount = 0;
  private last: { probe: number; look: unknown };
  private change: (ProbeSpan & { activation?: Activation }) | undefined;

  /** `look` may throw while the state is half written. Only the sites that `counts` accepts are probes. */
  constructor(span: ProbeSpan, look: () => unknown, counts: (site: Site) => boolean) {
    this.span = span;
    this.look = look;
    this.counts = counts;
    this.last = { probe: 0, look: look() };
  }

  finished(activation: Activation): void {
    if (activation.site.kind === "literal" || !this.counts(activation.site)) return;
    const probe = ++this.probeCount;
    const { after, upTo } = this.span;
    if (probe < after || probe > upTo) return;
    const isDue = probe - this.last.probe >= Math.floor((probe - after) / GAP_GROWTH);
    if (isDue || probe === upTo) this.sample(probe, activation);
  }

  /** The span of the last change, and its activation if that span is a single probe. */
  lastChange(): (ProbeSpan & { activation?: Activation }) | undefined {
    if (this.span.upTo === Infinity && this.last.probe < this.probeCount) this.sample(this.probeCount);
    return this.change;
  }

  private sample(probe: number, activation?: Activation): void {
    let look: unknown;
    try {
      look = this.look();
    } catch {
      return;
    }
    const after = this.last.probe;
    if (probe > this.span.after && !Object.is(look, this.last.look)) {
      const isNarrowest = probe === after + 1 || (after === this.span.after && probe === this.span.upTo);
      this.change = { after, upTo: probe, activation: isNarrowest ? activation : undefined };
    }
    this.last = { probe, look };
  }
}
