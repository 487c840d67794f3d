import { CircleCheck, CircleHelp, EqualNot, LoaderCircle, TriangleAlert, X } from "lucide-react";
import { useMemo, type PointerEvent, type ReactNode } from "react";
import { plural, runLetter } from "../../format.ts";
import { type JobStatus, valueOf } from "../../model/jobs.ts";
import type { MatchAnswer } from "../../model/match.ts";
import { contains } from "../../model/playback.ts";
import { session, usePart } from "../../session.ts";
import { Button, keepFocusAway } from "../../widgets/button.tsx";
import { Prose } from "../../widgets/prose.tsx";
import { percentOf, rangeStyle, tickUnder } from "../shared/tick-axis.ts";
import { buildRunRows, rangesInView, type RunRow } from "./run-rows.ts";

const VERDICT_ICONS = { same: CircleCheck, different: EqualNot, undecided: CircleHelp };
const MARK_ICONS = { differs: EqualNot, warning: TriangleAlert, plain: undefined };
const UNFINISHED = {
  running: "Comparing all runs…",
  cancelled: "Comparing all runs was cancelled.",
  failed: "Comparing all runs failed.",
};

function Verdict({ status }: { status: JobStatus<MatchAnswer> }): ReactNode {
  const answer = valueOf(status);
  const isRunning = status.state === "running";
  const Icon = answer ? VERDICT_ICONS[answer.verdict] : isRunning ? LoaderCircle : CircleHelp;
  const noteCount = answer?.caveats.length ?? 0;
  return (
    <div className="match-verdict" data-verdict={answer?.verdict}>
      <Icon size={14} className={isRunning ? "spin" : undefined} aria-hidden />
      <b className="ellipsis" title={answer?.summary}>
        <Prose text={status.state === "done" ? status.value.summary : UNFINISHED[status.state]} />
      </b>
      {!isRunning && (
        <Button title="Show the Match tab" onClick={() => session.preferences.showTab("match")}>
          {noteCount > 0 ? `Details and ${plural(noteCount, "note")}` : "Details"}
        </Button>
      )}
    </div>
  );
}

function Track({ row }: { row: RunRow }): ReactNode {
  const visible = usePart(session.playback, (state) => state.visible);
  function seek(event: PointerEvent): void {
    if (event.type === "pointerdown" && event.button === 0)
      event.currentTarget.setPointerCapture(event.pointerId);
    if (event.currentTarget.hasPointerCapture(event.pointerId))
      session.playback.seek(tickUnder(event, event.currentTarget, visible));
  }
  return (
    <div className="run-track" onPointerDown={seek} onPointerMove={seek}>
      {rangesInView(row.ranges, visible).map((range) => (
        <div key={range.firstTick} className="run-range" style={rangeStyle(visible, range)} />
      ))}
      {rangesInView(row.divergentRanges, visible).map((range) => (
        <div key={range.firstTick} className="run-divergence" style={rangeStyle(visible, range)} />
      ))}
    </div>
  );
}

function Mark({ row: { mark, tone, split } }: { row: RunRow }): ReactNode {
  if (!mark) return null;
  const Icon = MARK_ICONS[tone];
  const content = (
    <>
      {Icon && <Icon size={11} aria-hidden />}
      {mark.text}
    </>
  );
  return split ? (
    <button
      className="run-mark"
      title={mark.title}
      onMouseDown={keepFocusAway}
      onClick={() => void session.match.show(split)}
    >
      {content}
    </button>
  ) : (
    <span className="run-mark" title={mark.title}>
      {content}
    </span>
  );
}

/** The name is part of the button for B, so that a click on it compares the run with A. */
function RunLane({ row, shownIndex }: { row: RunRow; shownIndex: number }): ReactNode {
  const { run, name } = row;
  const label = <span className="ellipsis">{name}</span>;
  return (
    <li data-tone={row.tone} className={shownIndex < 0 ? undefined : `run-${shownIndex}`}>
      <div className="run-name">
        {run ? (
          [0, 1].map((runIndex) => (
            <button
              key={runIndex}
              aria-label={`Show ${name} as ${runLetter(runIndex)}`}
              title={`Show ${name} as ${runLetter(runIndex)}`}
              aria-pressed={runIndex === shownIndex}
              onMouseDown={keepFocusAway}
              onClick={() => void session.runs.showAt(runIndex, run.id)}
            >
              <span className="run-badge">{runLetter(runIndex)}</span>
              {runIndex === 1 && label}
            </button>
          ))
        ) : (
          <span className="run-unopened">{label}</span>
        )}
        <Mark row={row} />
        {run && (
          <button
            className="run-close"
            aria-label={`Close ${name}`}
            title={`Close ${name}`}
            onMouseDown={keepFocusAway}
            onClick={() => void session.runs.close(run.id)}
          >
            <X size={11} aria-hidden />
          </button>
        )}
      </div>
      <Track row={row} />
    </li>
  );
}

function Playhead(): ReactNode {
  const { tick, visible } = usePart(session.playback);
  return (
    <div className="run-playhead">
      {contains(visible, tick) && <div style={{ left: percentOf(visible, tick) }} />}
    </div>
  );
}

/** For a match: its verdict, and a lane for each file under the timeline's own. */
export function RunLanes(): ReactNode {
  const status = usePart(session.match, (state) => state.status);
  const { all, shown, unopened } = usePart(session.runs);
  const rows = useMemo(() => buildRunRows(all, unopened, valueOf(status)), [all, unopened, status]);
  if (!status) return null;
  return (
    <section className="run-lanes" aria-label="All runs">
      <Verdict status={status} />
      <ul aria-label="Runs">
        {rows.map((row) => (
          <RunLane key={row.key} row={row} shownIndex={shown.findIndex(({ id }) => id === row.key)} />
        ))}
      </ul>
      <Playhead />
    </section>
  );
}
