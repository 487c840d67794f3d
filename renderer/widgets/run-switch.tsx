import type { ReactNode } from "react";
import { runLetter } from "../format.ts";
import { useRuns } from "../stores/runs.ts";
import { useSelection } from "../stores/selection.ts";
import { Button } from "./button.tsx";

/** Chooses the run for a panel that shows one at a time. */
export function RunSwitch(): ReactNode {
  const isPair = useRuns((state) => state.runs.length > 1);
  const active = useSelection((state) => state.runIndex);
  if (!isPair) return null;
  return (
    <div className="run-switch">
      {[0, 1].map((runIndex) => (
        <Button
          key={runIndex}
          className={`run-${runIndex}`}
          label={`Show run ${runLetter(runIndex)}`}
          aria-pressed={runIndex === active}
          onClick={() => useSelection.setState({ runIndex })}
        >
          {runLetter(runIndex)}
        </Button>
      ))}
    </div>
  );
}
