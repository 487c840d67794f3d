import { LoaderCircle, TriangleAlert, Waypoints } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef } from "react";
import type { WhyKind } from "retick";
import { baseName, formatCount } from "../../format.ts";
import { firstAnswerOf, type WhyRow, whyRowsOf } from "../../model/why.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { Button, keepFocusAway } from "../../widgets/button.tsx";
import { Empty } from "../../widgets/empty.tsx";
import { Prose } from "../../widgets/prose.tsx";
import { indentOf, togglesOnKey, twisty } from "../../widgets/tree-row.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";
import { SourceView } from "../shared/source-view.tsx";

const LABELS: Partial<Record<WhyKind, string>> = {
  input: "input",
  config: "config",
  random: "random",
  ambient: "ambient",
  constant: "constant",
  lost: "origin unknown",
};
const MAX_LISTED_INPUTS = 6;

const idOf = (key: string): string => `why-${key}`;

function RowText({ row }: { row: WhyRow }): ReactNode {
  if (row.type === "branch") {
    const { kind, code, text } = row.branch;
    return kind === "place" ? (
      <span className="dim">what selected {text || code}</span>
    ) : (
      <>
        <span className="dim">because</span> {code} <span className="dim">was</span> {text}
      </>
    );
  }
  if (row.type === "more") return <span className="dim">Follow {row.step.path} further</span>;
  const { kind, path, text, note } = row.step;
  return (
    <>
      <span className={kind === "write" ? "why-path" : undefined}>{path}</span> <span className="dim">=</span>{" "}
      {text} {LABELS[kind] && <span className={`why-label why-${kind}`}>{LABELS[kind]}</span>}{" "}
      {note && (
        <span className="dim" title={note}>
          {note}
        </span>
      )}
    </>
  );
}

function Row({ row, isSelected }: { row: WhyRow; isSelected: boolean }): ReactNode {
  const { why } = session;
  const { key, level, type, isOpen, status, source, tick } = row;
  function onClick(): void {
    why.select(row);
    if (isOpen === false) void why.toggle(row);
  }
  return (
    <div
      id={idOf(key)}
      role="treeitem"
      className="why-row mono"
      aria-level={level + 1}
      aria-expanded={isOpen}
      aria-selected={isSelected}
      style={{ paddingLeft: indentOf(level) }}
      onClick={onClick}
      onDoubleClick={() => why.showInSource(row)}
    >
      {twisty(isOpen, () => void why.toggle(row))}
      <span className="why-text ellipsis">
        <RowText row={row} />{" "}
        {status?.state === "failed" && <span className="why-failure">{status.message}</span>}
      </span>
      {status?.state === "running" && <LoaderCircle size={12} className="spin" aria-label="Tracing" />}
      {type !== "more" && source && (
        <button
          className="why-source dim"
          tabIndex={-1}
          title={`Open ${source.file}:${source.line} in the Source panel`}
          onMouseDown={keepFocusAway}
          onClick={(event) => (event.stopPropagation(), why.showInSource(row))}
        >
          {baseName(source.file)}:{source.line}
        </button>
      )}
      <span className="why-tick dim">
        {type === "step" && row.step.kind !== "constant" && `tick ${formatCount(tick)}`}
      </span>
    </div>
  );
}

function Trail({
  rows,
  selected,
  runIndex,
}: {
  rows: WhyRow[];
  selected: WhyRow;
  runIndex: number;
}): ReactNode {
  const { why } = session;
  const { path, tick } = why.state.question!;
  const list = useRef<HTMLDivElement>(null);
  useEffect(
    () => list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" }),
    [selected.key],
  );
  const inputs = [
    ...new Map(
      rows.flatMap((row) =>
        row.type === "step" && row.step.kind === "input"
          ? [[`${row.step.path} at tick ${formatCount(row.tick)}`, row] as const]
          : [],
      ),
    ),
  ];
  const notices = [...new Set(rows.flatMap(({ view }) => view.notices))];

  function onKeyDown(event: KeyboardEvent): void {
    const next = rows[rows.indexOf(selected) + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN)] as
      WhyRow | undefined;
    if (next) why.select(next);
    else if (togglesOnKey(event, selected.isOpen)) void why.toggle(selected);
    else return;
    event.preventDefault();
  }

  return (
    <div className="side-by-side">
      <div className="panel why">
        <div className="toolbar">
          <b className="ellipsis">
            {path} at tick {formatCount(tick)}
          </b>
          <div className="why-inputs" role="group" aria-label="Inputs that affected it">
            {inputs.slice(0, MAX_LISTED_INPUTS).map(([label, row]) => (
              <Button key={label} tone="outline" onClick={() => why.select(row)}>
                {label}
              </Button>
            ))}
          </div>
        </div>
        <div
          ref={list}
          className="why-rows"
          role="tree"
          aria-label="Why"
          aria-activedescendant={idOf(selected.key)}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          {rows.map((row) => (
            <Row key={row.key} row={row} isSelected={row === selected} />
          ))}
        </div>
        {notices.length > 0 && (
          <p className="why-notices dim">
            <Prose text={notices.join(" ")} />
          </p>
        )}
      </div>
      {selected.stack.length > 0 && (
        <SourceView
          key={`${selected.key} ${selected.stack.length}`}
          source={{
            stack: selected.stack.slice(
              Math.max(
                0,
                selected.stack.findIndex(
                  ({ file, line }) => file === selected.source?.file && line === selected.source.line,
                ),
              ),
            ),
            files: selected.view.files,
          }}
          runIndex={runIndex}
          tick={selected.tick}
          onOwnPackages={() => void why.retry()}
        />
      )}
    </div>
  );
}

export function WhyPanel(): ReactNode {
  const state = usePart(session.why, (all) => all);
  const runs = useShownRuns();
  const rows = useMemo(() => whyRowsOf(state), [state]);
  const { question } = state;
  const status = firstAnswerOf(state);
  if (!question || !status) {
    return (
      <Empty icon={Waypoints} title="Why does a field have its value?">
        Select a field and press <kbd>Y</kbd> to trace the writes that produced its value, back to inputs,
        random numbers and constants.
      </Empty>
    );
  }
  if (status.state !== "done")
    return (
      <Unfinished
        status={status}
        runningTitle={`Tracing ${question.path}`}
        retry={() => void session.why.retry()}
      />
    );
  if (rows.length === 0) {
    return (
      <Empty icon={TriangleAlert} title={`${question.path} cannot be traced`}>
        {status.value.notices.join(" ")}
      </Empty>
    );
  }
  // A row that has been replaced or closed hands the selection to the nearest one above it.
  const selected = rows.findLast(({ key }) => `${state.selected}.`.startsWith(`${key}.`)) ?? rows[0];
  return (
    <Trail rows={rows} selected={selected} runIndex={runs.findIndex(({ id }) => id === question.runId)} />
  );
}
