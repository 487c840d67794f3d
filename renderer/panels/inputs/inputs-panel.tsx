import { Gamepad2, TriangleAlert } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { ROOT_PATH } from "retick";
import { CommandButton } from "../../commands/command-button.tsx";
import { runLetter } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import type { EntryRow, InputLine, InputPage } from "../../protocol/logs.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { indentOf, twisty } from "../../widgets/tree-row.tsx";
import { LogFilter, LogList, useLogRequest, type LogRequest } from "../shared/log-list.tsx";

function Cells({
  line,
  columns,
  runIndex,
}: {
  line: InputLine;
  columns: string[][];
  runIndex: number;
}): ReactNode {
  const textOf = (index: number, column: string): string => {
    const input = line.runs[index];
    return typeof input === "object" ? (input.cells[columns[index].indexOf(column)] ?? "") : (input ?? "");
  };
  const own = line.runs[runIndex];
  function classOf(column: string): string {
    if (typeof own !== "object" || own.threw) return "danger";
    const text = textOf(runIndex, column);
    if (line.differs && columns.some((_, other) => textOf(other, column) !== text)) return "cell-differs";
    return own.changed ? "" : "dim";
  }
  return columns[runIndex].map((column) => (
    <span key={column} role="gridcell" className={classOf(column)} title={textOf(runIndex, column)}>
      {textOf(runIndex, column)}
    </span>
  ));
}

/** Edits the active run's input, or that of the run which has this tick. */
function edit({ tick, line }: EntryRow<InputLine>): void {
  const candidates = [session.selection.state.runIndex, ...line.runs.keys()];
  const run = session.runs.shown[candidates.find((index) => typeof line.runs[index] === "object") ?? -1];
  if (run?.info.hasCode) session.maker.editInput(run, tick);
}

function InputGrid({ request, page }: { request: LogRequest; page: InputPage }): ReactNode {
  const isPair = page.columns.length > 1;
  const titles = page.columns.flatMap((columns, runIndex) =>
    columns.map((column) => (
      <span
        key={`${runIndex} ${column}`}
        role="columnheader"
        className={isPair ? `ink-${runIndex}` : ""}
        title={column}
      >
        {isPair && `${runLetter(runIndex)} `}
        {column === ROOT_PATH ? "input" : column}
      </span>
    )),
  );
  const header = (
    <>
      <span role="columnheader">Tick</span>
      {titles}
    </>
  );
  return (
    <LogList
      request={request}
      page={page}
      title="Inputs"
      header={header}
      className="cell-grid input-grid"
      style={{ "--columns": titles.length } as CSSProperties}
      onActivate={edit}
    >
      {({ tick, line, expanded, match }, toggle) => (
        <>
          <span
            role="rowheader"
            className="tree-cell dim"
            style={{ paddingLeft: indentOf(0) }}
            title={match && `Found in ${match}`}
            aria-expanded={expanded}
          >
            {twisty(expanded, toggle)}
            {tick}
            {line.differs && <b className="mark-differs"> ≠</b>}
            {line.runs.some((input) => typeof input === "object" && input.threw) && (
              <b className="danger"> threw</b>
            )}
          </span>
          {page.columns.map((_, runIndex) => (
            <Cells key={runIndex} line={line} columns={page.columns} runIndex={runIndex} />
          ))}
        </>
      )}
    </LogList>
  );
}

/** A row for each tick and a column for each field of the input, the runs side by side. */
export function InputsPanel(): ReactNode {
  const runs = useShownRuns();
  const reader = usePart(session.logs, (state) => state.inputReader);
  const request = useLogRequest("inputs");
  const args = { ...request.query, replays: runs.map((run) => run.source.ref) };
  const { value: page, error } = useWorkerQuery(reader, "inputRows", args, request.searchRound);
  function body(): ReactNode {
    if (error)
      return (
        <Empty icon={TriangleAlert} tone="error" title="The inputs cannot be read">
          {error}
        </Empty>
      );
    if (page?.total) return <InputGrid request={request} page={page} />;
    if (!page || page.unsearchedCount > 0) return <Loading title="Reading the inputs" />;
    return <Empty icon={Gamepad2} title={args.filter ? "No input matches" : "The run has no inputs"} />;
  }
  return (
    <div className="panel">
      <div className="toolbar">
        <LogFilter request={request} page={page} noun="input" />
        {runs.some((run) => run.info.failure) && (
          <CommandButton id="editFailedInput" tone="outline" withText />
        )}
        <CommandButton id="branch" tone="outline" withText />
      </div>
      {body()}
    </div>
  );
}
