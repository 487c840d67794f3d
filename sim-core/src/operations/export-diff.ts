import { diffPair, type PairDiffOptions, type RunDiff, sideOf } from "../diff/diff-runs.ts";
import { hasFilter } from "../diff/export/report.ts";
import { type DiffFormat, type DiffOptions, diffStates, exportDiff } from "../diff/index.ts";
import { describeLoan, type NamedRun } from "../replay/borrow-code.ts";
import type { WorkOptions } from "../replay/index.ts";
import type { RunPair } from "../replay/narrow-comparison.ts";
import { framesAt } from "../replay/true-frames.ts";

export interface ExportedDiff extends Pick<RunDiff, "tick" | "differs" | "isUnconfirmed" | "remedyCode"> {
  text: string;
  changeCount: number;
  /** For a user who does not read the export now. */
  notices: string[];
  /** A warning, if the format does not apply the tolerance and the ignored paths. */
  filterNotice: string | undefined;
}

interface ExportOptions {
  /** Is given the changes that are exported. */
  onChanges?(changes: RunDiff["changes"]): void;
}

function exportReport(report: RunDiff, format: DiffFormat, { onChanges }: ExportOptions): ExportedDiff {
  onChanges?.(report.changes);
  const { tick, differs, isUnconfirmed, remedyCode, a, b } = report;
  const dropsFilter = format === "patch" && hasFilter(report);
  const doubts = [a, b]
    .filter(({ status }) => status === "mismatch" || status === "unverified")
    .map(({ label, tick, status }) => `${label}: the state of tick ${tick} has the status ${status}.`);
  return {
    ...{ tick, differs, isUnconfirmed, remedyCode },
    text: exportDiff(report, format),
    changeCount: (dropsFilter ? diffStates(a.state, b.state) : report.changes).length,
    notices: [...report.notices, ...doubts],
    filterNotice: dropsFilter
      ? "A patch holds every change, so the tolerance and the ignored paths do not apply to it."
      : undefined,
  };
}

export async function exportRunDiff(
  runs: RunPair,
  format: DiffFormat,
  options: PairDiffOptions & ExportOptions & Pick<RunDiff, "maxListed">,
): Promise<ExportedDiff> {
  return exportReport({ ...(await diffPair(runs, options)), maxListed: options.maxListed }, format, options);
}

/** The diff between two ticks of one run. */
export async function exportTickDiff(
  run: NamedRun,
  format: DiffFormat,
  options: DiffOptions & WorkOptions & ExportOptions & { fromTick: number; tick: number },
): Promise<ExportedDiff> {
  const { fromTick, tick, tolerance, ignore } = options;
  const [[from], [to]] = [await framesAt([run], fromTick, options), await framesAt([run], tick, options)];
  const changes = diffStates(from.shown, to.shown, options);
  const notices = [
    ...describeLoan(run.name, run.engine.replay),
    ...new Set([...from.notices, ...to.notices]),
  ];
  const sides = { a: sideOf(run, from), b: sideOf(run, to) };
  return exportReport(
    {
      ...sides,
      tick,
      firstDivergentTick: null,
      changes,
      notices,
      tolerance,
      ignore,
      differs: changes.length > 0,
    },
    format,
    options,
  );
}
