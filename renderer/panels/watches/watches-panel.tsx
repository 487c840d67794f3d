import { ChartLine, Eye, Plus, X } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { formatCount, runLetter } from "../../format.ts";
import { logKey } from "../../model/notes.ts";
import { plotKey } from "../../model/plots.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { Watch } from "../../model/settings.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { RunBadge } from "../../widgets/badges.tsx";
import { Button } from "../../widgets/button.tsx";
import { Empty } from "../../widgets/empty.tsx";
import { useLogLines } from "../shared/log-line-row.tsx";
import { LogLineWatch } from "./log-line-watch.tsx";
import { unhashedMark } from "../../widgets/unhashed-mark.tsx";
import { Plot } from "./plot.tsx";

function CurrentValue({ run, expression }: { run: ShownRun; expression: string }): ReactNode {
  const value = usePart(session.views, (state) =>
    state.views[run.id]?.watches.find((watch) => watch.expression === expression),
  );
  return (
    <>
      <span className={`ellipsis ${value?.failed ? "danger" : ""}`} title={value?.text}>
        {value?.text}
      </span>
      {value?.unhashed && unhashedMark()}
      {value?.earlierTick !== undefined && (
        <span
          className="watch-earlier"
          title="Without the run's own code, only the states in the file can be read."
        >
          {` at tick ${formatCount(value.earlierTick)}`}
        </span>
      )}
    </>
  );
}

function WatchPlot({ runs, expression }: { runs: ShownRun[]; expression: string }): ReactNode {
  const all = usePart(session.plots);
  useEffect(() => runs.forEach((run) => void session.plots.start(run, expression)), [runs, expression]);
  const plots = runs.map((run) => all[plotKey(run, expression)]);
  const remarks = plots.flatMap((plot, runIndex) => {
    const prefix = runs.length > 1 ? `${runLetter(runIndex)}: ` : "";
    const doubt = plot?.samples.doubt;
    if (plot?.status.state === "failed") return prefix + plot.status.message;
    if (plot?.status.state === "cancelled") return `${prefix}cancelled`;
    if (plot?.status.state === "done" && plot.status.value.length > 0)
      return prefix + plot.status.value.join(" ");
    return doubt ? `${prefix}${doubt.status} from tick ${formatCount(doubt.tick)}` : [];
  });
  return (
    <div className="watch-plot">
      <Plot
        expression={expression}
        series={plots.map((plot) => plot?.samples ?? { ticks: [], values: [] })}
      />
      {remarks.length > 0 && (
        <small className="ellipsis" title={remarks.join("\n")}>
          {remarks.join(" · ")}
        </small>
      )}
    </div>
  );
}

function WatchRow({ watch: { expression, plotted }, runs }: { watch: Watch; runs: ShownRun[] }): ReactNode {
  return (
    <li className={`watch ${plotted ? "watch-plotted" : ""}`} aria-label={expression}>
      <div className="watch-text mono">
        <b className="ellipsis" title={expression}>
          {expression}
        </b>
        {runs.map((run, runIndex) => (
          <div key={run.id}>
            {runs.length > 1 && <RunBadge runIndex={runIndex} />}
            <CurrentValue run={run} expression={expression} />
          </div>
        ))}
      </div>
      {plotted && <WatchPlot runs={runs} expression={expression} />}
      <div className="tools">
        <Button
          icon={ChartLine}
          label={`Plot ${expression}`}
          aria-pressed={plotted}
          onClick={() => session.notes.setWatch({ expression, plotted: !plotted })}
        />
        <Button
          icon={X}
          label={`Remove ${expression}`}
          onClick={() => session.notes.removeWatch(expression)}
        />
      </div>
    </li>
  );
}

export function WatchesPanel(): ReactNode {
  const watches = usePart(session.notes, (state) => state.watches);
  const logLines = useLogLines();
  const runs = useShownRuns();
  const [draft, setDraft] = useState("");
  return (
    <div className="panel">
      <form
        className="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          if (draft.trim()) session.notes.setWatch({ expression: draft.trim(), plotted: true });
          setDraft("");
        }}
      >
        <input
          className="mono grow"
          aria-label="Watch expression"
          placeholder="A path, or an expression that uses state, input, events and tick"
          spellCheck={false}
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
        <Button type="submit" icon={Plus} label="Add the watch" />
      </form>
      {watches.length + logLines.length === 0 && (
        <Empty icon={Eye} title="No watches yet">
          Type an expression above, or select a field and press <kbd>P</kbd> to plot it over the whole run.
        </Empty>
      )}
      {watches.length + logLines.length > 0 && (
        <ul className="scroll" aria-label="Watches">
          {watches.map((watch) => (
            <WatchRow key={watch.expression} watch={watch} runs={runs} />
          ))}
          {logLines.map((log) => (
            <LogLineWatch key={logKey(log)} log={log} runs={runs} />
          ))}
        </ul>
      )}
    </div>
  );
}
