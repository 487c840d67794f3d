import { Eye, LoaderCircle, Save, TriangleAlert, X } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { CommandButton } from "../commands/command-button.tsx";
import { plural, runLetter } from "../format.ts";
import { dumpedCountOf } from "../model/dumped-ticks.ts";
import { borrowedCodeOf } from "../model/loans.ts";
import type { ShownRun } from "../model/runs.ts";
import { remarkOnFile } from "../panels/shared/writing.ts";
import { session, usePart } from "../session.ts";
import { RunBadge } from "../widgets/badges.tsx";
import { Button } from "../widgets/button.tsx";

const WATCH_LABELS = { watching: "Watching", waiting: "New run waiting:", failed: "Could not run" };

/** With more runs open than are shown, each chip chooses which run it shows. */
function RunName({ run, runIndex }: { run: ShownRun; runIndex: number }): ReactNode {
  const { all, shown } = usePart(session.runs);
  if (all.length <= shown.length) return <span className="ellipsis">{run.name}</span>;
  return (
    <select
      className="ellipsis"
      aria-label={`Run ${runLetter(runIndex)}`}
      value={run.id}
      onChange={({ target }) => void session.runs.showAt(runIndex, target.value)}
    >
      {all.map(({ id, name, isUnsaved }) => (
        <option key={id} value={id}>
          {isUnsaved ? `${name} (not saved)` : name}
        </option>
      ))}
    </select>
  );
}

function RunChip({ run, runIndex }: { run: ShownRun; runIndex: number }): ReactNode {
  const { info, name } = run;
  const borrowed = borrowedCodeOf(run);
  const foundDamage = usePart(session.scans, (scans) => scans[run.id]?.damage);
  const writing = usePart(session.live, (all) => all[run.id]);
  const remark = foundDamage
    ? { tag: "damaged", text: foundDamage, isWarning: true }
    : remarkOnFile(run, writing);
  const facts = [
    info.name,
    plural(info.dumpedRanges ? dumpedCountOf(info.dumpedRanges) : info.lastTick - info.firstTick, "tick"),
    ...(info.dumpedRanges ? ["imported from a dump"] : [`seed ${info.seed}`, `recorded on ${info.engine}`]),
  ];
  return (
    <li className="chip" title={[name, ...facts].join("\n")}>
      <RunBadge runIndex={runIndex} />
      <RunName run={run} runIndex={runIndex} />
      {remark && (
        <span className={`tag ${remark.isWarning ? "tag-warning" : "tag-live"}`} title={remark.text}>
          {remark.tag}
        </span>
      )}
      {!info.hasCode && (
        <span className="tag" title={run.missingBuild}>
          {info.dumpedRanges ? "dump" : "no code"}
        </span>
      )}
      {borrowed && (
        <span className={`tag ${borrowed.isSameBuild ? "" : "tag-warning"}`} title={borrowed.notice}>
          borrowed code
        </span>
      )}
      {run.isUnsaved && (
        <Button
          icon={Save}
          title={`Save ${name}`}
          onClick={() => void session.toasts.reportErrors(() => session.runs.save(run))}
        >
          Save
        </Button>
      )}
      <Button
        icon={X}
        label={`Close run ${runLetter(runIndex)}`}
        onClick={() => void session.runs.close(run.id)}
      />
    </li>
  );
}

function WatchedFile(): ReactNode {
  const watched = usePart(session.maker, (state) => state.watched);
  if (!watched) return null;
  const hasFailed = watched.status === "failed";
  const Icon = hasFailed ? TriangleAlert : Eye;
  return (
    <div className="chip" title="The replay's inputs are run again each time you save this file">
      <Icon size={14} className={hasFailed ? "danger" : "dim"} aria-hidden />
      <span className="ellipsis">
        {WATCH_LABELS[watched.status]} {watched.name}
      </span>
      <CommandButton id="stopWatching" icon={X} />
    </div>
  );
}

export function TopBar(): ReactNode {
  const { all, shown: runs, opening } = usePart(session.runs);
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
      {all.length > runs.length && <span className="dim run-count">{plural(all.length, "run")} open</span>}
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
