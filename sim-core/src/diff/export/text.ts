import { escapeControlCharacters } from "../../state/text.ts";
import type { Change } from "../change.ts";
import { describeChange } from "../describe-change.ts";
import { summaryOfLarge } from "../summary.ts";
import {
  isDoubtful,
  KIND_MARKS,
  STATUS_MEANINGS,
  summaryOf,
  type DiffReport,
  type DiffSide,
} from "./report.ts";

export function exportText(report: DiffReport): string {
  const notices = report.notices.map((notice) => `Note: ${notice}`);
  const head = [sideLine("A", report.a), sideLine("B", report.b), ...notices, summaryOf(report)];
  const { changes, maxListed = Infinity } = report;
  const lines = changes.slice(0, maxListed).map(changeLine);
  if (changes.length > maxListed) lines.push(`… and ${changes.length - maxListed} more.`);
  const parts = [head.map(escapeControlCharacters), subtreeLines(changes), lines];
  return `${parts.flatMap((part) => (part.length > 0 ? part.join("\n") : [])).join("\n\n")}\n`;
}

function subtreeLines(changes: readonly Change[]): string[] {
  const subtrees = summaryOfLarge(changes);
  if (!subtrees) return [];
  const width = String(subtrees[0].count).length + 2;
  return [
    "Changes by subtree:",
    ...subtrees.map(({ path, count }) => `${String(count).padStart(width)}  ${path}`),
  ];
}

function sideLine(name: string, side: DiffSide): string {
  const warning = isDoubtful(side) ? ` (${STATUS_MEANINGS[side.status]})` : "";
  return `${name}: ${side.label}, tick ${side.tick}, ${side.status}${warning}`;
}

function changeLine(change: Change): string {
  const { a, b, detail } = describeChange(change);
  const { kind, path, pathInB } = change;
  const start = `${KIND_MARKS[kind]} ${path}${pathInB ? ` (${pathInB} in B)` : ""}:`;
  if (kind === "added") return `${start} only in B, ${b}`;
  if (kind === "removed") return `${start} only in A, ${a}`;
  if (kind === "sharing") return `${start} sharing differs: ${detail}`;
  const remark = kind === "changed" ? detail : `${kind} differs: ${detail}`;
  return `${start} ${a} -> ${b}${remark && `  (${remark})`}`;
}
