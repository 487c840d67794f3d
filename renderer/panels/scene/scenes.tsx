import { Shapes, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { formatCount } from "../../format.ts";
import type { Writing } from "../../model/live.ts";
import type { ShownRun } from "../../model/runs.ts";
import type { ShownView } from "../../model/views.ts";
import { session, usePart, useShownRuns } from "../../session.ts";
import { RunBadge, StatusBadge } from "../../widgets/badges.tsx";
import { Button } from "../../widgets/button.tsx";
import { Empty, Loading } from "../../widgets/empty.tsx";
import { remarkOnFile } from "../shared/writing.ts";
import { noticesOfDrawing } from "./drawing-notices.ts";
import { Legend } from "./legend.tsx";
import { PictureStatus, PictureTools } from "./picture-status.tsx";
import { SceneCanvas } from "./scene-canvas.tsx";

const PROBLEM_TITLES: Record<string, string | undefined> = {
  silent: "The simulation is not responding",
  crashed: "The simulation crashed",
  "simulation-threw": "The simulation threw",
  damaged: "This part of the file is damaged",
  "no-code": "No state is recorded here",
};

function Problem({ run, lastGoodTick }: { run: ShownRun; lastGoodTick?: number }): ReactNode {
  const backTick = lastGoodTick ?? run.info.firstTick;
  const isRunning = run.problem?.code === "silent";
  const actions = (
    <>
      {isRunning && (
        <Button tone="primary" onClick={() => session.runs.setProblem(run.id, undefined)}>
          Keep waiting
        </Button>
      )}
      <Button
        tone={isRunning ? "outline" : "primary"}
        onClick={() => (session.playback.seek(backTick), session.runs.restartPlayer(run, run.info.hasCode))}
      >
        Restart at tick {formatCount(backTick)}
      </Button>
      {run.usesCode && (
        <Button tone="outline" onClick={() => session.runs.restartPlayer(run, false)}>
          Show recorded states only
        </Button>
      )}
    </>
  );
  return (
    <div className="scene-cover">
      <Empty
        icon={TriangleAlert}
        tone="error"
        title={PROBLEM_TITLES[run.problem?.code ?? ""] ?? "This tick cannot be shown"}
        actions={actions}
      >
        {run.problem?.message}
      </Empty>
    </div>
  );
}

function noticesOf(run: ShownRun, { frame, askedTick }: ShownView, writing: Writing | undefined): string[] {
  const { info } = run;
  const remark = remarkOnFile(run, writing);
  const ends = writing?.status === "live" ? "has only reached" : "ends at";
  return [
    ...(askedTick > info.lastTick ? [`This run ${ends} tick ${formatCount(info.lastTick)}.`] : []),
    ...(askedTick < info.firstTick ? [`This run starts at tick ${formatCount(info.firstTick)}.`] : []),
    ...(remark?.isWarning ? [remark.text] : []),
    ...frame.notices,
  ];
}

function SceneBody({
  run,
  runIndex,
  ghostRun,
}: {
  run: ShownRun;
  runIndex: number;
  ghostRun?: ShownRun;
}): ReactNode {
  const view = usePart(session.views, (state) => state.views[run.id]);
  const ghost = usePart(session.views, (state) => ghostRun && state.views[ghostRun.id]?.frame);
  const writing = usePart(session.live, (all) => all[run.id]);
  const hasShapes = usePart(session.camera, ({ bounds, extent }) => (bounds ?? extent) !== undefined);
  const images = usePart(session.pictures, (state) => state.images[run.id]);
  const notices = view
    ? [...noticesOf(run, view, writing), ...noticesOfDrawing(view.frame.picture, images)]
    : [];
  return (
    <div className="scene-body">
      {!view && !run.problem && <Loading title="Starting the simulation" />}
      {view && hasShapes && <SceneCanvas run={run} runIndex={runIndex} frame={view.frame} ghost={ghost} />}
      {view && !hasShapes && !view.frame.isRendering && (
        <Empty icon={Shapes} title="Nothing to draw at this tick">
          Give the simulation a <code>render</code> or <code>draw</code> function to see it here. Without one,
          the scene shows a dot for each object that has an <code>x</code> and a <code>y</code>.
        </Empty>
      )}
      {view && !view.frame.rendering && <Legend legend={view.frame.picture.legend} />}
      {view && <PictureStatus frame={view.frame} countsPixels={runIndex === 0} />}
      {notices.length > 0 && (
        <ul className="scene-notices" aria-label="Notices" tabIndex={0}>
          {notices.map((notice, index) => (
            <li key={index}>{notice}</li>
          ))}
        </ul>
      )}
      {run.problem && <Problem run={run} lastGoodTick={view?.frame.tick} />}
    </div>
  );
}

function FrameLabel({ run, runIndex }: { run: ShownRun; runIndex: number }): ReactNode {
  const frame = usePart(session.views, (state) => state.views[run.id]?.frame);
  return (
    <span className="frame-label" data-testid="frame">
      <RunBadge runIndex={runIndex} />
      {frame && <span>tick {formatCount(frame.tick)}</span>}
      {frame && <StatusBadge status={frame.status} />}
    </span>
  );
}

function SlowSeek(): ReactNode {
  const slowSeek = usePart(session.views, (state) => state.slowSeek);
  const label = slowSeek && `Simulating to tick ${formatCount(slowSeek.tick)}`;
  return (
    slowSeek && (
      <div className="slow-seek">
        {label} <progress aria-label={label} value={slowSeek.fraction || undefined} />
      </div>
    )
  );
}

function SceneTools({ isPair, hasPictureTools }: { isPair: boolean; hasPictureTools: boolean }): ReactNode {
  const orbits = usePart(session.views, () => session.camera.orbits);
  return (
    <div className="tools">
      {hasPictureTools && <PictureTools isPair={isPair} />}
      {isPair && <CommandButton id="ghost" />}
      {orbits && <CommandButton id="zUp" />}
      <CommandButton id="trail" />
      <CommandButton id="follow" />
      <CommandButton id="fit" />
    </div>
  );
}

export function Scenes(): ReactNode {
  const runs = useShownRuns();
  // A run that cannot go on needs its own scene to say so.
  const ghostRun = usePart(session.preferences, (state) =>
    state.ghost && !runs[1]?.problem ? runs[1] : undefined,
  );
  const shown = ghostRun ? runs.slice(0, 1) : runs;
  return (
    <div className="side-by-side">
      {shown.map((run, runIndex) => (
        <section key={run.id} className="panel" aria-label={runIndex === 0 ? "Scene" : "Second scene"}>
          <header className="panel-header">
            <FrameLabel run={run} runIndex={runIndex} />
            {run.info.hasCode && !run.usesCode && (
              <Button tone="outline" onClick={() => session.runs.restartPlayer(run, true)}>
                Run the code again
              </Button>
            )}
            {ghostRun && <FrameLabel run={ghostRun} runIndex={1} />}
            {run === shown.at(-1) ? (
              <SceneTools isPair={runs.length > 1} hasPictureTools={shown.length === 1} />
            ) : (
              <div className="tools">
                <PictureTools isPair />
              </div>
            )}
          </header>
          <SceneBody run={run} runIndex={runIndex} ghostRun={ghostRun} />
        </section>
      ))}
      <SlowSeek />
    </div>
  );
}
