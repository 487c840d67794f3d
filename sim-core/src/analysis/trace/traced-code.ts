import { type CodeSource, codeSourceOf } from "../../simulation/code-source.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import type { StackFrame } from "../../simulation/stack.ts";
import { isLibraryFrame } from "../source-line.ts";
import { type Coverage, instrument, PROBES } from "./instrument.ts";
import { Probes } from "./probes.ts";
import type { Activation, CodePosition, Site } from "./site.ts";

const MAX_STACK_DEPTH = 64;

let tracedCount = 0;

/** `f(g())` opens f's activation before g's, though f has not been called yet. */
function isOperandOf({ site: inner }: Activation, { site: outer }: Activation): boolean {
  return (
    inner !== outer && inner.scope === outer.scope && inner.start >= outer.start && inner.end <= outer.end
  );
}

/** A bundle with probes in it. */
export class TracedCode implements CodeSource {
  readonly probes: Probes;
  private readonly original: SimulationBundle;
  private readonly source: CodeSource;
  private readonly globalName = `__retickProbes${++tracedCount}`;
  private readonly userSites = new Map<Site, boolean>();

  constructor(original: SimulationBundle, coverage: Coverage) {
    const { code, sites } = instrument(original.code, coverage);
    this.original = original;
    this.probes = new Probes(sites);
    this.source = codeSourceOf({ ...original, code: `((${PROBES}) => ${code})(${this.globalName})` });
  }

  readonly load: CodeSource["load"] = async (...args) => {
    Reflect.set(globalThis, this.globalName, this.probes);
    try {
      return await this.source.load(...args);
    } finally {
      Reflect.deleteProperty(globalThis, this.globalName);
    }
  };

  readonly locate: CodeSource["locate"] = (stack) => this.source.locate(stack);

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
