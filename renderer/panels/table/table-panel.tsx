import { ArrowDown, ArrowUp, Table2 } from "lucide-react";
import { useEffect, useState, type CSSProperties, type ReactNode } from "react";
import { plural } from "../../format.ts";
import { FIRST_WINDOW } from "../../model/views.ts";
import { isWithin } from "../../protocol/paths.ts";
import type { TablePage, TableSort } from "../../protocol/table.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { keepFocusAway } from "../../widgets/button.tsx";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { RowList } from "../../widgets/row-list.tsx";
import { Value } from "../../widgets/value.tsx";
import { FieldMenu } from "../shared/field-menu.tsx";
import { RunSwitch } from "../shared/run-switch.tsx";
import { CellGrid } from "./cell-grid.tsx";
import { CellTools } from "./cell-tools.tsx";

/** Without a `column`, it heads the rows' own labels. */
function ColumnHeader({
  title,
  column,
  sort,
}: {
  title: string;
  column?: string;
  sort?: TableSort;
}): ReactNode {
  const own = sort?.column === column ? sort : undefined;
  const Arrow = own?.descending ? ArrowDown : ArrowUp;
  const next = own?.descending ? undefined : { column, descending: own !== undefined };
  return (
    <span role="columnheader" aria-sort={own && (own.descending ? "descending" : "ascending")}>
      <button
        title={`Sort by ${title}`}
        onMouseDown={keepFocusAway}
        onClick={() => session.table.sortBy(next)}
      >
        {title}
        {own && <Arrow size={11} aria-hidden />}
      </button>
    </span>
  );
}

function EntityGrid({ page }: { page: TablePage }): ReactNode {
  const path = usePart(session.selection, (state) => state.path);
  const sort = usePart(session.table, (state) => state.sort);
  const [window, setWindow] = useState(FIRST_WINDOW);
  const [cursor, setCursor] = useState<number>();
  useEffect(() => session.table.setWindow(window), [window]);
  const position = page.rows.findIndex((row) => path !== undefined && isWithin(path, row.path));
  const isCursorFetched =
    cursor !== undefined && cursor >= page.start && cursor < page.start + page.rows.length;
  const header = [
    <ColumnHeader key="" title={page.labelTitle} sort={sort} />,
    ...page.columns.map((column) => (
      <ColumnHeader key={`.${column}`} title={column} column={column} sort={sort} />
    )),
  ];
  return (
    <RowList
      role="grid"
      aria-label={`Table of ${page.path}`}
      className="mono cell-grid"
      style={{ "--columns": page.columns.length } as CSSProperties}
      header={header}
      page={page}
      activeIndex={position >= 0 ? page.start + position : isCursorFetched ? undefined : cursor}
      onWindow={setWindow}
      onMove={(row, index) => (setCursor(index), session.selection.reveal(row.path))}
    >
      {(row, props, index) => (
        <div key={index} {...props} onContextMenuCapture={() => session.selection.select(row.path)}>
          <span role="rowheader" className="dim" onClick={() => session.selection.reveal(row.path)}>
            {row.label}
          </span>
          {row.cells.map((cell, column) => (
            <span
              key={column}
              role="gridcell"
              onClick={() => session.selection.reveal(cell?.path ?? row.path)}
              onContextMenu={() => cell && session.selection.select(cell.path)}
            >
              {cell && <Value value={cell} />}
            </span>
          ))}
        </div>
      )}
    </RowList>
  );
}

export function TablePanel(): ReactNode {
  const run = useActiveRun();
  const page = usePart(session.views, (state) => state.views[run.id]?.table);
  const format = usePart(session.table, (state) => state.format);
  const width = usePart(session.table, () => session.table.width);
  useEffect(() => {
    session.table.setWindow(FIRST_WINDOW);
    return () => session.table.setWindow(undefined);
  }, []);
  if (!page && run.problem) return <Empty icon={Table2} title="No state to show" actions={<RunSwitch />} />;
  if (!page) return <Loading title="Reading the table" />;
  if (page.path === undefined) {
    return (
      <Empty icon={Table2} title="No list of objects at this tick">
        This tab shows an array, a Map or an entity table from the state, with one row for each element.
      </Empty>
    );
  }
  const { unhashedColumns = [] } = page;
  return (
    <div className="panel">
      <div className="toolbar">
        <RunSwitch />
        <select
          className="mono"
          aria-label="Collection"
          value={page.path}
          onChange={({ target }) => session.table.choose(target.value)}
        >
          {[...new Set([...page.candidates, page.path])].map((path) => (
            <option key={path} value={path}>
              {path}
            </option>
          ))}
        </select>
        <span className="dim">
          {page.cells ? `${plural(page.total, "cell")}, ${page.cells.type}` : plural(page.total, "row")}
        </span>
        {unhashedColumns.length > 0 && (
          <span className="tag ellipsis">
            not hashed{unhashedColumns.length < page.columns.length && `: ${unhashedColumns.join(", ")}`}
          </span>
        )}
        {page.hasMoreColumns && (
          <span className="tag" title="The state tree shows all of a row's fields.">
            first {page.columns.length} columns
          </span>
        )}
        {page.isTypedArray && <CellTools />}
      </div>
      {page.total === 0 ? (
        <Empty icon={Table2} title={`${page.path} is ${page.isAbsent ? "absent" : "empty"} at this tick`} />
      ) : (
        <FieldMenu>
          {page.cells && format !== "rows" ? (
            <CellGrid
              key={`${page.path} ${format} ${width}`}
              run={run}
              path={page.path}
              page={page.cells}
              layout={{ format, width }}
            />
          ) : (
            <EntityGrid key={page.path} page={page} />
          )}
        </FieldMenu>
      )}
    </div>
  );
}
