import { escapeControlCharacters } from "../../state/text.ts";
import type { Change } from "../change.ts";
import { describeChange } from "../describe-change.ts";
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
  const body = report.changes.length > 0 ? `\n${report.changes.map(changeLine).join("\n")}\n` : "";
  return `${head.map(escapeControlCharacters).join("\n")}\n${body}`;
}

function sideLine(name: string, side: DiffSide): string {
  const warning = isDoubtful(side) ? ` (${STATUS_MEANINGS[side.status]})` : "";
  return `${name}: ${side.label}, tick ${side.tick}, ${side.status}${warning}`;
}

function changeLine(change: Change): string {
  const { a, b, detail } = describeChange(change);
  const { kind, path } = change;
  const start = `${KIND_MARKS[kind]} ${path}:`;
  if (kind === "added") return `${start} only in B, ${b}`;
  if (kind === "removed") return `${start} only in A, ${a}`;
  if (kind === "sharing") return `${start} sharing differs: ${detail}`;
  const remark = kind === "changed" ? detail : `${kind} differs: ${detail}`;
  return `${start} ${a} -> ${b}${remark && `  (${remark})`}`;
}
