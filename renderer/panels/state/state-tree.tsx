import { ChevronRight } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { runLetter } from "../../format.ts";
import type { TreePage, TreeRow } from "../../protocol/views.ts";
import { useComparison } from "../../stores/comparison.ts";
import type { Run } from "../../stores/runs.ts";
import { select, setExpanded, useSelection } from "../../stores/selection.ts";
import { useWindows } from "../../stores/views.ts";
import { rowAt, RowList, type RowProps } from "../../widgets/row-list.tsx";
import { Value } from "../../widgets/value.tsx";
import { openFieldMenu } from "./field-menu.tsx";

const INDENT_PIXELS = 12;
/** Deeper rows indent no further, or a long linked list would leave the panel. */
const MAX_INDENT_LEVELS = 14;

/** One element for all rows, so that React need not render it again at each tick. */
const CHEVRON = <ChevronRight size={12} aria-hidden />;

function Row({ row, props, runIndex }: { row: TreeRow; props: RowProps; runIndex: number }): ReactNode {
  const differs = useComparison((state) => state.differing.has(row.path));
  const toggle = (): void => setExpanded([row.path], !row.expanded);
  const was = row.change?.before === undefined ? "" : `; it was ${row.change.before}`;
  return (
    <div
      {...props}
      style={{ ...props.style, paddingLeft: 4 + Math.min(row.depth, MAX_INDENT_LEVELS) * INDENT_PIXELS }}
      aria-level={row.depth + 1}
      aria-posinset={row.position + 1}
      aria-setsize={row.siblingCount}
      aria-expanded={row.expanded}
      data-path={row.path}
      onClick={() => {
        if (row.expanded === false || (row.expanded && props["aria-selected"])) toggle();
        select(row.path, runIndex);
      }}
      onContextMenu={(event) => openFieldMenu(event, row.path, runIndex)}
    >
      <span
        className="twisty"
        onClick={(event) => row.expanded !== undefined && (event.stopPropagation(), toggle())}
      >
        {row.expanded !== undefined && CHEVRON}
      </span>
      <span className="key">{row.label}</span> <Value value={row} />
      {row.change && (
        <span
          className="mark-changed"
          role="img"
          aria-label="changed"
          title={`Changed by the last tick${was}`}
        />
      )}
      {differs && (
        <span className="mark-differs" role="img" aria-label="differs" title="Differs from the other state">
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
  run: Run;
  runIndex: number;
  page: TreePage;
}): ReactNode {
  const { path, revealCount } = useSelection();
  const position = page.rows.findIndex((row) => row.path === path);
  const located = page.selected?.path === path ? page.selected?.index : undefined;
  const activeIndex = position < 0 ? located : page.start + position;

  /** On an object the arrows open and close it. On a plain value they are left to step the playhead. */
  function onKeyDown(event: KeyboardEvent): void {
    const row = rowAt(page, activeIndex ?? -1);
    if (row?.expanded === undefined || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const opens = { Enter: !row.expanded, ArrowRight: true, ArrowLeft: false }[event.key];
    if (opens === undefined || opens === row.expanded || event.repeat) return;
    event.preventDefault();
    setExpanded([row.path], opens);
  }

  return (
    <RowList
      role="tree"
      aria-label={`State of run ${runLetter(runIndex)}`}
      className={`mono run-${runIndex}`}
      page={page}
      activeIndex={activeIndex}
      revealKey={activeIndex === undefined ? undefined : revealCount}
      onWindow={(window) => useWindows.setState(({ trees }) => ({ trees: { ...trees, [run.id]: window } }))}
      onMove={(row) => select(row.path, runIndex)}
      onKeyDown={onKeyDown}
      onContextMenu={(event) =>
        event.target === event.currentTarget && path && openFieldMenu(event, path, runIndex)
      }
    >
      {(row, props, index) => <Row key={index} row={row} props={props} runIndex={runIndex} />}
    </RowList>
  );
}
