import { Eye, LoaderCircle, Save, TriangleAlert, X } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { CommandButton } from "../commands/command-button.tsx";
import { plural, runLetter } from "../format.ts";
import { reportErrors } from "../session/jobs.ts";
import { useSimulationFiles } from "../session/make-run.ts";
import { setRuns } from "../session/open.ts";
import { saveRun } from "../session/save.ts";
import { openRuns, useRuns, type Run } from "../stores/runs.ts";
import { RunBadge } from "../widgets/badges.tsx";
import { Button } from "../widgets/button.tsx";

function RunChip({ run, runIndex }: { run: Run; runIndex: number }): ReactNode {
  const { info, name } = run;
  const facts = [
    info.name,
    plural(info.lastTick - info.firstTick, "tick"),
    `seed ${info.seed}`,
    `recorded on ${info.engine}`,
  ];
  return (
    <li className="chip" title={[name, ...facts].join("\n")}>
      <RunBadge runIndex={runIndex} />
      <span className="ellipsis">{name}</span>
      {!info.complete && <span className="tag tag-warning">incomplete</span>}
      {!info.hasCode && <span className="tag">no code</span>}
      {run.isUnsaved && (
        <Button icon={Save} title={`Save ${name}`} onClick={() => void reportErrors(() => saveRun(run))}>
          Save
        </Button>
      )}
      <Button
        icon={X}
        label={`Close run ${runLetter(runIndex)}`}
        onClick={() => void setRuns(openRuns().filter(({ id }) => id !== run.id))}
      />
    </li>
  );
}

function WatchedFile(): ReactNode {
  const watched = useSimulationFiles((state) => state.watched);
  if (!watched) return null;
  const Icon = watched.failed ? TriangleAlert : Eye;
  return (
    <div className="chip" title="The replay runs again at each save of this file">
      <Icon size={14} className={watched.failed ? "danger" : "dim"} aria-hidden />
      <span className="ellipsis">
        {watched.failed ? "Last save failed:" : "Watching"} {watched.name}
      </span>
      <CommandButton id="stopWatching" icon={X} />
    </div>
  );
}

export function TopBar(): ReactNode {
  const { runs, opening } = useRuns();
  useEffect(() => {
    document.title = runs.length > 0 ? `${runs.map((run) => run.name).join(" and ")} – Retick` : "Retick";
  }, [runs]);
  return (
    <header className="top-bar">
      <h1>
        <img src="./icon.svg" alt="" width={18} height={18} />
        Retick
      </h1>
      <ul className="chips" aria-label="Open runs">
        {runs.map((run, runIndex) => (
          <RunChip key={run.id} run={run} runIndex={runIndex} />
        ))}
      </ul>
      {runs.length === 1 && <CommandButton id="compare" withText />}
      <WatchedFile />
      {opening && (
        <span className="chip dim" role="status">
          <LoaderCircle size={14} className="spin" aria-hidden /> Opening {opening}
        </span>
      )}
      <div className="tools">
        {runs.length > 0 && (
          <>
            <CommandButton id="open" />
            <CommandButton id="runOnFile" />
            <CommandButton id="record" />
            <span className="rule" />
          </>
        )}
        <CommandButton id="palette" />
        <CommandButton id="shortcuts" />
        <CommandButton id="theme" />
      </div>
    </header>
  );
}
