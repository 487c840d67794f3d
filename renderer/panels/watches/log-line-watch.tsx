import { useMemo, type ReactNode } from "react";
import { runLetter } from "../../format.ts";
import { type Logged, loggedKey, placeIn, placeOf } from "../../model/log-lines.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { StoredLogLine } from "../../model/settings.ts";
import type { Samples } from "../../protocol/views.ts";
import { session, useActiveRun, usePart } from "../../session.ts";
import { RunBadge } from "../../widgets/badges.tsx";
import { keepFocusAway } from "../../widgets/button.tsx";
import { LoggedValues, LogLineTools, remarkOn, titleOf } from "../shared/log-line-row.tsx";
import { Plot } from "./plot.tsx";

/** A line joins the values only where there is exactly one for each tick. */
function samplesOf(logged: Logged | undefined): Samples {
  const samples: Samples = { ticks: [], values: [] };
  logged?.ticks.forEach((tick, index, ticks) => {
    const next = ticks[index + 1] ?? tick + 1;
    samples.ticks.push(tick, ...(next > tick + 1 ? [tick + 1] : []));
    samples.values.push(logged.numbers[index], ...(next > tick + 1 ? [null] : []));
    samples.isSparse ||= next !== tick + 1 || ticks.length === 1;
  });
  return samples;
}

export function LogLineWatch({ log, runs }: { log: StoredLogLine; runs: ShownRun[] }): ReactNode {
  const all = usePart(session.logLines);
  const series = useMemo(
    () => (log.plotted ? runs.map((run) => samplesOf(all[loggedKey(run, log)])) : []),
    [all, runs, log],
  );
  const remarks = runs.flatMap((run, runIndex) => {
    const remark = remarkOn(all[loggedKey(run, log)]);
    return remark ? (runs.length > 1 ? `${runLetter(runIndex)}: ` : "") + remark : [];
  });
  const place = placeIn(all, useActiveRun(), log);
  const name = `${placeOf(place)} ${titleOf(log)}`;
  const note = remarks.length > 0 && (
    <small className="watch-remark ellipsis" title={remarks.join("\n")}>
      {remarks.join(" · ")}
    </small>
  );
  return (
    <li className={`watch watch-log ${log.plotted ? "watch-plotted" : ""}`} aria-label={name}>
      <div className="watch-text mono">
        <b className="ellipsis">
          <button
            className="ellipsis"
            title={`${name}\nShow it in the source`}
            onMouseDown={keepFocusAway}
            onClick={() => session.source.show(place)}
          >
            <span className="dim">{placeOf(place)}</span> {titleOf(log)}
          </button>
        </b>
        {runs.map((run, runIndex) => (
          <div key={run.id}>
            {runs.length > 1 && <RunBadge runIndex={runIndex} />}
            <LoggedValues run={run} log={log} />
          </div>
        ))}
        {!log.plotted && note}
      </div>
      {log.plotted && (
        <div className="watch-plot">
          <Plot expression={name} series={series} />
          {note}
        </div>
      )}
      <LogLineTools log={log} />
    </li>
  );
}
