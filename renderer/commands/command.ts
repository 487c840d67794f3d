import type { LucideIcon } from "lucide-react";
import type { MenuCommand } from "../host/index.ts";
import { session } from "../session.ts";

export interface Command {
  label: string;
  menu: MenuCommand["menu"];
  icon?: LucideIcon;
  /** In Electron's accelerator syntax. */
  keys?: string;
  /** Whether it repeats while its key is held. */
  repeats?: boolean;
  enabled?(): boolean;
  /** For a command that switches something on and off. */
  checked?(): boolean;
  run(): unknown;
}

/** Puts commands in a menu. Unless they say otherwise, they need an open run. */
export function inMenu<Id extends string>(
  menu: Command["menu"],
  commands: Record<Id, Omit<Command, "menu">>,
): Record<Id, Command> {
  const entries = Object.entries<Omit<Command, "menu">>(commands);
  return Object.fromEntries(
    entries.map(([id, command]) => [id, { menu, enabled: hasRun, ...command }]),
  ) as Record<Id, Command>;
}

export const always = (): boolean => true;
export const hasRun = (): boolean => session.runs.shown.length > 0;
export const hasPair = (): boolean => session.runs.shown.length > 1;
export const hasDiff = (): boolean => session.diff.isShown;
export const hasCode = (): boolean => hasRun() && session.selection.activeRun.usesCode;
export const hasField = (): boolean => hasRun() && session.selection.state.path !== undefined;
