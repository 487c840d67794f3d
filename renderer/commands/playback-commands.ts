import {
  Bookmark,
  ChevronFirst,
  ChevronLast,
  Crosshair,
  Play,
  Radio,
  Repeat,
  StepBack,
  StepForward,
} from "lucide-react";
import { session } from "../session.ts";
import { inMenu } from "./command.ts";

const { bookmarks, dialogs, live, newerRuns, playback, runs, selection } = session;

const secondInTicks = (): number => Math.max(2, Math.round(playback.state.tickRate));

export const PLAYBACK_COMMANDS = inMenu("Playback", {
  play: { label: "Play", icon: Play, keys: "Space", run: () => playback.togglePlaying(1) },
  playBackward: { label: "Play backward", keys: "Shift+Space", run: () => playback.togglePlaying(-1) },
  step: {
    label: "Step forward",
    icon: StepForward,
    keys: "Right",
    repeats: true,
    run: () => playback.step(1),
  },
  stepBack: {
    label: "Step back",
    icon: StepBack,
    keys: "Left",
    repeats: true,
    run: () => playback.step(-1),
  },
  jump: {
    label: "Jump a second forward",
    keys: "Shift+Right",
    repeats: true,
    run: () => playback.step(secondInTicks()),
  },
  jumpBack: {
    label: "Jump a second back",
    keys: "Shift+Left",
    repeats: true,
    run: () => playback.step(-secondInTicks()),
  },
  start: { label: "Go to start", icon: ChevronFirst, keys: "Home", run: () => playback.seek(-Infinity) },
  end: { label: "Go to end", icon: ChevronLast, keys: "End", run: () => playback.seek(Infinity) },
  newest: {
    label: "Go to the newest tick",
    icon: Radio,
    keys: "Shift+End",
    enabled: () => newerRuns.isWaiting || runs.shown.some((run) => live.isExpectedToGrow(run)),
    run: () => newerRuns.goToNewest(),
  },
  goToTick: {
    label: "Go to tick…",
    keys: "CmdOrCtrl+G",
    run: () => document.getElementById("tick-field")?.focus(),
  },
  runUntil: {
    label: "Run until…",
    icon: Crosshair,
    keys: "U",
    run: () => dialogs.open("until", selection.activeRun),
  },
  faster: { label: "Faster", keys: ".", run: () => playback.shiftSpeed(1) },
  slower: { label: "Slower", keys: ",", run: () => playback.shiftSpeed(-1) },
  loop: {
    label: "Loop the visible range",
    icon: Repeat,
    keys: "L",
    checked: () => playback.state.loop !== undefined,
    run: () => playback.toggleLoop(),
  },
  loopFrom: {
    label: "Loop from here",
    keys: "I",
    run: () => playback.setLoop(playback.tick, playback.state.loop?.lastTick ?? Infinity),
  },
  loopTo: {
    label: "Loop to here",
    keys: "O",
    run: () => playback.setLoop(playback.state.loop?.firstTick ?? -Infinity, playback.tick),
  },
  bookmark: {
    label: "Bookmark this tick…",
    icon: Bookmark,
    keys: "B",
    run: () => dialogs.open("bookmark", runs.shown[0]),
  },
  nextBookmark: {
    label: "Next bookmark",
    keys: "J",
    run: () => bookmarks.goToNext(false),
  },
  previousBookmark: {
    label: "Previous bookmark",
    keys: "Shift+J",
    run: () => bookmarks.goToNext(true),
  },
});
