import { useLayoutEffect, useRef, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import { Shortcut } from "../../commands/command-button.tsx";
import { COMMANDS, isEnabled, runCommand, type CommandId } from "../../commands/registry.ts";
import { select } from "../../stores/selection.ts";
import { useOverlays } from "../../stores/workspace.ts";

export const FIELD_COMMANDS: CommandId[] = [
  "whoWrote",
  "previousChange",
  "nextChange",
  "plot",
  "watch",
  "copyPath",
  "copyValue",
];
const MENU_COMMANDS: CommandId[] = [...FIELD_COMMANDS, "showTable", "ignoreField"];

export function openFieldMenu(event: MouseEvent, path: string, runIndex?: number): void {
  event.preventDefault();
  select(path, runIndex);
  useOverlays.setState({ fieldMenu: { x: event.clientX, y: event.clientY } });
}

const close = (): void => useOverlays.setState({ fieldMenu: undefined });

function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
  const items = [...event.currentTarget.querySelectorAll("button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) items.at((items.findIndex((item) => item === event.target) + step) % items.length)?.focus();
  else if (event.key !== "Enter" && event.key !== " ") close();
}

function Menu({ x, y }: { x: number; y: number }): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    const menu = ref.current;
    if (!menu) return;
    menu.style.left = `${Math.min(x, innerWidth - menu.offsetWidth - 4)}px`;
    menu.style.top = `${Math.min(y, innerHeight - menu.offsetHeight - 4)}px`;
    menu.querySelector("button")?.focus();
    return () => void (opener instanceof HTMLElement && opener.focus());
  }, [x, y]);
  return (
    <div className="menu-backdrop" onMouseDown={(event) => event.target === event.currentTarget && close()}>
      <div ref={ref} className="menu" role="menu" aria-label="Field" onKeyDown={onKeyDown}>
        {MENU_COMMANDS.filter(isEnabled).map((id) => {
          const { icon: Icon, label } = COMMANDS[id];
          return (
            <button key={id} role="menuitem" tabIndex={-1} onClick={() => (close(), runCommand(id))}>
              {Icon && <Icon size={14} aria-hidden />}
              {label}
              <Shortcut id={id} decorative />
            </button>
          );
        })}
      </div>
    </div>
  );
}

export function FieldMenu(): ReactNode {
  const place = useOverlays((state) => state.fieldMenu);
  return place && <Menu {...place} />;
}
