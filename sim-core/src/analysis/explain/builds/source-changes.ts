import type { Token } from "acorn";
import { structuredPatch, type StructuredPatchHunk } from "diff";
import { sourceNamesOf, sourceTextOf } from "../../../simulation/source-map.ts";
import type { StackFrame } from "../../../simulation/stack.ts";
import type { SourceHunk } from "../../culprit.ts";
import { clipLine } from "../../source-line.ts";
import type { RunLabel } from "../explanation.ts";
import { type BuildDiff, type Edit, type LinePair, MAX_CHANGED_LINES } from "./build-diff.ts";

const CONTEXT_LINES = 2;
/** A longer hunk is cut down to the lines around the one that matters. */
const MAX_HUNK_LINES = 16;

/** Where an edit of the bundle comes from. */
export interface SourceChange {
  frame: StackFrame;
  /** The build that has the line: "a" only for one that was removed. */
  side: RunLabel;
  /** Absent where the replay holds no sources, or the line is the same in both and only compiles to other code. */
  hunk?: SourceHunk;
}

interface HunkLine {
  text: string;
  /** The number that it has in each build, or that the next line there has. */
  a: number;
  b: number;
}

function numberLines({ oldStart: a, newStart: b, lines }: StructuredPatchHunk): HunkLine[] {
  return lines
    .filter((text) => !text.startsWith("\\"))
    .map((text) => ({ text: clipLine(text), a: text[0] === "+" ? a : a++, b: text[0] === "-" ? b : b++ }));
}

/** The block of changed lines that one is in, with its context. A hunk may join that with other changes nearby. */
function hunkAround(lines: readonly HunkLine[], index: number): SourceHunk {
  const edgeFrom = (step: number): number => {
    let at = index;
    while (lines[at + step] && lines[at + step].text[0] !== " ") at += step;
    for (let count = 0; count < CONTEXT_LINES && lines[at + step]?.text[0] === " "; count++) at += step;
    return at;
  };
  const [first, end] = [edgeFrom(-1), edgeFrom(1) + 1];
  const start = Math.max(first, Math.min(index - MAX_HUNK_LINES / 2, end - MAX_HUNK_LINES));
  const shown = lines.slice(start, Math.min(end, start + MAX_HUNK_LINES));
  return { firstLineA: shown[0].a, firstLineB: shown[0].b, lines: shown.map(({ text }) => text) };
}

/** Maps the edits between two bundles to the hunks between their sources. */
export class SourceChanges {
  private readonly diff: BuildDiff;
  private readonly hunksByFiles = new Map<string, HunkLine[][]>();

  constructor(diff: BuildDiff) {
    this.diff = diff;
  }

  /** The edit's first line that differs in the sources too, or else its first line. Undefined for sim-core's code. */
  of(edit: Edit): SourceChange | undefined {
    let unchanged: SourceChange | undefined;
    for (const side of ["b", "a"] as const) {
      for (const pair of edit.pairs) {
        for (const token of this.differingTokens(pair, side)) {
          const frame = this.diff[side].frameOf(token);
          const hunk = frame && this.hunkAt(frame, side, edit);
          if (hunk) return { frame, side, hunk };
          unchanged ??= frame && { frame, side };
        }
      }
    }
    return unchanged;
  }

  /** A compiler copies some constants, such as an enum's, to where they are used. This finds lines that change alike. */
  originsOf({ pairs: [pair] }: Edit): SourceChange[] {
    const [old, now] = (["a", "b"] as const).map((side) => {
      const token = this.differingTokens(pair, side).at(0);
      return token && this.diff[side].textOf(token);
    });
    if (old === undefined || now === undefined) return [];
    return sourceNamesOf(this.diff.b.bundle).flatMap((file) =>
      this.hunksOf(file, file).flatMap((lines) => {
        const index = lines.findIndex(({ text }) => text[0] === "+" && text.includes(now));
        if (index < 0 || !lines.some(({ text }) => text[0] === "-" && text.includes(old))) return [];
        return {
          frame: { file, line: lines[index].b, column: 1 },
          side: "b",
          hunk: hunkAround(lines, index),
        };
      }),
    );
  }

  /** The tokens of one side's line, from the first that the other side's line does not share. */
  private differingTokens(pair: LinePair, side: RunLabel): Token[] {
    const other = side === "a" ? "b" : "a";
    const [own, others] = [pair[side]?.tokens ?? [], pair[other]?.tokens ?? []];
    const first = own.findIndex(
      (token, index) =>
        !others[index] || this.diff[side].textOf(token) !== this.diff[other].textOf(others[index]),
    );
    return first < 0 ? own.slice(0, 1) : own.slice(first);
  }

  private hunkAt({ file, line }: StackFrame, side: RunLabel, edit: Edit): SourceHunk | undefined {
    const mark = side === "a" ? "-" : "+";
    for (const lines of this.hunksOf(side === "a" ? file : this.fileInA(file, edit), file)) {
      const index = lines.findIndex((candidate) => candidate.text[0] === mark && candidate[side] === line);
      if (index >= 0) return hunkAround(lines, index);
    }
    return undefined;
  }

  /** A file may have been renamed, as where a copy of the game is tried against an old recording. */
  private fileInA(file: string, { pairs, around }: Edit): string {
    const { a, b } = this.diff;
    if (sourceNamesOf(a.bundle).includes(file)) return file;
    const token = [...pairs, ...around].find((pair) => pair.a?.tokens.length)?.a!.tokens[0];
    const beside = token && a.frameOf(token)?.file;
    return beside !== undefined && !sourceNamesOf(b.bundle).includes(beside) ? beside : file;
  }

  private hunksOf(fileInA: string, fileInB: string): HunkLine[][] {
    const key = `${fileInA}\n${fileInB}`;
    if (!this.hunksByFiles.has(key)) {
      // A file that a build lacks is empty there. One whose text was left out cannot be compared.
      const [old, now] = [[this.diff.a, fileInA] as const, [this.diff.b, fileInB] as const].map(
        ([{ bundle }, file]) =>
          sourceNamesOf(bundle).includes(file) ? sourceTextOf(bundle, file)?.replaceAll("\r\n", "\n") : "",
      );
      const options = { context: CONTEXT_LINES, ignoreWhitespace: true, maxEditLength: MAX_CHANGED_LINES };
      const patch =
        old === undefined || now === undefined
          ? undefined
          : structuredPatch("", "", old, now, "", "", options);
      this.hunksByFiles.set(key, patch?.hunks.map(numberLines) ?? []);
    }
    return this.hunksByFiles.get(key)!;
  }
}
