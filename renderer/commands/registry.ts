import { reportErrors } from "../session/jobs.ts";
import { useSimulationFiles } from "../session/make-run.ts";
import { useCamera } from "../stores/camera.ts";
import { useComparison } from "../stores/comparison.ts";
import { useJobs } from "../stores/jobs.ts";
import { usePlayback } from "../stores/playback.ts";
import { useRuns } from "../stores/runs.ts";
import { useSelection } from "../stores/selection.ts";
import { usePreferences } from "../stores/workspace.ts";
import { DEBUG_COMMANDS } from "./debug-commands.ts";
import { FILE_COMMANDS } from "./file-commands.ts";
import { PLAYBACK_COMMANDS } from "./playback-commands.ts";
import { HELP_COMMANDS, VIEW_COMMANDS } from "./view-commands.ts";

/** Feeds the keys, the buttons, the native menus, the palette and the shortcut sheet. */
export const COMMANDS = {
  ...FILE_COMMANDS,
  ...DEBUG_COMMANDS,
  ...PLAYBACK_COMMANDS,
  ...VIEW_COMMANDS,
  ...HELP_COMMANDS,
};

export type CommandId = keyof typeof COMMANDS;

export const COMMAND_IDS = Object.keys(COMMANDS) as CommandId[];

export const isEnabled = (id: CommandId): boolean => COMMANDS[id].enabled?.() ?? true;

export function runCommand(id: CommandId): void {
  if (isEnabled(id)) void reportErrors(COMMANDS[id].run);
}

/** Calls back whenever a command may have become enabled or checked. */
export function subscribeToCommands(listener: () => void): () => void {
  const stores = [
    useRuns,
    usePlayback,
    useSelection,
    useComparison,
    useJobs,
    usePreferences,
    useCamera,
    useSimulationFiles,
  ];
  const stops = stores.map((store) => store.subscribe(listener));
  return () => stops.forEach((stop) => stop());
}
