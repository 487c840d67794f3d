import { startTransition, useEffect, useState, type ReactNode } from "react";
import { Dialogs } from "../panels/dialogs/dialogs.tsx";
import { DiffPanel } from "../panels/diff/diff-panel.tsx";
import { Scenes } from "../panels/scene/scenes.tsx";
import { StartScreen } from "../panels/start/start-screen.tsx";
import { StatePanel } from "../panels/state/state-panel.tsx";
import { Timeline } from "../panels/timeline/timeline.tsx";
import { session, usePart, useShownRuns } from "../session.ts";
import { Guard } from "../widgets/guard.tsx";
import { Dock } from "./dock.tsx";
import { DropTarget } from "./drop-target.tsx";
import { Split } from "./split.tsx";
import { Toasts } from "./toasts.tsx";
import { TopBar } from "./top-bar.tsx";

/** Mounts its children after its parent, so that a large screen is built in several short tasks. */
function Later({ children }: { children: ReactNode }): ReactNode {
  const [isDue, setDue] = useState(false);
  useEffect(() => startTransition(() => setDue(true)), []);
  return isDue && children;
}

function Workbench(): ReactNode {
  const isPair = useShownRuns().length > 1;
  const isPinned = usePart(session.diff, (state) => state.pinned !== undefined);
  const isSourceShown = usePart(session.preferences, (state) => state.tab === "source");
  const isSourceAlone = usePart(session.source, (state) => state.isEnlarged) && isSourceShown;
  return (
    <>
      <div className="workbench">
        {isSourceAlone ? (
          <Dock />
        ) : (
          <Split
            id={isPair ? "pair" : "single"}
            label="Width of the scene"
            orientation="horizontal"
            firstPercent={isPair ? 59 : 69}
          >
            <Split id="tools" label="Height of the scene" orientation="vertical" firstPercent={56}>
              <Scenes />
              <Later>
                <Dock />
              </Later>
            </Split>
            <Split id="diff" label="Height of the state" orientation="vertical" firstPercent={56}>
              <Later>
                <StatePanel />
              </Later>
              {(isPair || isPinned) && <DiffPanel />}
            </Split>
          </Split>
        )}
      </div>
      <Guard>
        <Timeline />
      </Guard>
    </>
  );
}

export function App(): ReactNode {
  const hasRun = usePart(session.runs, (state) => state.shown.length > 0);
  const isOpening = usePart(session.runs, (state) => state.opening !== undefined);
  return (
    <>
      <TopBar />
      <main>
        {hasRun ? (
          <Later>
            <Workbench />
          </Later>
        ) : (
          !isOpening && <StartScreen />
        )}
      </main>
      <Dialogs />
      <DropTarget />
      <Toasts />
    </>
  );
}
