import { originalPositionFor, sourceContentFor, TraceMap } from "@jridgewell/trace-mapping";
import type { SimulationBundle } from "./instance.ts";
import type { StackFrame } from "./stack.ts";

const CORE_SOURCES = "retick/";

const traceMaps = /* @__PURE__ */ new WeakMap<SimulationBundle, TraceMap | undefined>();

function parseMap(text: string | undefined): TraceMap | undefined {
  try {
    return text === undefined ? undefined : new TraceMap(text);
  } catch {
    // A broken map costs the source lines and nothing else.
    return undefined;
  }
}

function traceMapOf(bundle: SimulationBundle): TraceMap | undefined {
  if (!traceMaps.has(bundle)) traceMaps.set(bundle, parseMap(bundle.sourceMap));
  return traceMaps.get(bundle);
}

/** Where a position in a bundle comes from; undefined for sim-core's own code and the bundler's. */
export function originalFrame(bundle: SimulationBundle, frame: StackFrame): StackFrame | undefined {
  const map = traceMapOf(bundle);
  if (!map) return { ...frame, file: "(bundle)" };
  if (frame.line < 1 || frame.column < 1) return undefined;
  const { source, line, column } = originalPositionFor(map, { line: frame.line, column: frame.column - 1 });
  if (source === null || source.startsWith(CORE_SOURCES)) return undefined;
  return { ...frame, file: source, line, column: column + 1 };
}

export function sourceTextOf(bundle: SimulationBundle, file: string): string | undefined {
  const map = traceMapOf(bundle);
  return (map && sourceContentFor(map, file)) ?? undefined;
}
