import { addProbes } from "../../instrument/probes/add-probes.ts";
import { TRACER } from "../../instrument/probes/probe-writer.ts";
import type { Site } from "../../instrument/probes/sites.ts";
import { type RewrittenCode, rewrittenCode } from "../../instrument/rewritten-code.ts";
import type { SimulationBundle } from "../../simulation/instance.ts";
import { frameAtOffset } from "../../simulation/source-map.ts";
import type { StackFrame } from "../../simulation/stack.ts";
import { isLibraryFrame } from "../source-line.ts";
import type { TraceEvent } from "./events.ts";
import { type Recording, type RecordingOptions, Tracer } from "./recording.ts";

const MAX_STACK_DEPTH = 64;
const MAX_CODE_LENGTH = 100;

/** The site from which a function was entered, and the event that this ran under. */
function callerOf(event: TraceEvent): { site: Site; parent: TraceEvent } | undefined {
  let entry: TraceEvent | undefined = event;
  while (entry && entry.kind !== "enter") entry = entry.parent;
  const parent = entry?.parent;
  return (
    parent && { site: typeof entry!.previous === "object" ? (entry!.previous as Site) : parent.site, parent }
  );
}

/** A bundle with the tracer's probes in it. */
export class TracedCode {
  readonly bundle: SimulationBundle;
  readonly code: RewrittenCode;
  readonly tracer: Tracer;
  private readonly frames = new Map<Site, StackFrame | undefined>();
  private assigned: Set<unknown> | undefined;

  constructor(bundle: SimulationBundle) {
    const probes = addProbes(bundle.code);
    this.bundle = bundle;
    this.tracer = new Tracer(probes);
    this.code = rewrittenCode(bundle, probes.insertions, { [TRACER]: this.tracer });
  }

  /** Traces what `work` runs of this code. */
  record(work: () => void, options?: RecordingOptions): Recording {
    const recording = this.tracer.start(options);
    try {
      work();
    } finally {
      this.tracer.stop();
    }
    return recording;
  }

  /** Innermost first. It comes from the probes, so it needs nothing of the JS engine. */
  stackOf(event: TraceEvent): StackFrame[] {
    const sites = [event.site];
    for (
      let caller = callerOf(event);
      caller && sites.length < MAX_STACK_DEPTH;
      caller = callerOf(caller.parent)
    )
      sites.push(caller.site);
    return sites.flatMap((site) => this.frameOf(site) ?? []);
  }

  /** Undefined for sim-core's own code and the bundler's. */
  frameOf(site: Site): StackFrame | undefined {
    if (!this.frames.has(site)) this.frames.set(site, frameAtOffset(this.bundle, site.offset, site.fn.name));
    return this.frames.get(site);
  }

  isInUserCode(site: Site): boolean {
    const frame = this.frameOf(site);
    return frame !== undefined && !isLibraryFrame(frame);
  }

  /** Whether any code assigns to a property of this name, or to the variable that is declared at this offset. */
  isAssigned(key: unknown, isVariable: boolean): boolean {
    this.assigned ??= new Set(
      this.tracer.probes.sites.flatMap((site): unknown[] => {
        if (site.kind !== "write" || site.fn.kind === "modules" || site.operator === "field") return [];
        const isAssignment =
          site.operator !== undefined || (site.pattern && site.start !== site.variable?.offset);
        if (site.variable)
          return isAssignment && site.fn !== site.variable.owner ? [site.variable.offset] : [];
        return [site.target!.member.key.literal?.value];
      }),
    );
    return isVariable === (typeof key === "number") && this.assigned.has(key);
  }

  /** The site's expression, on one line. */
  textOf({ start, end }: Site): string {
    const text = this.bundle.code
      .slice(start, Math.min(end, start + 4 * MAX_CODE_LENGTH))
      .replace(/\s+/g, " ");
    return text.length > MAX_CODE_LENGTH ? `${text.slice(0, MAX_CODE_LENGTH - 1)}…` : text;
  }
}

const kept = /* @__PURE__ */ new WeakMap<SimulationBundle, TracedCode>();

export function tracedCodeOf(bundle: SimulationBundle): TracedCode {
  if (!kept.has(bundle)) kept.set(bundle, new TracedCode(bundle));
  return kept.get(bundle)!;
}
