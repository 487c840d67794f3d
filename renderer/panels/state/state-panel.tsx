import { CircleSlash } from "lucide-react";
import type { ReactNode, UIEvent } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { formatCount, runLetter } from "../../format.ts";
import type { ShownRun } from "../../model/runs.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { RunBadge } from "../../widgets/badges.tsx";
import { Empty } from "../../widgets/empty.tsx";
import { FIELD_COMMANDS, FieldMenu } from "../shared/field-menu.tsx";
import { StateSearch } from "./state-search.tsx";
import { StateTree } from "./state-tree.tsx";

function RunColumn({
  run,
  runIndex,
  isPair,
}: {
  run: ShownRun;
  runIndex: number;
  isPair: boolean;
}): ReactNode {
  const view = usePart(session.views, (state) => state.views[run.id]);
  if (!view)
    return (
      <div className="panel">{run.problem && <Empty icon={CircleSlash} title="No state to show" />}</div>
    );
  const { frame, askedTick } = view;
  return (
    <div className="panel">
      <div
        className="input-line"
        role="group"
        aria-label={`Input of run ${runLetter(runIndex)}`}
        title={frame.input}
      >
        {isPair && <RunBadge runIndex={runIndex} />}
        <span className="dim">Input</span> <span className="mono ellipsis">{frame.input ?? "none"}</span>
      </div>
      {(frame.tick !== askedTick || view.isBehind || run.problem) && (
        <p className="strip">The state of tick {formatCount(frame.tick)}</p>
      )}
      <StateTree run={run} runIndex={runIndex} page={view.tree} />
    </div>
  );
}

function FieldBar(): ReactNode {
  const path = usePart(session.selection, (state) => state.path);
  const runIndex = usePart(session.selection, (state) => state.runIndex);
  const wasAt = usePart(session.selection, (state) => state.anchors?.at(runIndex)?.path);
  const isPair = usePart(session.runs, (state) => state.shown.length > 1);
  return (
    <div className="field-bar" role="group" aria-label="Selected field">
      {path !== undefined && isPair && <RunBadge runIndex={runIndex} />}
      <span className={`ellipsis ${path === undefined ? "dim" : "mono"}`} title={path}>
        {path ?? (wasAt ? `The object selected at ${wasAt} was not found in this state` : "Select a field")}
      </span>
      <div className="tools">
        {FIELD_COMMANDS.map((id) => (
          <CommandButton key={id} id={id} />
        ))}
      </div>
    </div>
  );
}

/** Only the tree under the pointer scrolls the other, or each would go on scrolling the other. */
function scrollTogether({ target, currentTarget }: UIEvent): void {
  if (!(target instanceof Element) || !target.matches("[role=tree]:hover")) return;
  for (const tree of currentTarget.querySelectorAll("[role=tree]"))
    if (tree !== target) tree.scrollTop = target.scrollTop;
}

export function StatePanel(): ReactNode {
  const runs = useShownRuns();
  return (
    <section className="panel" aria-label="Inspector">
      <header className="panel-header">
        <h2>State</h2>
        <StateSearch />
      </header>
      <FieldMenu>
        <div className="side-by-side" onScrollCapture={scrollTogether}>
          {runs.map((run, runIndex) => (
            <RunColumn key={run.id} run={run} runIndex={runIndex} isPair={runs.length > 1} />
          ))}
        </div>
      </FieldMenu>
      <FieldBar />
    </section>
  );
}
