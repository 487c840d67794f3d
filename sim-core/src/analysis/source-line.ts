import type { SimulationBundle } from "../simulation/instance.ts";
import { frameAtOffset, sourceTextOf } from "../simulation/source-map.ts";
import type { StackFrame } from "../simulation/stack.ts";

const LINES_AROUND = 2;
const MAX_LINE_LENGTH = 200;

export interface Excerpt {
  firstLine: number;
  lines: string[];
}

/** Where in the code something happened. */
export interface SourceLine {
  /** The innermost frame in the user's own files; in a library only where there is no such frame. */
  source?: StackFrame;
  /** Innermost first. Empty where the line is not known. */
  stack: StackFrame[];
  /** The lines around `source`, where the replay holds the sources. */
  excerpt?: Excerpt;
}

export function isLibraryFrame({ file }: StackFrame): boolean {
  return /(^|\/)node_modules\//.test(file);
}

export function userFrameOf(stack: readonly StackFrame[]): StackFrame | undefined {
  return stack.find((frame) => !isLibraryFrame(frame)) ?? stack[0];
}

export function sourceLineOf(stack: StackFrame[] = [], bundle?: SimulationBundle): SourceLine {
  const source = userFrameOf(stack);
  if (!source) return { stack };
  const text = bundle && sourceTextOf(bundle, source.file);
  if (text === undefined) return { source, stack };
  const firstLine = Math.max(1, source.line - LINES_AROUND);
  const lines = text.split(/\r?\n/, source.line + LINES_AROUND).slice(firstLine - 1);
  return {
    source,
    stack,
    excerpt: { firstLine, lines: lines.map((line) => line.slice(0, MAX_LINE_LENGTH)) },
  };
}

/** Where a function of the bundle begins, unless another one has the same text. */
export function functionLineOf(fn: object, bundle: SimulationBundle): SourceLine {
  const text = Function.prototype.toString.call(fn);
  const offset = bundle.code.indexOf(text);
  const frame = offset >= 0 && offset === bundle.code.lastIndexOf(text) && frameAtOffset(bundle, offset);
  return sourceLineOf(frame ? [frame] : [], bundle);
}

export function formatLine({ file, line }: StackFrame): string {
  return `${file}:${line}`;
}
