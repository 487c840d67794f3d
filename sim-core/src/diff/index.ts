export type { Change, ChangeKind, DiffOptions } from "./change.ts";
export { diffStates } from "./diff-states.ts";
export { describeChange, type ChangeDescription } from "./describe-change.ts";
export { csvCell } from "./export/escape.ts";
export { DIFF_FORMATS, diffFormatOfFileName, exportDiff, type DiffFormat } from "./export/export-diff.ts";
export type { DiffReport, DiffSide } from "./export/report.ts";
export { diffRuns, type RunDiff, type RunDiffOptions } from "./diff-runs.ts";
