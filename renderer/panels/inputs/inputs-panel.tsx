import { TriangleAlert } from "lucide-react";
import { useState, type CSSProperties, type ReactNode } from "react";
import { ROOT_PATH } from "retick";
import { CommandButton } from "../../commands/command-button.tsx";
import { runCommand } from "../../commands/registry.ts";
import { runLetter } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { FIRST_WINDOW } from "../../model/views.ts";
import type { InputPage } from "../../protocol/views.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { RowList } from "../../widgets/row-list.tsx";

function Cells({ page, tick, other }: { page: InputPage; tick: number; other?: InputPage }): ReactNode {
  const row = page.rows.find((candidate) => candidate.tick === tick);
  const otherRow = other?.rows.find((candidate) => candidate.tick === tick);
  return page.columns.map((column, index) => {
    const text = row?.cells[index] ?? "";
    const differs =
      row &&
      otherRow &&
      row.digest !== otherRow.digest &&
      text !== (otherRow.cells[other?.columns.indexOf(column) ?? -1] ?? "");
    return (
      <span
        key={column}
        role="gridcell"
        className={differs ? "cell-differs" : row?.changed ? "" : "dim"}
        title={text}
      >
        {text}
      </span>
    );
  });
}

function differAt(pages: InputPage[], tick: number): boolean {
  const [a, b] = pages.map((page) => page.rows.find((row) => row.tick === tick)?.digest);
  return a !== undefined && b !== undefined && a !== b;
}

/** A row for each tick and a column for each field of the input, the runs side by side. */
export function InputsPanel(): ReactNode {
  const runs = useShownRuns();
  const tick = usePart(session.playback, (state) => state.tick);
  const range = usePart(session.playback, (state) => state.range);
  const [window, setWindow] = useState(FIRST_WINDOW);
  const firstTick = range.firstTick + 1;
  const total = range.lastTick - range.firstTick;
  const query = {
    firstTick: firstTick + window.start,
    lastTick: firstTick + window.start + window.count - 1,
  };
  const answers = [
    useWorkerQuery(runs[0].reader, "inputRows", query),
    useWorkerQuery(runs[1]?.reader, "inputRows", query),
  ];
  const error = answers.find((answer) => answer.error)?.error;
  const pages = answers.flatMap((answer) => answer.value ?? []);
  if (error)
    return (
      <Empty icon={TriangleAlert} tone="error" title="The inputs cannot be read">
        {error}
      </Empty>
    );
  if (pages.length < runs.length) return <Loading title="Reading the inputs" />;

  const ticks = Array.from(
    { length: Math.max(0, Math.min(window.count, total - window.start)) },
    (_, i) => query.firstTick + i,
  );
  const titles = pages.flatMap((page, runIndex) =>
    page.columns.map((column) => (
      <span
        key={`${runIndex} ${column}`}
        role="columnheader"
        className={runs.length > 1 ? `ink-${runIndex}` : ""}
        title={column}
      >
        {runs.length > 1 && `${runLetter(runIndex)} `}
        {column === ROOT_PATH ? "input" : column}
      </span>
    )),
  );
  return (
    <div className="panel">
      <div className="toolbar">
        <span className="dim grow">An input that repeats the last is dimmed.</span>
        <CommandButton id="branch" tone="outline" withText />
      </div>
      <RowList
        role="grid"
        aria-label="Inputs"
        className="mono cell-grid"
        style={{ "--columns": Math.max(1, titles.length) } as CSSProperties}
        header={[
          <span key="" role="columnheader">
            Tick
          </span>,
          ...titles,
        ]}
        page={{ total, start: window.start, rows: ticks }}
        activeIndex={tick < firstTick ? undefined : tick - firstTick}
        revealKey={tick}
        onWindow={setWindow}
        onMove={(rowTick) => session.playback.seek(rowTick)}
        onKeyDown={(event) => event.key === "Enter" && (event.preventDefault(), runCommand("branch"))}
      >
        {(rowTick, props) => (
          <div
            key={rowTick}
            {...props}
            onClick={() => session.playback.seek(rowTick)}
            onDoubleClick={() => runCommand("branch")}
          >
            <span role="rowheader" className="dim">
              {rowTick}
              {differAt(pages, rowTick) && <b className="mark-differs"> ≠</b>}
            </span>
            {pages.map((page, runIndex) => (
              <Cells key={runIndex} page={page} tick={rowTick} other={pages[1 - runIndex]} />
            ))}
          </div>
        )}
      </RowList>
    </div>
  );
}
