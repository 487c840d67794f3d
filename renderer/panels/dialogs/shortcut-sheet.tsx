import { X } from "lucide-react";
import type { ReactNode } from "react";
import { describeKeys } from "../../commands/keys.ts";
import { COMMAND_IDS, COMMANDS } from "../../commands/registry.ts";
import { session } from "../../session.ts";
import { Button } from "../../widgets/button.tsx";
import { Modal } from "./dialog.tsx";

type Entry = [label: string, keys: string];

const GESTURES: Entry[] = [
  ["Zoom the timeline or the scene", "Wheel"],
  ["Pan the timeline", "Shift+Wheel"],
  ["Loop a range", "Shift+Drag"],
  ["Pan the focused scene", "Alt+Arrows"],
  ["Zoom the focused scene", "PgUp PgDn"],
  ["Move in a list", "↑ ↓"],
  ["Open or close an object", "Enter"],
];

function entriesOf(...menus: string[]): Entry[] {
  return COMMAND_IDS.flatMap((id): Entry[] => {
    const { label, keys, menu } = COMMANDS[id];
    return keys && menus.includes(menu) ? [[label.replace("…", ""), describeKeys(keys)]] : [];
  });
}

export function ShortcutSheet(): ReactNode {
  const groups = {
    Playback: entriesOf("Playback"),
    File: entriesOf("File", "Help"),
    Debug: entriesOf("Debug"),
    "Pointer and panels": GESTURES,
    View: entriesOf("View"),
  };
  return (
    <Modal label="Keyboard shortcuts" className="sheet">
      <header>
        <h2>Keyboard shortcuts</h2>
        <Button icon={X} label="Close" onClick={() => session.dialogs.close()} />
      </header>
      <div className="sheet-groups">
        {Object.entries(groups).map(([title, entries]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {entries.map(([label, keys]) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    <kbd>{keys}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Modal>
  );
}
