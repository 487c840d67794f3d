import { type RewrittenCode, rewrittenCode } from "../../instrument/rewritten-code.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import type { StackFrame } from "../../simulation/stack.ts";
import { isLibraryFrame } from "../source-line.ts";
import { type Coverage, instrument, PROBES } from "./instrument.ts";
import { Probes } from "./probes.ts";
import type { Activation, CodePosition, Site } from "./site.ts";

const MAX_STACK_DEPTH = 64;

/** `f(g())` opens f's activation before g's, though f has not been called yet. */
function isOperandOf({ site: inner }: Activation, { site: outer }: Activation): boolean {
  return (
    inner !== outer && inner.scope === outer.scope && inner.start >= outer.start && inner.end <= outer.end
  );
}

/** A bundle with probes in it. */
export class TracedCode implements RewrittenCode {
  readonly bundle: SimulationBundle;
  readonly rewriting: RewrittenCode["rewriting"];
  readonly probes: Probes;
  readonly load: CodeSource["load"];
  readonly locate: CodeSource["locate"];
  private readonly original: SimulationBundle;
  private readonly userSites = new Map<Site, boolean>();

  constructor(original: SimulationBundle, coverage: Coverage) {
    const { insertions, sites } = instrument(original.code, coverage);
    this.original = original;
    this.probes = new Probes(sites);
    ({
      bundle: this.bundle,
      rewriting: this.rewriting,
      load: this.load,
      locate: this.locate,
    } = rewrittenCode(original, insertions, {
      [PROBES]: this.probes,
    }));
  }

  /** Innermost first. */
  stackOf(place: CodePosition): StackFrame[] {
    const frameOf = ({ site }: Activation, offset = site.offset): StackFrame | undefined =>
      this.frameAt(offset, site.scope.name);
    const frames = [frameOf(place.activation, place.offset)];
    for (
      let inner = place.activation;
      inner.parent && frames.length < MAX_STACK_DEPTH;
      inner = inner.parent
    ) {
      if (!isOperandOf(inner, inner.parent)) frames.push(frameOf(inner.parent));
    }
    return frames.filter((frame) => frame !== undefined);
  }

  isInUserCode(site: Site): boolean {
    if (!this.userSites.has(site)) {
      const frame = this.frameAt(site.offset);
      this.userSites.set(site, frame !== undefined && !isLibraryFrame(frame));
    }
    return this.userSites.get(site)!;
  }

  /** Undefined for sim-core's own code and the bundler's. */
  frameAt(offset: number, functionName?: string): StackFrame | undefined {
    return frameAtOffset(this.original, offset, functionName);
  }
}

const kept = /* @__PURE__ */ new WeakMap<SimulationBundle, Partial<Record<Coverage, TracedCode>>>();

export function tracedCodeOf(bundle: SimulationBundle, coverage: Coverage): TracedCode {
  const variants = kept.get(bundle) ?? {};
  kept.set(bundle, variants);
  return (variants[coverage] ??= new TracedCode(bundle, coverage));
}
