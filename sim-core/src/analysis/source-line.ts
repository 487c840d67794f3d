import { ownPackages } from "../simulation/host.ts";
import type { SimulationBundle } from "../simulation/instance.ts";
import { frameAtOffset, sourceTextOf } from "../simulation/source-map.ts";
import type { StackFrame } from "../simulation/stack.ts";

const LINES_AROUND = 2;
export const MAX_LINE_LENGTH = 200;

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

/** The npm package that a file is in. */
export function packageOf({ file }: Pick<StackFrame, "file">): string | undefined {
  const folders = file.split("/");
  const start = folders.lastIndexOf("node_modules") + 1;
  if (start === 0) return undefined;
  return folders.slice(start, start + (folders[start]?.startsWith("@") ? 2 : 1)).join("/");
}

/** Whether it is in a package, other than those that the user has named as their own. */
export function isLibraryFrame(frame: StackFrame): boolean {
  const name = packageOf(frame);
  return (
    name !== undefined && !ownPackages().some((own) => own === name || own === `${name.split("/")[0]}/*`)
  );
}

export function userFrameOf(stack: readonly StackFrame[]): StackFrame | undefined {
  return stack.find((frame) => !isLibraryFrame(frame)) ?? stack[0];
}

export function excerptOf({ file, line }: StackFrame, bundle?: SimulationBundle): Excerpt | undefined {
  const text = bundle && sourceTextOf(bundle, file);
  if (text === undefined) return undefined;
  const firstLine = Math.max(1, line - LINES_AROUND);
  return {
    firstLine,
    lines: text
      .split(/\r?\n/, line + LINES_AROUND)
      .slice(firstLine - 1)
      .map(clipLine),
  };
}

export const clipLine = (line: string): string => line.slice(0, MAX_LINE_LENGTH);

export function sourceLineOf(stack: StackFrame[] = [], bundle?: SimulationBundle): SourceLine {
  const source = userFrameOf(stack);
  if (!source) return { stack };
  const excerpt = excerptOf(source, bundle);
  return excerpt ? { source, stack, excerpt } : { source, stack };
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
