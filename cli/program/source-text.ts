import { MAX_LINE_LENGTH } from "#internal";
import { formatFrame, type SourceLine, type StackFrame } from "retick";
import { oneLine } from "./terminal.ts";

const MAX_FRAMES_SHOWN = 8;
/** A line that the excerpt had to cut is most likely minified, and its start is enough to see that. */
const CUT_LINE_SHOWN = 60;

export function stackLines(stack: readonly StackFrame[]): string[] {
  return stack.slice(0, MAX_FRAMES_SHOWN).map((frame) => {
    const place = formatFrame(frame);
    return `    at ${frame.functionName ? `${frame.functionName} (${place})` : place}`;
  });
}

/** The lines around a source line, with that one marked, and then the call stack. */
export function sourceLines({ source, excerpt, stack }: SourceLine): string[] {
  if (!source) return [];
  const { firstLine = 1, lines = [] } = excerpt ?? {};
  const width = String(firstLine + lines.length - 1).length;
  const code = lines.map((line, index) => {
    const number = firstLine + index;
    const gutter = `${number === source.line ? ">" : " "} ${String(number).padStart(width)} |`;
    const shown = line.length < MAX_LINE_LENGTH ? line : `${line.slice(0, CUT_LINE_SHOWN)}…`;
    return `  ${gutter} ${shown.replaceAll("\t", "  ")}`.trimEnd();
  });
  return [...code, ...stackLines(stack)];
}

/** Joins groups of lines with an empty line between them. No line can break into two. */
export function paragraphs(...groups: readonly (readonly string[])[]): string {
  return groups
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => oneLine(line)).join("\n"))
    .join("\n\n");
}

export function sourceJson({ source, stack, excerpt }: SourceLine): object {
  return { source: source ?? null, stack, excerpt: excerpt ?? null };
}
