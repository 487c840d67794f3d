import { CircleDot, CircleSlash } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import type { StackFrame } from "retick";
import { CommandButton } from "../../commands/command-button.tsx";
import { formatCount } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { withExpanded } from "../../model/expanded-paths.ts";
import { valueOf } from "../../model/jobs.ts";
import type { ShownHit } from "../../model/line-hits.ts";
import { placeOf } from "../../model/log-lines.ts";
import { withRemedy } from "../../model/remedies.ts";
import type { SourcePlace } from "../../model/source.ts";
import { FIRST_WINDOW } from "../../model/views.ts";
import type { TreeRow } from "../../protocol/views.ts";
import { session, usePart } from "../../session.ts";
import { StatusBadge } from "../../widgets/badges.tsx";
import { Button } from "../../widgets/button.tsx";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { Prose } from "../../widgets/prose.tsx";
import { RowList } from "../../widgets/row-list.tsx";
import { FieldText, indentOf, togglesOnClick, togglesOnKey } from "../../widgets/tree-row.tsx";

function CallStack({ stack }: { stack: StackFrame[] }): ReactNode {
  const place = usePart(session.source, (state) => state.place);
  const shownFrame = stack.find(({ file, line }) => file === place?.file && line === place.line);
  return (
    <div className="hit-stack" role="group" aria-label="Call stack">
      {stack.map((frame, index) => (
        <Button
          key={index}
          aria-pressed={frame === shownFrame}
          title={`${frame.file}:${frame.line}`}
          onClick={() => session.source.look(frame)}
        >
          <b className="ellipsis">{frame.functionName === "eval" ? "" : frame.functionName}</b>
          <span>{placeOf(frame)}</span>
        </Button>
      ))}
    </div>
  );
}

interface LocalsProps {
  hit: ShownHit;
  expanded: string[];
  toggle(row: TreeRow): void;
}

function Locals({ hit, expanded, toggle }: LocalsProps): ReactNode {
  const [window, setWindow] = useState(FIRST_WINDOW);
  const [activePath, setActivePath] = useState<string>();
  const { value: page } = useWorkerQuery(hit.worker, "localRows", { expanded, window }, hit);
  if (!page) return null;
  if (page.total === 0) return <p className="dim source-note">This line has no local variables.</p>;
  const active = page.rows.find(({ path }) => path === activePath);
  function onKeyDown(event: KeyboardEvent): void {
    if (!active || !togglesOnKey(event, active.expanded)) return;
    event.preventDefault();
    toggle(active);
  }
  return (
    <RowList
      role="tree"
      aria-label="Locals"
      className="mono"
      page={page}
      activeIndex={active && page.start + page.rows.indexOf(active)}
      onWindow={setWindow}
      onMove={({ path }) => setActivePath(path)}
      onKeyDown={onKeyDown}
    >
      {(row, rowProps) => (
        <div
          key={row.path}
          {...rowProps}
          className="row tree-cell"
          style={{ ...rowProps.style, paddingLeft: indentOf(row.depth) }}
          aria-level={row.depth + 1}
          aria-expanded={row.expanded}
          data-path={row.path}
          onClick={() => {
            if (togglesOnClick(row.expanded, row === active)) toggle(row);
            setActivePath(row.path);
          }}
        >
          <FieldText row={row} onToggle={() => toggle(row)} />
        </div>
      )}
    </RowList>
  );
}

function NoHit({ hit, place }: { hit: ShownHit | undefined; place: SourcePlace }): ReactNode {
  const hasCondition = usePart(session.lineHits, (state) => state.condition !== "");
  if (!hit || hit.status.state === "running") return <Loading title={`Running to ${placeOf(place)}`} />;
  if (hit.status.state === "failed")
    return (
      <p role="alert" className="source-note source-warning">
        <Prose text={hit.status.message} />
      </p>
    );
  if (hit.status.state === "cancelled") {
    const again = (
      <Button tone="outline" onClick={() => session.lineHits.retry()}>
        Try again
      </Button>
    );
    return <Empty icon={CircleSlash} title="Cancelled" actions={again} />;
  }
  return (
    <Empty icon={CircleDot} title={`No hit in tick ${formatCount(hit.tick)}`}>
      {`Use the outer arrow buttons to go to the previous or next tick in which the line ran${hasCondition ? " while the condition was true" : ""}.`}
    </Empty>
  );
}

/** One hit of the selected line in the playhead's tick, with its call stack and its locals. */
export function HitView({ place }: { place: SourcePlace }): ReactNode {
  const shown = usePart(session.lineHits, (state) => state.hit);
  const isStale = usePart(session.playback, ({ tick }) => tick !== shown?.tick);
  // It outlives a tick without hits, so that the same fields are open at the next one.
  const [expanded, setExpanded] = useState<string[]>([]);
  const toggle = (row: TreeRow): void => setExpanded(withExpanded(expanded, [row.path], !row.expanded));
  const hit = valueOf(shown?.status);
  return (
    <div className="panel source-hit" role="group" aria-label="Hits of the line">
      <div className="toolbar">
        <CommandButton id="previousHitTick" />
        <CommandButton id="previousHit" />
        <span className="grow ellipsis hit-position" role="status">
          {hit?.count ? `Hit ${formatCount(hit.index + 1)} of ${formatCount(hit.count)}` : placeOf(place)}
          {shown && hit?.count && isStale ? ` in tick ${formatCount(shown.tick)}` : ""}
        </span>
        {hit && hit.status !== "verified" && <StatusBadge status={hit.status} />}
        <CommandButton id="nextHit" />
        <CommandButton id="nextHitTick" />
      </div>
      {hit && hit.sentences.length > 0 && (
        <p className="source-note source-warning">
          <Prose text={withRemedy(hit.sentences.join(" "), hit.remedyCode)} />
        </p>
      )}
      {shown && hit?.count ? (
        <>
          <Locals hit={shown} expanded={expanded} toggle={toggle} />
          <CallStack stack={hit.stack} />
        </>
      ) : (
        <NoHit hit={shown} place={place} />
      )}
    </div>
  );
}
