import { FileCode, FileX, TriangleAlert } from "lucide-react";
import { lazy, Suspense, useMemo, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { runCommand } from "../../commands/registry.ts";
import { baseName, formatCount, plural, runLetter } from "../../format.ts";
import { valueOf } from "../../model/jobs.ts";
import type { TickCounts } from "../../model/line-hits.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { OpenFile } from "../../model/source.ts";
import { lineIn } from "../../protocol/source.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { StatusBadge } from "../../widgets/badges.tsx";
import { Button } from "../../widgets/button.tsx";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { useLogLines } from "../shared/log-line-row.tsx";
import { RunSwitch } from "../shared/run-switch.tsx";
import { FileList } from "./file-list.tsx";
import { HitView } from "./hit-view.tsx";
import { LineBar } from "./line-bar.tsx";
import { type LineMark, marksOf } from "./line-marks.ts";

// The editor is a third of the page's code, and the first picture does not need it.
const SourceCode = lazy(() => import("./source-code.tsx"));

/** Says which tick the gutter counts, and why its counts may be missing or wrong. */
function CountsStatus({ counts, marks }: { counts: TickCounts; marks: Map<number, LineMark> }): ReactNode {
  const differing = [...marks].flatMap(([line, { differs }]) => (differs ? line : [])).sort((a, b) => a - b);
  function showNextDiffering(): void {
    const from = session.source.state.place?.line ?? 0;
    session.source.show({
      file: counts.open.file,
      line: differing.find((line) => line > from) ?? differing[0],
    });
  }
  return (
    <div className="tools">
      {counts.byRun.map((status, runIndex) => {
        const prefix = counts.byRun.length > 1 ? `${runLetter(runIndex)}: ` : "";
        if (status?.state === "done")
          return (
            status.value.status !== "verified" && <StatusBadge key={runIndex} status={status.value.status} />
          );
        const title = status?.state === "failed" ? status.message : "Try again";
        return (
          status && (
            <Button
              key={runIndex}
              className="source-warning"
              title={title}
              onClick={() => session.lineHits.retry()}
            >
              {`${prefix}counting ${status.state === "failed" ? "failed" : "was cancelled"}`}
            </Button>
          )
        );
      })}
      {differing.length > 0 && (
        <Button className="mark-differs" title="Go to the next line that differs" onClick={showNextDiffering}>
          ≠ {plural(differing.length, "line")}
        </Button>
      )}
      <span className="dim">hits in tick {formatCount(counts.tick)}</span>
    </div>
  );
}

function FileView({ run, open, isListed }: { run: ShownRun; open: OpenFile; isListed: boolean }): ReactNode {
  const { file, lines } = open;
  const counts = usePart(session.lineHits, ({ counts }) =>
    counts?.open.lines === lines ? counts : undefined,
  );
  const selected = usePart(session.source, ({ selected }) =>
    selected?.file === file ? selected : undefined,
  );
  const allLogs = useLogLines();
  const logs = useMemo(
    () => allLogs.filter((log) => log.file === file).map((log) => ({ log, line: lineIn(lines, log) })),
    [allLogs, file, lines],
  );
  const marks = useMemo(
    () =>
      marksOf(
        counts?.byRun.map(valueOf) ?? [],
        logs.flatMap(({ line }) => line ?? []),
      ),
    [counts, logs],
  );
  return (
    <div className="panel source-file">
      <div className="toolbar">
        <RunSwitch />
        <CommandButton id="enlargeSource" />
        <CommandButton id="quickOpen" />
        <CommandButton id="searchSource" className="source-search" />
        <b className="ellipsis" title={file}>
          {baseName(file)}
        </b>
        {counts && <CountsStatus counts={counts} marks={marks} />}
      </div>
      {lines ? (
        <Suspense fallback={<div className="code-view" />}>
          <SourceCode file={file} lines={lines} marks={marks} onEnter={() => runCommand("addLogLine")} />
        </Suspense>
      ) : (
        <Empty icon={FileX} title={file}>
          {isListed
            ? 'The replay does not contain the source of this file. To debug one of its lines, choose "Open a source file…" and type name:line.'
            : "The code of this run has no such file."}
        </Empty>
      )}
      {selected && isListed ? (
        <LineBar
          key={`${file}:${selected.line}`}
          run={run}
          place={selected}
          lineText={lines?.[selected.line - 1]?.trim()}
          logs={logs.flatMap(({ log, line }) => (line === selected.line ? log : []))}
        />
      ) : (
        lines && (
          <p className="dim toolbar line-bar">
            Select a line to log values there, or to step through its hits.
          </p>
        )
      )}
    </div>
  );
}

export function SourcePanel(): ReactNode {
  const run = useActiveRun();
  const files = usePart(session.source, (state) => state.files);
  const open = usePart(session.source, (state) => state.open);
  const selected = usePart(session.source, (state) => state.selected);
  const error = usePart(session.source, (state) => state.error);
  if (error)
    return (
      <Empty icon={TriangleAlert} tone="error" title="The source cannot be read">
        {error}
      </Empty>
    );
  if (!files) return <Loading title="Reading the source" />;
  if (!open || files.length === 0)
    return <Empty icon={FileCode} title="The replay contains no code" actions={<RunSwitch />} />;
  return (
    <div className="side-by-side source-panel">
      <FileList run={run} files={files} />
      <FileView run={run} open={open} isListed={files.includes(open.file)} />
      {selected && run.usesCode && <HitView place={selected} />}
    </div>
  );
}
