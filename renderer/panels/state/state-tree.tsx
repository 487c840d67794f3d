import { ChevronRight } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { formatCount, runLetter } from "../../format.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { TreePage, TreeRow } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { rowAt, RowList, type RowProps } from "../../widgets/row-list.tsx";
import { Value } from "../../widgets/value.tsx";

const INDENT_PIXELS = 12;
/** Deeper rows indent no further, or a long linked list would leave the panel. */
const MAX_INDENT_LEVELS = 14;

/** One element for all rows, so that React need not render it again at each tick. */
const CHEVRON = <ChevronRight size={12} aria-hidden />;

function differsFrom(): string {
  const { pinned } = session.diff.state;
  return pinned ? `Differs from the pinned tick ${formatCount(pinned.tick)}` : "Differs from the other run";
}

interface TreeRowProps {
  row: TreeRow;
  props: RowProps;
  run: ShownRun;
  runIndex: number;
}

function Row({ row, props, run, runIndex }: TreeRowProps): ReactNode {
  const differs = usePart(session.diff, () => session.diff.differingIn(run).has(row.path));
  const toggle = (): void => session.selection.setExpanded([row.path], !row.expanded);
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
        session.selection.select(row.path, runIndex);
      }}
      onContextMenu={() => session.selection.select(row.path, runIndex)}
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
  const { path, revealCount } = usePart(session.selection);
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
    session.selection.setExpanded([row.path], opens);
  }

  return (
    <RowList
      role="tree"
      aria-label={`State of run ${runLetter(runIndex)}`}
      className={`mono run-${runIndex}`}
      page={page}
      activeIndex={activeIndex}
      revealKey={activeIndex === undefined ? undefined : revealCount}
      onWindow={(window) => session.views.scrollTree(run, window)}
      onMove={(row) => session.selection.select(row.path, runIndex)}
      onKeyDown={onKeyDown}
      onContextMenu={() => session.selection.activate(runIndex)}
    >
      {(row, props, index) => <Row key={index} row={row} props={props} run={run} runIndex={runIndex} />}
    </RowList>
  );
}
