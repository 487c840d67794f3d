import { useState, type ReactNode } from "react";
import { plural } from "../../format.ts";
import type { LogPage } from "../../protocol/log-page.ts";
import type { LogRow, RowWindow } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { RowList } from "../../widgets/row-list.tsx";
import { RunSwitch } from "../shared/run-switch.tsx";

interface LogViewProps {
  title: "Events" | "Console";
  noun: string;
  page: LogPage | undefined;
  filter: string;
  /** Shown in place of an empty list. */
  empty: ReactNode;
  onFilter(filter: string): void;
  onWindow(window: RowWindow): void;
}

/** Lines by tick, with a filter. The list follows the playhead, and a click on a line seeks. */
export function LogView({ title, noun, page, filter, empty, onFilter, onWindow }: LogViewProps): ReactNode {
  const tick = usePart(session.playback, (state) => state.tick);
  // Tells apart the lines of one tick, which the playhead alone cannot.
  const [cursor, setCursor] = useState<{ index: number; tick: number; filter: string }>();
  const followed = page && page.playheadIndex >= 0 ? page.playheadIndex : undefined;
  const activeIndex = cursor?.tick === tick && cursor.filter === filter ? cursor.index : followed;
  function choose(row: LogRow, index: number): void {
    setCursor({ index, tick: row.tick, filter });
    session.playback.seek(row.tick);
  }
  const header = ["Tick", "Type", title === "Events" ? "Data" : "Text"].map((name) => (
    <span key={name} role="columnheader">
      {name}
    </span>
  ));
  return (
    <div className="panel">
      <div className="toolbar">
        <RunSwitch />
        <input
          className="grow"
          aria-label={`Filter ${noun}s`}
          placeholder="Filter by words; -word leaves out"
          spellCheck={false}
          value={filter}
          onChange={(event) => onFilter(event.target.value)}
        />
        {page && <span className="dim">{plural(page.total, noun)}</span>}
      </div>
      {!page?.total && empty}
      {page && page.total > 0 && (
        <RowList
          role="grid"
          aria-label={title}
          className="mono log-list"
          header={header}
          page={page}
          activeIndex={activeIndex}
          revealKey={activeIndex}
          onWindow={onWindow}
          onMove={choose}
        >
          {(row, props, index) => (
            <div
              key={index}
              {...props}
              data-kind={row.kind}
              data-future={row.tick > tick}
              onClick={() => choose(row, index)}
            >
              <span role="gridcell" className="dim">
                {row.tick}
              </span>
              <span role="gridcell" title={row.label}>
                {row.label}
              </span>
              <span role="gridcell" title={row.text}>
                {row.text}
              </span>
            </div>
          )}
        </RowList>
      )}
    </div>
  );
}
