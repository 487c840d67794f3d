import {
  Command as CommandIcon,
  Ghost,
  Keyboard,
  LocateFixed,
  Maximize,
  MoveHorizontal,
  Route,
  Search,
  SunMoon,
  ZoomIn,
  ZoomOut,
} from "lucide-react";
import { resetCamera, useCamera } from "../stores/camera.ts";
import { usePlayback, zoomTimeline } from "../stores/playback.ts";
import { useSelection } from "../stores/selection.ts";
import { openDialog, showTab, TABS, usePreferences, type TabId } from "../stores/workspace.ts";
import { frameScenes } from "../session/view-loop.ts";
import { always, hasPair, inMenu, type Command } from "./command.ts";

function preference(key: "ghost" | "trail"): Pick<Command, "checked" | "run"> {
  const checked = (): boolean => usePreferences.getState()[key];
  return { checked, run: () => usePreferences.setState({ [key]: !checked() }) };
}

const TAB_COMMANDS = Object.fromEntries(
  Object.entries(TABS).map(([tab, title], index) => [
    `${tab}Tab`,
    { label: `Show ${title}`, keys: String(index + 1), run: () => showTab(tab as TabId) },
  ]),
) as Record<`${TabId}Tab`, Omit<Command, "menu">>;

export const VIEW_COMMANDS = inMenu("View", {
  palette: {
    label: "Command palette",
    icon: CommandIcon,
    keys: "CmdOrCtrl+K",
    enabled: always,
    run: () => openDialog("palette"),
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
    run: () => useSelection.setState(({ runIndex }) => ({ runIndex: 1 - runIndex })),
  },
  ...TAB_COMMANDS,
  ghost: { label: "Second run as a ghost", icon: Ghost, keys: "G", enabled: hasPair, ...preference("ghost") },
  trail: { label: "Trail of the selection", icon: Route, keys: "T", ...preference("trail") },
  follow: {
    label: "Follow the selection",
    icon: LocateFixed,
    keys: "F",
    checked: () => useCamera.getState().follows,
    run: () => useCamera.setState(({ follows }) => ({ follows: !follows })),
  },
  fit: { label: "Fit the scene", icon: Maximize, keys: "Shift+F", run: () => (resetCamera(), frameScenes()) },
  zoomIn: {
    label: "Zoom the timeline in",
    icon: ZoomIn,
    keys: "=",
    repeats: true,
    run: () => zoomTimeline(0.5),
  },
  zoomOut: {
    label: "Zoom the timeline out",
    icon: ZoomOut,
    keys: "-",
    repeats: true,
    run: () => zoomTimeline(2),
  },
  zoomAll: {
    label: "Show the whole timeline",
    icon: MoveHorizontal,
    keys: "0",
    run: () => usePlayback.setState(({ range }) => ({ visible: range })),
  },
  theme: {
    label: "Switch theme",
    icon: SunMoon,
    enabled: always,
    run: () => usePreferences.setState(({ theme }) => ({ theme: theme === "dark" ? "light" : "dark" })),
  },
  resetLayout: {
    label: "Reset the layout",
    run: () =>
      usePreferences.setState(({ layoutResetCount }) => ({
        layouts: {},
        layoutResetCount: layoutResetCount + 1,
      })),
  },
});

export const HELP_COMMANDS = inMenu("Help", {
  shortcuts: {
    label: "Keyboard shortcuts",
    icon: Keyboard,
    keys: "?",
    enabled: always,
    run: () => openDialog("shortcuts"),
  },
});
