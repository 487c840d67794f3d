import { packageOf } from "#internal";
import type { Culprit, SourceHunk } from "retick";
import { sourceLines, stackLines } from "./source-text.ts";

const MAX_CULPRITS_SHOWN = 6;

function hunkLines({ firstLineA, firstLineB, lines }: SourceHunk, { line, run }: Culprit): string[] {
  const width = String(Math.max(firstLineA, firstLineB) + lines.length).length;
  let [inA, inB] = [firstLineA, firstLineB];
  return lines.map((text) => {
    const [mark, code] = [text[0], text.slice(1).replaceAll("\t", "  ")];
    const number = mark === "-" ? inA : inB;
    if (mark !== "+") inA++;
    if (mark !== "-") inB++;
    const isCulprit = number === line && mark === (run === "a" ? "-" : "+");
    return `  ${isCulprit ? ">" : " "} ${String(number).padStart(width)} |${mark}${code}`.trimEnd();
  });
}

function heading({ file, line, proven, reason }: Culprit): string {
  return `${file}:${line}${proven ? "" : " (suspected)"}: ${reason}`;
}

function codeLines(culprit: Culprit, isFirst: boolean): string[] {
  const { hunk, excerpt, stack, line } = culprit;
  if (hunk) return hunkLines(hunk, culprit);
  if (!isFirst) {
    const lines = excerpt?.lines.filter((_, index) => excerpt.firstLine + index === line) ?? [];
    return sourceLines({ source: culprit, excerpt: { firstLine: line, lines }, stack: [] });
  }
  return [
    ...sourceLines({ source: culprit, excerpt, stack: [] }),
    ...(stack.length > 1 ? stackLines(stack) : []),
  ];
}

/** A group of lines for each. The first has the code around it and its stack, and each changed line has its diff. */
export function culpritParagraphs(culprits: readonly Culprit[]): string[][] {
  const moreCount = culprits.length - MAX_CULPRITS_SHOWN;
  return [
    ...culprits
      .slice(0, MAX_CULPRITS_SHOWN)
      .map((culprit, index) => [heading(culprit), ...codeLines(culprit, index === 0)]),
    moreCount > 0 ? [`… and ${moreCount} more, which --json lists.`] : [],
  ];
}

export function hiddenLines(hidden: readonly string[]): string[] {
  return hidden.length > 0 ? [`Outside the hash: ${hidden.join(", ")}`] : [];
}

export function ownPackageHint(
  culprits: readonly Culprit[],
  ownPackages: readonly string[] | undefined,
): string[] {
  const name = ownPackages || culprits.length === 0 ? undefined : packageOf(culprits[0]);
  return name ? [`If ${name} is your own code, pass --own-package ${name}.`] : [];
}
