import {
  Bookmark,
  ChevronFirst,
  ChevronLast,
  Crosshair,
  Play,
  Repeat,
  StepBack,
  StepForward,
} from "lucide-react";
import { useBookmarks } from "../stores/notes.ts";
import { playhead, seek, setLoop, shiftSpeed, togglePlaying, usePlayback } from "../stores/playback.ts";
import { openDialog } from "../stores/workspace.ts";
import { inMenu } from "./command.ts";

const playback = usePlayback.getState;
const secondInTicks = (): number => Math.max(2, Math.round(playback().tickRate));
const bookmarkedTicks = (): number[] => useBookmarks.getState().bookmarks.map(({ tick }) => tick);

function toggleLoop(): void {
  const { loop, visible } = playback();
  if (loop) usePlayback.setState({ loop: undefined });
  else setLoop(visible.firstTick, visible.lastTick);
}

export const PLAYBACK_COMMANDS = inMenu("Playback", {
  play: { label: "Play", icon: Play, keys: "Space", run: () => togglePlaying(1) },
  playBackward: { label: "Play backward", keys: "Shift+Space", run: () => togglePlaying(-1) },
  step: {
    label: "Step forward",
    icon: StepForward,
    keys: "Right",
    repeats: true,
    run: () => seek(playhead() + 1),
  },
  stepBack: {
    label: "Step back",
    icon: StepBack,
    keys: "Left",
    repeats: true,
    run: () => seek(playhead() - 1),
  },
  jump: {
    label: "Jump a second forward",
    keys: "Shift+Right",
    repeats: true,
    run: () => seek(playhead() + secondInTicks()),
  },
  jumpBack: {
    label: "Jump a second back",
    keys: "Shift+Left",
    repeats: true,
    run: () => seek(playhead() - secondInTicks()),
  },
  start: { label: "Go to start", icon: ChevronFirst, keys: "Home", run: () => seek(-Infinity) },
  end: { label: "Go to end", icon: ChevronLast, keys: "End", run: () => seek(Infinity) },
  goToTick: {
    label: "Go to tick…",
    keys: "CmdOrCtrl+G",
    run: () => document.getElementById("tick-field")?.focus(),
  },
  runUntil: { label: "Run until…", icon: Crosshair, keys: "U", run: () => openDialog("until") },
  faster: { label: "Faster", keys: ".", run: () => shiftSpeed(1) },
  slower: { label: "Slower", keys: ",", run: () => shiftSpeed(-1) },
  loop: {
    label: "Loop the visible range",
    icon: Repeat,
    keys: "L",
    checked: () => playback().loop !== undefined,
    run: toggleLoop,
  },
  loopFrom: {
    label: "Loop from here",
    keys: "I",
    run: () => setLoop(playhead(), playback().loop?.lastTick ?? Infinity),
  },
  loopTo: {
    label: "Loop to here",
    keys: "O",
    run: () => setLoop(playback().loop?.firstTick ?? -Infinity, playhead()),
  },
  bookmark: { label: "Bookmark this tick…", icon: Bookmark, keys: "B", run: () => openDialog("bookmark") },
  nextBookmark: {
    label: "Next bookmark",
    keys: "J",
    run: () => seek(bookmarkedTicks().find((tick) => tick > playhead()) ?? playhead()),
  },
  previousBookmark: {
    label: "Previous bookmark",
    keys: "Shift+J",
    run: () => seek(bookmarkedTicks().findLast((tick) => tick < playhead()) ?? playhead()),
  },
});
