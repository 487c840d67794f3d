import * as ContextMenu from "@radix-ui/react-context-menu";
import type { MouseEvent, ReactNode } from "react";
import { Shortcut } from "../../commands/command-button.tsx";
import { COMMANDS, isEnabled, runCommand, type CommandId } from "../../commands/registry.ts";
import { session } from "../../session.ts";

export const FIELD_COMMANDS: CommandId[] = [
  "whoWrote",
  "why",
  "previousChange",
  "nextChange",
  "plot",
  "watch",
  "copyPath",
  "copyValue",
];
const MENU_COMMANDS: CommandId[] = [...FIELD_COMMANDS, "showTable", "ignoreField"];
/** The keyboard's menu key aims at the list itself, not at its selected row. */
const FIELD_ELEMENTS = "[role=tree], [role=grid]:focus-visible, [role=rowgroup] [role=row]";

/** The menu opens only on a field. */
function declineElsewhere(event: MouseEvent): void {
  const isOnField = event.target instanceof Element && event.target.closest(FIELD_ELEMENTS);
  if (!isOnField || session.selection.state.path === undefined) event.preventDefault();
}

function Items(): ReactNode {
  return MENU_COMMANDS.filter(isEnabled).map((id) => {
    const { icon: Icon, label } = COMMANDS[id];
    return (
      <ContextMenu.Item key={id} textValue={label} onSelect={() => runCommand(id)}>
        {Icon && <Icon size={14} aria-hidden />}
        {label}
        <Shortcut id={id} decorative />
      </ContextMenu.Item>
    );
  });
}

/** Adds the selected field's menu to the lists inside it. A row selects its field in its own `onContextMenu`. */
export function FieldMenu({ children }: { children: ReactNode }): ReactNode {
  return (
    <ContextMenu.Root>
      <ContextMenu.Trigger asChild onContextMenu={declineElsewhere}>
        <div className="field-menu-area">{children}</div>
      </ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content className="menu" aria-label="Field" collisionPadding={4} loop>
          <Items />
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}
