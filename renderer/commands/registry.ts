import { session } from "../session.ts";
import { DEBUG_COMMANDS } from "./debug-commands.ts";
import { FILE_COMMANDS } from "./file-commands.ts";
import { PLAYBACK_COMMANDS } from "./playback-commands.ts";
import { SOURCE_COMMANDS } from "./source-commands.ts";
import { HELP_COMMANDS, VIEW_COMMANDS } from "./view-commands.ts";

/** Feeds the keys, the buttons, the native menus, the palette and the shortcut sheet. */
export const COMMANDS = {
  ...FILE_COMMANDS,
  ...DEBUG_COMMANDS,
  ...SOURCE_COMMANDS,
  ...PLAYBACK_COMMANDS,
  ...VIEW_COMMANDS,
  ...HELP_COMMANDS,
};

export type CommandId = keyof typeof COMMANDS;

export const COMMAND_IDS = Object.keys(COMMANDS) as CommandId[];

export const isEnabled = (id: CommandId): boolean => COMMANDS[id].enabled?.() ?? true;

export function runCommand(id: CommandId): void {
  if (isEnabled(id)) void session.toasts.reportErrors(COMMANDS[id].run);
}

/** Calls back whenever a command may have become enabled or checked. */
export function subscribeToCommands(listener: () => void): () => void {
  const { runs, playback, selection, comparison, diff, jobs, preferences, camera, maker, source } = session;
  const parts = [runs, playback, selection, comparison, diff, jobs, preferences, camera, maker, source];
  const stops = [...parts, session.pictures, session.live, session.newerRuns].map((part) =>
    part.subscribe(listener),
  );
  return () => stops.forEach((stop) => stop());
}
