import { Pause, Repeat, X } from "lucide-react";
import { useState, useSyncExternalStore, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { isEnabled, subscribeToCommands } from "../../commands/registry.ts";
import { formatCount, formatTime } from "../../format.ts";
import { SPEEDS } from "../../model/playback.ts";
import { session, usePart } from "../../session.ts";
import { JobList } from "../shared/job-list.tsx";

/** The padding and border of the tick field, and room for its caret. */
const FIELD_PADDING_PIXELS = 20;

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
        style={{ minWidth: `calc(${String(lastTick).length}ch + ${FIELD_PADDING_PIXELS}px)` }}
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
  const { playback } = session;
  const playing = useSyncExternalStore(
    subscribeToCommands,
    () => playback.state.direction !== 0 || playback.isWatchingLive,
  );
  return <CommandButton id="play" tone="primary" {...(playing && { icon: Pause, label: "Pause" })} />;
}

/** Shown while a game is writing the file, or has begun a newer recording. */
function Newest(): ReactNode {
  const { playback, newerRuns } = session;
  const text = useSyncExternalStore(subscribeToCommands, () => {
    if (newerRuns.isWaiting) return "Go to newer run";
    if (!isEnabled("newest") || !session.runs.shown.some(({ id }) => session.live.state[id]?.hasGrown))
      return undefined;
    return playback.state.staysAtNewest ? "Following" : "Go to newest";
  });
  return (
    text && (
      <CommandButton id="newest" tone="outline" label={text} aria-pressed={text === "Following"}>
        {text}
      </CommandButton>
    )
  );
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
      <Newest />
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
