import { describeComparableTicks, nextComparableTick, type Subtree } from "#internal";
import { Equal, PinOff, TriangleAlert, Unlink } from "lucide-react";
import { useState, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { formatCount, plural } from "../../format.ts";
import type { DiffSide, ShownDiff } from "../../model/diff.ts";
import { valueOf } from "../../model/jobs.ts";
import type { DiffRow } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { RunBadge, StatusBadge } from "../../widgets/badges.tsx";
import { Button, keepFocusAway } from "../../widgets/button.tsx";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { rowAt, RowList } from "../../widgets/row-list.tsx";
import { SideValue } from "../../widgets/value.tsx";
import { FieldMenu } from "../shared/field-menu.tsx";

function Cell({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <span role="gridcell" className={className} title={text}>
      {text}
    </span>
  );
}

function SideCell({ row, runIndex }: { row: DiffRow; runIndex: number }): ReactNode {
  const [text, other] = runIndex === 0 ? [row.a, row.b] : [row.b, row.a];
  if (text === undefined) return <Cell text="–" className="dim" />;
  return (
    <span role="gridcell" className={`ink-${runIndex}`}>
      <SideValue text={text} other={other} />
    </span>
  );
}

function SideHeader({
  side,
  runIndex,
  isPinned,
}: {
  side: DiffSide;
  runIndex: number;
  isPinned: boolean;
}): ReactNode {
  return (
    <span role="columnheader" className="side-header" title={side.name}>
      {isPinned ? `Tick ${formatCount(side.tick)}` : <RunBadge runIndex={runIndex} />}
      {(side.status === "mismatch" || side.status === "unverified") && <StatusBadge status={side.status} />}
    </span>
  );
}

function Subtrees({ subtrees, onChoose }: { subtrees: Subtree[]; onChoose(index: number): void }): ReactNode {
  const width = `${formatCount(subtrees[0].count).length}ch`;
  return (
    <div className="subtrees mono" role="group" aria-label="Changes by subtree">
      {subtrees.map(({ path, count, firstIndex }) => (
        <button
          key={path}
          title={`Go to the first change in ${path}`}
          onMouseDown={keepFocusAway}
          onClick={() => onChoose(firstIndex)}
        >
          <span className="dim" style={{ width }}>
            {formatCount(count)}
          </span>{" "}
          <span className="ellipsis">{path}</span>
        </button>
      ))}
    </div>
  );
}

function Changes({ diff, isPinned }: { diff: ShownDiff; isPinned: boolean }): ReactNode {
  const path = usePart(session.selection, (state) => state.path);
  // The keyboard's place, for when its row has scrolled out of the fetched ones.
  const [cursor, setCursor] = useState<{ index: number; path: string }>();
  const [jump, setJump] = useState<{ index: number }>();
  const runIndex = usePart(session.selection, (state) => state.runIndex);
  // With a pinned tick, the tree shows B.
  const pathOf = (row: DiffRow): string =>
    isPinned || runIndex === 1 ? (row.pathInB ?? row.path) : row.path;
  const position = diff.page.rows.findIndex((row) => pathOf(row) === path);
  const isScrolledAway = cursor && cursor.path === path && !rowAt(diff.page, cursor.index);
  const activeIndex = position >= 0 ? diff.page.start + position : isScrolledAway ? cursor.index : undefined;
  function choose(row: DiffRow, index: number): void {
    setCursor({ index, path: pathOf(row) });
    session.selection.reveal(
      pathOf(row),
      isPinned ? undefined : row.a === undefined ? 1 : row.b === undefined ? 0 : undefined,
      undefined,
      isPinned ? undefined : [row.path, row.pathInB ?? row.path],
    );
  }
  const header = (
    <>
      <span role="columnheader">Field</span>
      {diff.sides.map((side, runIndex) => (
        <SideHeader key={runIndex} side={side} runIndex={runIndex} isPinned={isPinned} />
      ))}
      <span role="columnheader">Change</span>
    </>
  );
  const list = (
    <RowList
      role="grid"
      aria-label="Differences"
      className="mono diff-list"
      header={header}
      page={diff.page}
      activeIndex={activeIndex}
      jump={jump}
      onWindow={(window) => session.diff.scroll(window)}
      onMove={choose}
    >
      {(row, props, index) => (
        <div
          key={index}
          {...props}
          onClick={() => choose(row, index)}
          onContextMenu={() => session.selection.select(pathOf(row))}
        >
          <Cell text={row.pathInB ? `${row.path} (${row.pathInB} in B)` : row.path} />
          <SideCell row={row} runIndex={0} />
          <SideCell row={row} runIndex={1} />
          <Cell text={row.detail ?? row.kind} className="dim" />
        </div>
      )}
    </RowList>
  );
  return (
    <>
      {diff.subtrees && <Subtrees subtrees={diff.subtrees} onChoose={(index) => setJump({ index })} />}
      {list}
    </>
  );
}

function NoChanges({
  diff,
  isPinned,
  isFiltered,
}: {
  diff: ShownDiff;
  isPinned: boolean;
  isFiltered: boolean;
}): ReactNode {
  const firstTick = usePart(session.comparison, (state) => state.ranges.at(0)?.firstTick);
  const title = isFiltered
    ? "No differences beyond the tolerance and ignored paths"
    : "The states are the same";
  const jump = !isPinned && firstTick !== undefined && (
    <Button tone="outline" onClick={() => session.playback.seek(firstTick)}>
      Go to tick {formatCount(firstTick)}, where they diverge
    </Button>
  );
  const mismatch = diff.sides.find(({ status }) => status === "mismatch");
  if (mismatch)
    return (
      <Empty icon={TriangleAlert} title="The differences are not known" actions={jump}>
        The state shown for tick {formatCount(mismatch.tick)} of {mismatch.name} is a mismatch: re-simulation
        produced a different state from the one that was recorded.
      </Empty>
    );
  return (
    <Empty icon={Equal} title={title} actions={jump}>
      {isPinned && "Move the playhead to compare another tick with the pinned one."}
      {!isPinned &&
        diff.sides[0].tick < (firstTick ?? -1) &&
        "At this tick, Export diff saves the first difference instead."}
    </Empty>
  );
}

function Gap({ reason, isPinned }: { reason: string; isPinned: boolean }): ReactNode {
  const tick = usePart(session.playback, (state) => state.tick);
  const differences = usePart(session.comparison, (state) => valueOf(state.differences));
  const ranges = isPinned ? undefined : differences?.comparableRanges;
  const nextTick = ranges && nextComparableTick(ranges, tick);
  const jump = nextTick !== undefined && nextTick !== tick && (
    <Button tone="outline" onClick={() => session.playback.seek(nextTick)}>
      Go to tick {formatCount(nextTick)}
    </Button>
  );
  return (
    <Empty icon={Unlink} title="Nothing to compare at this tick" actions={jump}>
      {reason} {ranges && describeComparableTicks(ranges, tick)}
    </Empty>
  );
}

function Body({ isPinned, isFiltered }: { isPinned: boolean; isFiltered: boolean }): ReactNode {
  const diff = usePart(session.diff, (state) => state.diff);
  const error = usePart(session.diff, (state) => state.error);
  const gap = usePart(session.diff, (state) => state.gap);
  if (error)
    return (
      <Empty icon={TriangleAlert} tone="error" title="The states cannot be compared">
        {error}
      </Empty>
    );
  if (gap) return <Gap reason={gap} isPinned={isPinned} />;
  if (!diff) return <Loading title="Comparing" />;
  return diff.page.total === 0 ? (
    <NoChanges diff={diff} isPinned={isPinned} isFiltered={isFiltered} />
  ) : (
    <Changes diff={diff} isPinned={isPinned} />
  );
}

function Summary(): ReactNode {
  const diff = usePart(session.diff, (state) => state.diff);
  if (!diff) return null;
  const [a, b] = diff.sides.map((side) => formatCount(side.tick));
  return (
    <span className="dim ellipsis">
      {plural(diff.page.total, "change")} {a === b ? `at tick ${a}` : `from tick ${a} to ${b}`}
    </span>
  );
}

export function DiffPanel(): ReactNode {
  const isPinned = usePart(session.diff, (state) => state.pinned !== undefined);
  const isFiltered = usePart(
    session.notes,
    ({ diffSettings }) => diffSettings.tolerance > 0 || diffSettings.ignore.length > 0,
  );
  return (
    <section className="panel" aria-label="Diff">
      <header className="panel-header">
        <h2>Diff</h2>
        <Summary />
        <div className="tools">
          {isPinned && <Button icon={PinOff} label="Unpin the tick" onClick={() => session.diff.unpin()} />}
          <CommandButton id="diffSettings" aria-pressed={isFiltered} />
          <CommandButton id="exportDiff" tone="outline" withText />
        </div>
      </header>
      <FieldMenu>
        <Body isPinned={isPinned} isFiltered={isFiltered} />
      </FieldMenu>
    </section>
  );
}
