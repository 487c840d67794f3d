// The parts of a log line's row that the Source, Watches and Console panels share.
import { ChartLine, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "../../format.ts";
import { useWorkerQuery } from "../../link/use-worker-query.ts";
import { type Logged, loggedKey, placeOf } from "../../model/log-lines.ts";
import { withRemedy } from "../../model/remedies.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { StoredLogLine } from "../../model/settings.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";

const NONE: StoredLogLine[] = [];

export const useLogLines = (): StoredLogLine[] => usePart(session.notes, (state) => state.logLines ?? NONE);

export const titleOf = ({ expression, condition }: StoredLogLine): string =>
  condition ? `${expression} if ${condition}` : expression;

/** A note about a log's values, or an empty string. */
export function remarkOn(logged: Logged | undefined): string {
  const status = logged?.status;
  if (status?.state === "failed") return status.message;
  if (status?.state === "cancelled") return "Logging was cancelled before it reached the end of the run.";
  return status?.state === "done"
    ? withRemedy(status.value.sentences.join(" "), status.value.remedyCode)
    : "";
}

/** The values at the playhead, and a button with the count of all that shows them in the Console. */
export function LoggedValues({ run, log }: { run: ShownRun; log: StoredLogLine }): ReactNode {
  const key = loggedKey(run, log);
  const logged = usePart(session.logLines, (all) => all[key]);
  const tick = usePart(session.playback, (state) => state.tick);
  const { value: text } = useWorkerQuery(run.reader, "loggedText", { key, tick }, logged?.ticks.length);
  if (!logged) return <span className="dim">needs the simulation's code</span>;
  const { state } = logged.status;
  return (
    <>
      <span className={`grow ellipsis ${text === undefined ? "dim" : ""}`} title={text}>
        {text ?? (state === "done" && !logged.status.value.isCut ? "no hit in this tick" : "")}
      </span>
      <Button
        className="dim"
        title="Show the values in the Console"
        onClick={() => session.preferences.showTab("console")}
      >
        {plural(logged.ticks.length, "hit") + (state === "running" ? "…" : "")}
      </Button>
      {(state === "failed" || state === "cancelled") && (
        <Button icon={RotateCw} label="Try again" onClick={() => session.logLines.restart(run, log)} />
      )}
    </>
  );
}

export function LogLineTools({ log }: { log: StoredLogLine }): ReactNode {
  const name = `${placeOf(log)} ${titleOf(log)}`;
  function togglePlot(): void {
    session.notes.setLogLine({ ...log, plotted: !log.plotted });
    if (!log.plotted) session.preferences.showTab("watches");
  }
  return (
    <div className="tools">
      <Button icon={ChartLine} label={`Plot ${name}`} aria-pressed={log.plotted} onClick={togglePlot} />
      <Button icon={X} label={`Remove ${name}`} onClick={() => session.notes.removeLogLine(log)} />
    </div>
  );
}
