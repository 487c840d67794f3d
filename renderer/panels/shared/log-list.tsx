import { useEffect, useState, type CSSProperties, type KeyboardEvent, type ReactNode } from "react";
import { formatCount, plural } from "../../format.ts";
import type { LogId } from "../../model/logs.ts";
import { FIRST_WINDOW } from "../../model/views.ts";
import type { EntryRow, LogPage, LogQuery, LogRow } from "../../protocol/logs.ts";
import type { RowWindow } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { rowAt, RowList } from "../../widgets/row-list.tsx";
import { FieldText, indentOf, togglesOnClick, togglesOnKey } from "../../widgets/tree-row.tsx";

export interface LogRequest {
  log: LogId;
  query: LogQuery;
  /** Changes when the same query should be asked again, to go on with a long search. */
  searchRound: number;
  setWindow(window: RowWindow): void;
  searchOn(): void;
}

export function useLogRequest(log: LogId): LogRequest {
  const filter = usePart(session.logs, (state) => state.filters[log]);
  const toggled = usePart(session.logs, () => session.logs.toggledIn(log));
  const tick = usePart(session.playback, (state) => state.tick);
  const [window, setWindow] = useState(FIRST_WINDOW);
  const [searchRound, setSearchRound] = useState(0);
  const [searchOn] = useState(() => () => setSearchRound((round) => round + 1));
  return { log, query: { filter, toggled, window, tick }, searchRound, setWindow, searchOn };
}

interface LogFilterProps {
  request: LogRequest;
  page: LogPage<unknown> | undefined;
  noun: string;
}

/** The filter's box, and the count of what it has found. */
export function LogFilter({ request: { log, query, searchOn }, page, noun }: LogFilterProps): ReactNode {
  useEffect(() => {
    if (page?.unsearchedCount) searchOn();
  }, [page, searchOn]);
  return (
    <>
      <input
        className="grow"
        aria-label={`Filter ${noun}s`}
        placeholder="Filter by words; use -word to exclude"
        spellCheck={false}
        value={query.filter}
        onChange={(event) => session.logs.setFilter(log, event.target.value)}
      />
      {page && (
        <span className="dim log-count">
          {plural(page.entryCount, noun)}
          {page.unsearchedCount > 0 && `, ${formatCount(page.unsearchedCount)} still to search`}
        </span>
      )}
    </>
  );
}

interface LogListProps<Line> {
  request: LogRequest;
  page: LogPage<Line>;
  title: string;
  header: ReactNode;
  className: string;
  style?: CSSProperties;
  /** What Enter and a double click do on an entry. Without it, Enter and a click open the entry. */
  onActivate?(row: EntryRow<Line>): void;
  children(row: EntryRow<Line>, toggle: () => void): ReactNode;
}

const expandedOf = (row: LogRow<unknown>): boolean | undefined => ("field" in row ? row.field : row).expanded;

/** Entries by tick, with their open values among them. The list follows the playhead, and a click on a row seeks. */
export function LogList<Line>(props: LogListProps<Line>): ReactNode {
  const { request, page, title, header, className, style, onActivate, children } = props;
  const { filter, tick } = request.query;
  // Tells apart the rows of one tick, which the playhead alone cannot.
  const [cursor, setCursor] = useState<{ index: number; tick: number; filter: string }>();
  const followed = page.playheadIndex >= 0 ? page.playheadIndex : undefined;
  const activeIndex = cursor?.tick === tick && cursor.filter === filter ? cursor.index : followed;
  const putCursor = (index: number): void => setCursor({ index, tick: session.playback.tick, filter });

  function choose(row: LogRow<Line>, index: number): void {
    session.playback.seek(row.tick);
    putCursor(index);
  }

  /** The cursor comes along, or the list would scroll back to the playhead's row as that moves. */
  function toggle(row: LogRow<Line>, index: number): void {
    session.logs.toggle(request.log, row);
    putCursor(index);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rowAt(page, activeIndex ?? -1);
    if (!row || activeIndex === undefined) return;
    if (onActivate && "line" in row && event.key === "Enter") onActivate(row);
    else if (togglesOnKey(event, expandedOf(row))) toggle(row, activeIndex);
    else return;
    event.preventDefault();
  }

  return (
    <RowList
      role="grid"
      aria-label={title}
      className={`mono ${className}`}
      style={style}
      header={header}
      page={page}
      activeIndex={activeIndex}
      revealKey={activeIndex}
      onWindow={request.setWindow}
      onMove={choose}
      onKeyDown={onKeyDown}
    >
      {(row, rowProps, index) => (
        <div
          key={index}
          {...rowProps}
          data-future={row.tick > tick}
          data-path={"field" in row ? row.field.path : undefined}
          onClick={() => {
            const opensOnClick = "field" in row || !onActivate;
            if (opensOnClick && togglesOnClick(expandedOf(row), index === activeIndex)) toggle(row, index);
            choose(row, index);
          }}
          onDoubleClick={() => "line" in row && onActivate?.(row)}
        >
          {"field" in row ? (
            <span
              role="gridcell"
              className="tree-cell log-field"
              style={{ paddingLeft: indentOf(row.depth + row.field.depth + 1) }}
              aria-expanded={row.field.expanded}
            >
              <FieldText row={row.field} onToggle={() => toggle(row, index)} />
            </span>
          ) : (
            children(row, () => toggle(row, index))
          )}
        </div>
      )}
    </RowList>
  );
}
