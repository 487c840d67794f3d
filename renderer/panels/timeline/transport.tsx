import { Pause, Repeat, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { CommandButton } from "../../commands/command-button.tsx";
import { formatCount, formatTime } from "../../format.ts";
import { contains, seek, SPEEDS, usePlayback } from "../../stores/playback.ts";
import { useRuns } from "../../stores/runs.ts";
import { toast } from "../../stores/workspace.ts";
import { JobList } from "./job-list.tsx";

function goTo(text: string): void {
  const { range } = usePlayback.getState();
  const digits = text.replace(/[,_\s]/g, "");
  if (!/^\d+$/.test(digits)) return void toast(`"${text}" is not a tick. Type a whole number.`);
  if (!contains(range, Number(digits))) {
    toast(`There is no tick ${digits}: the ticks go from ${range.firstTick} to ${range.lastTick}.`);
  }
  seek(Number(digits));
}

function Position(): ReactNode {
  const tick = usePlayback((state) => state.tick);
  const lastTick = usePlayback((state) => state.range.lastTick);
  const tickRate = usePlayback((state) => state.tickRate);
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
          if (draft !== undefined) goTo(draft);
          event.currentTarget.blur();
        }}
      />
      <span className="dim">of {formatCount(lastTick)}</span>
      <span className="clock">{formatTime(tick, tickRate)}</span>
    </>
  );
}

function PlayButton(): ReactNode {
  const playing = usePlayback((state) => state.direction !== 0);
  return <CommandButton id="play" tone="primary" {...(playing && { icon: Pause, label: "Pause" })} />;
}

function Speed(): ReactNode {
  const speed = usePlayback((state) => state.speed);
  return (
    <select
      aria-label="Speed"
      value={speed}
      onChange={({ target }) => usePlayback.setState({ speed: Number(target.value) })}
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
  const loop = usePlayback((state) => state.loop);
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
  const isPair = useRuns((state) => state.runs.length > 1);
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
