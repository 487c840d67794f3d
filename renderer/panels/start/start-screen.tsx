import { Columns2, FileClock, LoaderCircle, Play } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { CommandButton, Shortcut } from "../../commands/command-button.tsx";
import { baseName } from "../../format.ts";
import type { SampleEntry } from "../../host/host.ts";
import { session, usePart } from "../../session.ts";
import { JobList } from "../shared/job-list.tsx";

const MAX_RECENT_FILES = 8;

function Samples({ samples }: { samples: SampleEntry[] }): ReactNode {
  return (
    <section aria-labelledby="samples-title">
      <h2 id="samples-title">Samples</h2>
      <ul className="cards">
        {samples.map(({ title, description, paths, thumbnail }) => (
          <li key={title}>
            <button className="card" onClick={() => void session.runs.openKnown(paths)}>
              {thumbnail ? (
                <img className="card-picture" src={thumbnail} alt="" />
              ) : (
                <i className="card-picture" />
              )}
              {paths.length > 1 ? <Columns2 size={14} aria-hidden /> : <Play size={14} aria-hidden />}
              <strong>{title}</strong>
              <span>{description}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Recent({ paths }: { paths: string[] }): ReactNode {
  return (
    <section aria-labelledby="recent-title">
      <h2 id="recent-title">Recent</h2>
      {session.environment.host.kind === "browser" ? (
        <p className="dim">
          Only samples and replays named in <code>retick open</code> are listed here. A browser does not
          reveal where a chosen or dropped file is.
        </p>
      ) : (
        paths.length === 0 && <p className="dim">The replays that you open will be listed here.</p>
      )}
      <ul>
        {paths.slice(0, MAX_RECENT_FILES).map((path) => (
          <li key={path}>
            <button className="recent" title={path} onClick={() => void session.runs.openKnown([path])}>
              <FileClock size={14} aria-hidden />
              <span className="ellipsis">{baseName(path)}</span>
              <span className="dim ellipsis">{path.slice(0, -baseName(path).length - 1)}</span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function StartScreen(): ReactNode {
  const [samples, setSamples] = useState<SampleEntry[]>([]);
  const folder = usePart(session.runs, (state) => state.folder);
  const [recent, setRecent] = useState<string[]>([]);
  useEffect(() => {
    void session.toasts.reportErrors(() => session.listSamples().then(setSamples));
    void session.toasts.reportErrors(() => session.listRecentFiles().then(setRecent));
  }, []);
  return (
    <div className="start">
      <div>
        <section className="welcome">
          <h2>Find the tick, the field and the line.</h2>
          <p className="dim">
            Open a replay to scrub through it, or open all the replays of a match to see where and why they
            diverge. You can also drop files here.
          </p>
          <div className="actions">
            <CommandButton id="open" tone="primary" withText />
            <CommandButton id="openFolder" tone="outline" withText />
            <CommandButton id="record" tone="outline" withText />
          </div>
          {folder && (
            <p className="waiting" role="status">
              <LoaderCircle size={14} className="spin" aria-hidden /> Waiting for a recording in {folder.path}
            </p>
          )}
          <JobList />
        </section>
        <Recent paths={recent} />
        <p className="dim">
          <Shortcut id="palette" /> lists every command, and <Shortcut id="shortcuts" /> lists the keyboard
          shortcuts.
        </p>
      </div>
      {samples.length > 0 && <Samples samples={samples} />}
    </div>
  );
}
