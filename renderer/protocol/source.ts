// What the Source panel asks of workers.
import type { RemedyCode } from "retick";
import type { ConsoleMessage } from "./logs.ts";

export interface SourceMatch {
  file: string;
  line: number;
  text: string;
}

export interface SourceMatches {
  matches: SourceMatch[];
  /** Of all that were found, which may be more than are listed. */
  count: number;
  /** The files whose text the replay does not hold. */
  unsearchedCount: number;
}

export interface LogLine {
  file: string;
  line: number;
  /** What the line said when the log was added, by which it is found again in other builds. */
  lineText?: string;
  expression: string;
  condition: string;
}

/** Some hits of a log line, in order, with none missing between them. */
export interface LogBatch {
  messages: ConsoleMessage[];
  /** For each message, what a plot can show of it. */
  numbers: (number | null)[];
}

export interface LogSummary {
  /** Where the line is in this run's code. */
  line: number;
  sentences: string[];
  remedyCode?: RemedyCode;
  isCut: boolean;
}

/** Where a log's line is in this text of its file: the nearest line that says the same. */
export function lineIn(
  lines: readonly string[] | undefined,
  { line, lineText }: LogLine,
): number | undefined {
  if (!lines || lineText === undefined) return line;
  const same = lines.flatMap((text, index) => (text.trim() === lineText ? index + 1 : []));
  return same.sort((a, b) => Math.abs(a - line) - Math.abs(b - line)).at(0);
}
