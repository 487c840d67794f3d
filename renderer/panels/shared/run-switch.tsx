import type { ReactNode } from "react";
import { runLetter } from "../../format.ts";
import { session, usePart } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";

/** Chooses the run for a panel that shows one at a time. */
export function RunSwitch(): ReactNode {
  const isPair = usePart(session.runs, (state) => state.shown.length > 1);
  const active = usePart(session.selection, (state) => state.runIndex);
  if (!isPair) return null;
  return (
    <div className="run-switch">
      {[0, 1].map((runIndex) => (
        <Button
          key={runIndex}
          className={`run-${runIndex}`}
          label={`Show run ${runLetter(runIndex)}`}
          aria-pressed={runIndex === active}
          onClick={() => session.selection.activate(runIndex)}
        >
          {runLetter(runIndex)}
        </Button>
      ))}
    </div>
  );
}
