import { Grid3x3 } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { formatCount, runLetter } from "../../format.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { TreePage, TreeRow } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { rowAt, RowList, type RowProps } from "../../widgets/row-list.tsx";
import { FieldText, indentOf, togglesOnClick, togglesOnKey } from "../../widgets/tree-row.tsx";
import { unhashedMark } from "../../widgets/unhashed-mark.tsx";

const GRID_ICON = <Grid3x3 size={13} aria-hidden />;

function differsFrom(): string {
  const { pinned } = session.diff.state;
  return pinned ? `Differs from the pinned tick ${formatCount(pinned.tick)}` : "Differs from the other run";
}

interface TreeRowProps {
  row: TreeRow;
  props: RowProps;
  differs: boolean;
  runIndex: number;
}

function Row({ row, props, differs, runIndex }: TreeRowProps): ReactNode {
  const toggle = (): void => session.selection.setExpanded([row.path], !row.expanded);
  const showCells = (): void => {
    session.selection.select(row.path, runIndex);
    session.table.show(row.path);
  };
  const was = row.change?.before === undefined ? "" : `; it was ${row.change.before}`;
  return (
    <div
      {...props}
      style={{ ...props.style, paddingLeft: indentOf(row.depth) }}
      aria-level={row.depth + 1}
      aria-posinset={row.position + 1}
      aria-setsize={row.siblingCount}
      aria-expanded={row.expanded}
      data-path={row.path}
      onClick={() => {
        if (togglesOnClick(row.expanded, props["aria-selected"])) toggle();
        session.selection.select(row.path, runIndex);
      }}
      onContextMenu={() => session.selection.select(row.path, runIndex)}
    >
      <FieldText row={row} onToggle={toggle} />
      {row.kind === "binary" && (
        <span
          className="show-cells"
          title="Show as a grid or in hex"
          onClick={(event) => (event.stopPropagation(), showCells())}
        >
          {GRID_ICON}
        </span>
      )}
      {row.change && (
        <span
          className="mark-changed"
          role="img"
          aria-label="changed"
          title={`Changed by the last tick${was}`}
        />
      )}
      {row.unhashed && unhashedMark(row.unhashed)}
      {differs && (
        <span className="mark-differs" role="img" aria-label="differs" title={differsFrom()}>
          ≠
        </span>
      )}
    </div>
  );
}

export function StateTree({
  run,
  runIndex,
  page,
}: {
  run: ShownRun;
  runIndex: number;
  page: TreePage;
}): ReactNode {
  const path = usePart(session.selection, () => session.selection.pathIn(run));
  const revealCount = usePart(session.selection, (state) => state.revealCount);
  const differing = usePart(session.diff, () => session.diff.differingIn(run));
  const isBusy = usePart(session.views, (state) => state.isOpeningRows === true);
  const position = page.rows.findIndex((row) => row.path === path);
  const located = page.selected?.path === path ? page.selected?.index : undefined;
  const activeIndex = position < 0 ? located : page.start + position;

  function onKeyDown(event: KeyboardEvent): void {
    const row = rowAt(page, activeIndex ?? -1);
    if (!row || !togglesOnKey(event, row.expanded)) return;
    event.preventDefault();
    session.selection.setExpanded([row.path], !row.expanded);
  }

  return (
    <>
      {page.notice && <p className="strip">{page.notice}</p>}
      <RowList
        role="tree"
        aria-label={`State of run ${runLetter(runIndex)}`}
        aria-busy={isBusy}
        className={`mono run-${runIndex}`}
        page={page}
        activeIndex={activeIndex}
        revealKey={activeIndex === undefined ? undefined : revealCount}
        onWindow={(window) => session.views.scrollTree(run, window)}
        onMove={(row) => session.selection.select(row.path, runIndex)}
        onKeyDown={onKeyDown}
        onContextMenu={() => session.selection.activate(runIndex)}
      >
        {(row, props, index) => (
          <Row key={index} row={row} props={props} differs={differing.has(row.path)} runIndex={runIndex} />
        )}
      </RowList>
    </>
  );
}
