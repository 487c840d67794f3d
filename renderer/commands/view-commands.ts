import {
  Axis3d,
  Command as CommandIcon,
  Diff,
  Ghost,
  Image,
  Keyboard,
  LocateFixed,
  Maximize,
  MoveHorizontal,
  Route,
  Search,
  Shapes,
  SunMoon,
  ZoomIn,
  ZoomOut,
} from "lucide-react";
import { TABS, type TabId } from "../model/settings.ts";
import { session } from "../session.ts";
import { always, hasPair, inMenu, type Command } from "./command.ts";

const { camera, dialogs, pictures, playback, preferences, selection } = session;

function preference(option: "ghost" | "trail"): Pick<Command, "checked" | "run"> {
  return { checked: () => preferences.state[option], run: () => preferences.toggle(option) };
}

function pictureOption(
  option: Parameters<typeof pictures.toggle>[0],
): Pick<Command, "checked" | "run" | "enabled"> {
  return {
    checked: () => pictures.state[option],
    run: () => pictures.toggle(option),
    enabled: () => pictures.hasRender,
  };
}

/** Match is not always there, and must not move the others' keys. */
const NUMBERED_TABS = Object.keys(TABS)
  .filter((tab) => tab !== "match")
  .slice(0, 9);

const TAB_COMMANDS = Object.fromEntries(
  Object.entries(TABS).map(([tab, title]) => [
    `${tab}Tab`,
    {
      label: `Show ${title}`,
      keys: NUMBERED_TABS.includes(tab) ? String(NUMBERED_TABS.indexOf(tab) + 1) : undefined,
      run: () => preferences.showTab(tab as TabId),
    },
  ]),
) as Record<`${TabId}Tab`, Omit<Command, "menu">>;

export const VIEW_COMMANDS = inMenu("View", {
  palette: {
    label: "Command palette",
    icon: CommandIcon,
    keys: "CmdOrCtrl+K",
    enabled: always,
    run: () => dialogs.open("palette"),
  },
  search: {
    label: "Search the state",
    icon: Search,
    keys: "CmdOrCtrl+F",
    run: () => document.getElementById("state-search")?.focus(),
  },
  otherRun: {
    label: "Inspect the other run",
    keys: "X",
    enabled: hasPair,
    run: () => selection.activateNext(),
  },
  ...TAB_COMMANDS,
  ghost: { label: "Second run as a ghost", icon: Ghost, keys: "G", enabled: hasPair, ...preference("ghost") },
  gamePicture: { label: "The game's own picture", icon: Image, ...pictureOption("showsRendering") },
  shapesOverPicture: { label: "Shapes over the picture", icon: Shapes, ...pictureOption("showsShapes") },
  pixelDifferences: {
    label: "Highlight the pixels that differ",
    icon: Diff,
    ...pictureOption("highlightsDifferences"),
    enabled: () => hasPair() && pictures.hasRender,
  },
  trail: { label: "Trail of the selection", icon: Route, keys: "T", ...preference("trail") },
  follow: {
    label: "Follow the selection",
    icon: LocateFixed,
    keys: "F",
    checked: () => camera.state.follows,
    run: () => camera.toggleFollowing(),
  },
  zUp: {
    label: "Z is up",
    icon: Axis3d,
    enabled: () => camera.orbits,
    checked: () => camera.up === "z",
    run: () => camera.switchUp(),
  },
  fit: { label: "Fit the scene", icon: Maximize, keys: "Shift+F", run: () => camera.fit() },
  zoomIn: {
    label: "Zoom the timeline in",
    icon: ZoomIn,
    keys: "=",
    repeats: true,
    run: () => playback.zoom(0.5),
  },
  zoomOut: {
    label: "Zoom the timeline out",
    icon: ZoomOut,
    keys: "-",
    repeats: true,
    run: () => playback.zoom(2),
  },
  zoomAll: {
    label: "Show the whole timeline",
    icon: MoveHorizontal,
    keys: "0",
    run: () => playback.zoomToAll(),
  },
  theme: {
    label: "Switch theme",
    icon: SunMoon,
    enabled: always,
    run: () => preferences.switchTheme(),
  },
  resetLayout: {
    label: "Reset the layout",
    run: () => preferences.resetLayouts(),
  },
});

export const HELP_COMMANDS = inMenu("Help", {
  shortcuts: {
    label: "Keyboard shortcuts",
    icon: Keyboard,
    keys: "?",
    enabled: always,
    run: () => dialogs.open("shortcuts"),
  },
});
