import { Pause, Repeat, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { formatCount, formatTime } from "../../format.ts";
import { SPEEDS } from "../../model/playback.ts";
import { session, usePart } from "../../session.ts";
import { JobList } from "../shared/job-list.tsx";

function Position(): ReactNode {
  const tick = usePart(session.playback, (state) => state.tick);
  const lastTick = usePart(session.playback, (state) => state.range.lastTick);
  const tickRate = usePart(session.playback, (state) => state.tickRate);
  const [draft, setDraft] = useState<string>();
  return (
    <>
      <input
        id="tick-field"
        className="tick-field"
        aria-label="Go to tick"
        inputMode="numeric"
        autoComplete="off"
        value={draft ?? tick}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setDraft(event.target.value)}
        onBlur={() => setDraft(undefined)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          if (draft !== undefined) session.playback.seekTyped(draft);
          event.currentTarget.blur();
        }}
      />
      <span className="dim">of {formatCount(lastTick)}</span>
      <span className="clock">{formatTime(tick, tickRate)}</span>
    </>
  );
}

function PlayButton(): ReactNode {
  const playing = usePart(session.playback, (state) => state.direction !== 0);
  return <CommandButton id="play" tone="primary" {...(playing && { icon: Pause, label: "Pause" })} />;
}

function Speed(): ReactNode {
  const speed = usePart(session.playback, (state) => state.speed);
  return (
    <select
      aria-label="Speed"
      value={speed}
      onChange={({ target }) => session.playback.setSpeed(Number(target.value))}
    >
      {SPEEDS.map((option) => (
        <option key={option} value={option}>
          {option}×
        </option>
      ))}
    </select>
  );
}

function Loop(): ReactNode {
  const loop = usePart(session.playback, (state) => state.loop);
  if (!loop) return <CommandButton id="loop" />;
  const text = `${formatCount(loop.firstTick)}–${formatCount(loop.lastTick)}`;
  return (
    <CommandButton id="loop" icon={Repeat} label={`Stop looping ${text}`} aria-pressed>
      {text}
      <X size={12} aria-hidden />
    </CommandButton>
  );
}

export function Transport(): ReactNode {
  const isPair = usePart(session.runs, (state) => state.shown.length > 1);
  return (
    <div className="transport">
      <CommandButton id="start" />
      <CommandButton id="stepBack" />
      <PlayButton />
      <CommandButton id="step" />
      <CommandButton id="end" />
      <Speed />
      <span className="rule" />
      <Position />
      <span className="rule" />
      {isPair && (
        <>
          <CommandButton id="previousDifference" />
          <CommandButton id="firstDifference" withText />
          <CommandButton id="nextDifference" />
          <span className="rule" />
        </>
      )}
      <CommandButton id="runUntil" />
      <CommandButton id="bookmark" />
      <CommandButton id="pinTick" />
      <CommandButton id="branch" />
      <CommandButton id="debugTick" />
      <JobList />
      <Loop />
      <CommandButton id="zoomOut" />
      <CommandButton id="zoomIn" />
      <CommandButton id="zoomAll" />
    </div>
  );
}
