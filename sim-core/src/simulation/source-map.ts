import { originalPositionFor, sourceContentFor, TraceMap, traceSegment } from "@jridgewell/trace-mapping";
import type { SimulationBundle } from "./instance.ts";
import type { StackFrame } from "./stack.ts";

export const CORE_SOURCES = "retick/";
/** The one file of a bundle that has no source map. */
export const UNMAPPED_FILE = "(bundle)";

const traceMaps = /* @__PURE__ */ new WeakMap<SimulationBundle, TraceMap | undefined>();

function parseMap(text: string | undefined): TraceMap | undefined {
  try {
    return text === undefined ? undefined : new TraceMap(text);
  } catch {
    // A broken map costs the source lines and nothing else.
    return undefined;
  }
}

export function traceMapOf(bundle: SimulationBundle): TraceMap | undefined {
  if (!traceMaps.has(bundle)) traceMaps.set(bundle, parseMap(bundle.sourceMap));
  return traceMaps.get(bundle);
}

/** Where a position in a bundle comes from; undefined for sim-core's own code and the bundler's. */
export function originalFrame(bundle: SimulationBundle, frame: StackFrame): StackFrame | undefined {
  const map = traceMapOf(bundle);
  if (!map) return { ...frame, file: UNMAPPED_FILE };
  if (frame.line < 1 || frame.column < 1) return undefined;
  const { source, line, column } = originalPositionFor(map, { line: frame.line, column: frame.column - 1 });
  if (source === null || source.startsWith(CORE_SOURCES)) return undefined;
  return { ...frame, file: source, line, column: column + 1 };
}

const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;
const lineStartsByBundle = /* @__PURE__ */ new WeakMap<SimulationBundle, number[]>();

export function lineStartsOf(bundle: SimulationBundle): number[] {
  if (!lineStartsByBundle.has(bundle))
    lineStartsByBundle.set(bundle, [
      0,
      ...Array.from(bundle.code.matchAll(LINE_BREAK), (end) => end.index + end[0].length),
    ]);
  return lineStartsByBundle.get(bundle)!;
}

/** Both count from 0. */
function positionAt(bundle: SimulationBundle, offset: number): { line: number; column: number } {
  const lineStarts = lineStartsOf(bundle);
  let line = 0;
  for (let stride = 1 << 30; stride > 0; stride >>= 1) {
    if (lineStarts[line + stride] <= offset) line += stride;
  }
  return { line, column: offset - lineStarts[line] };
}

/** As `originalFrame`, for an offset in the bundle's code. */
export function frameAtOffset(
  bundle: SimulationBundle,
  offset: number,
  functionName?: string,
): StackFrame | undefined {
  const { line, column } = positionAt(bundle, offset);
  const position = { file: "", line: line + 1, column: column + 1 };
  return originalFrame(bundle, functionName ? { ...position, functionName } : position);
}

export interface MappedPosition extends StackFrame {
  /** What the source calls the identifier there, if the map says. */
  name?: string;
}

/** What the map holds for an offset, also in sim-core's own code. Undefined for code that the bundler added. */
export function mappedPositionAt(bundle: SimulationBundle, offset: number): MappedPosition | undefined {
  const map = traceMapOf(bundle);
  if (!map) return frameAtOffset(bundle, offset);
  const at = positionAt(bundle, offset);
  const { source, line, column, name } = originalPositionFor(map, { line: at.line + 1, column: at.column });
  return source === null ? undefined : { file: source, line, column: column + 1, name: name ?? undefined };
}

/** What the source calls the name that starts at this offset. Undefined for one that the bundler has made up. */
export function sourceNameAt(
  bundle: SimulationBundle,
  offset: number,
  bundledName: string,
): string | undefined {
  const map = traceMapOf(bundle);
  if (!map) return bundledName;
  const { line, column } = positionAt(bundle, offset);
  const segment = traceSegment(map, line, column);
  if (segment?.[0] !== column) return undefined;
  return segment.length === 5 ? map.names[segment[4]] : bundledName;
}

export function sourceTextOf(bundle: SimulationBundle, file: string): string | undefined {
  const map = traceMapOf(bundle);
  return (map && sourceContentFor(map, file)) ?? undefined;
}

export function sourceNamesOf(bundle: SimulationBundle): string[] {
  return traceMapOf(bundle)?.resolvedSources ?? [];
}
