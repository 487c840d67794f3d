import { RetickError } from "../../errors.ts";
import { quoteText } from "../../state/text.ts";
import { exportCsv } from "./csv.ts";
import { exportHtml } from "./html.ts";
import { exportJson } from "./json.ts";
import { exportPatch } from "./patch.ts";
import { describeFilter, type DiffReport } from "./report.ts";
import { exportText } from "./text.ts";

export const DIFF_FORMATS = ["text", "json", "patch", "csv", "html"] as const;
export type DiffFormat = (typeof DIFF_FORMATS)[number];

const EXPORTERS = {
  text: exportText,
  json: exportJson,
  patch: exportPatch,
  csv: exportCsv,
  html: exportHtml,
};

/** The first that fits counts. */
const FILE_ENDINGS: readonly [RegExp, DiffFormat][] = [
  [/\.(?:patch|json-?patch|patch\.json)$/i, "patch"],
  [/\.json$/i, "json"],
  [/\.csv$/i, "csv"],
  [/\.html?$/i, "html"],
  [/\.(?:txt|text|diff|log)$/i, "text"],
];

export function exportDiff(report: DiffReport, format: DiffFormat): string {
  // A patch must turn A's state into B's, so no filter applies to it.
  const notices = format === "patch" ? report.notices : [...report.notices, ...describeFilter(report)];
  if (DIFF_FORMATS.includes(format)) return EXPORTERS[format]({ ...report, notices });
  throw new RetickError(
    "bad-input",
    `There is no format ${quoteText(String(format))}. Use ${DIFF_FORMATS.join(", ")}.`,
  );
}

/** The format that a file name's extension stands for, if any. */
export function diffFormatOfFileName(name: string): DiffFormat | undefined {
  return FILE_ENDINGS.find(([ending]) => ending.test(name))?.[1];
}
