import type { ReactNode } from "react";
import { baseName } from "../../format.ts";
import type { MatchSplit } from "../../model/match.ts";
import { session, usePart } from "../../session.ts";
import { keepFocusAway } from "../../widgets/button.tsx";
import { Prose } from "../../widgets/prose.tsx";
import { Unfinished } from "../../widgets/unfinished.tsx";

function Cause({ finding }: Pick<MatchSplit, "finding">): ReactNode {
  if (finding.state === "running") return <span className="dim">Looking for the cause…</span>;
  if (finding.state === "cancelled")
    return <span className="dim">The search for the cause was cancelled.</span>;
  if (finding.state === "failed") return <span className="danger">{finding.message}</span>;
  const { summary = "", culprits } = finding.value;
  const culprit = culprits?.at(0);
  return (
    <span>
      {culprit && (
        <code title={`${culprit.file}:${culprit.line}`}>
          {baseName(culprit.file)}:{culprit.line}
          {!culprit.proven && " (suspected)"}
        </code>
      )}{" "}
      <Prose text={summary} />
    </span>
  );
}

export function MatchPanel(): ReactNode {
  const { status } = usePart(session.match);
  if (!status) return null;
  if (status.state !== "done")
    return (
      <Unfinished
        status={status}
        runningTitle="Comparing all runs"
        retry={() => void session.match.group()}
      />
    );
  const { summary, splits, caveats } = status.value;
  const { shownSplit } = session.match;
  return (
    <div className="finding" role="group" aria-label="Match" tabIndex={0}>
      {splits.length === 0 ? (
        <p className="summary">
          <Prose text={summary} />
        </p>
      ) : (
        <ul className="splits" aria-label="Splits">
          {splits.map((split) => (
            <li key={split.key}>
              <button
                aria-current={split === shownSplit}
                title="Show both sides at that tick"
                onMouseDown={keepFocusAway}
                onClick={() => void session.match.show(split)}
              >
                <b>{split.headline}</b>
                <Cause finding={split.finding} />
              </button>
            </li>
          ))}
        </ul>
      )}
      {caveats.map((caveat, index) => (
        <p key={index} className="dim">
          <Prose text={caveat} />
        </p>
      ))}
    </div>
  );
}
