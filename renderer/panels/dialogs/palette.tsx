import { Command } from "cmdk";
import { useState, type ReactNode } from "react";
import { Shortcut } from "../../commands/command-button.tsx";
import { COMMAND_IDS, COMMANDS, isEnabled, runCommand } from "../../commands/registry.ts";
import { session } from "../../session.ts";
import { Modal } from "./dialog.tsx";

/** The palette must be gone, and the focus back, before a command moves the focus on. */
function closeThen(action: () => void): void {
  session.dialogs.close();
  setTimeout(action);
}

function matchWords(label: string, search: string): number {
  const [text, wanted] = [label.toLowerCase(), search.toLowerCase().trim()];
  if (!wanted.split(/\s+/).every((word) => text.includes(word))) return 0;
  return text.startsWith(wanted) ? 1 : 0.5;
}

export function Palette(): ReactNode {
  const [search, setSearch] = useState("");
  const tick = /^\d+$/.test(search) && session.runs.shown.length > 0 ? search : undefined;
  return (
    <Modal label="Command palette" className="palette">
      <Command label="Command palette" filter={matchWords} loop>
        <Command.Input
          placeholder="Type a command, or a tick to go to"
          value={search}
          onValueChange={setSearch}
        />
        <Command.List label="Commands">
          <Command.Empty>No command matches.</Command.Empty>
          {tick && (
            <Command.Item
              key={tick}
              value={`Go to tick ${tick}`}
              onSelect={() => closeThen(() => session.playback.seekTyped(tick))}
            >
              Go to tick {tick}
            </Command.Item>
          )}
          {COMMAND_IDS.filter((id) => id !== "palette" && isEnabled(id)).map((id) => {
            const { label, icon: Icon } = COMMANDS[id];
            return (
              <Command.Item key={id} value={label} onSelect={() => closeThen(() => runCommand(id))}>
                {Icon ? <Icon size={14} aria-hidden /> : <span className="no-icon" />}
                {label}
                <Shortcut id={id} decorative />
              </Command.Item>
            );
          })}
        </Command.List>
      </Command>
    </Modal>
  );
}
