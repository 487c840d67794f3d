import { host } from "../host/index.ts";
import { session } from "../session.ts";
import { matchesKeys } from "../commands/keys.ts";
import { COMMAND_IDS, COMMANDS, isEnabled, runCommand, subscribeToCommands } from "../commands/registry.ts";

const MENU_SETTLE_MS = 50;

/** Whether the focused control has its own use for the key. */
function belongsToControl({ target, key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  if (target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement) {
    return key.startsWith("Arrow") || !(ctrlKey || metaKey);
  }
  return key === " " && target instanceof HTMLButtonElement;
}

function onKeyDown(event: KeyboardEvent): void {
  const isInMenu = event.target instanceof Element && event.target.closest("[role=menu]");
  if (session.dialogs.isOpen || isInMenu || event.defaultPrevented) return;
  if (event.key === "Escape" && event.target instanceof HTMLInputElement) return event.target.blur();
  if (belongsToControl(event)) return;
  const id = COMMAND_IDS.find((candidate) => matchesKeys(COMMANDS[candidate].keys ?? "", event));
  if (!id) return;
  event.preventDefault();
  if (!event.repeat || COMMANDS[id].repeats) runCommand(id);
}

function keepMenuCurrent(): void {
  let sent = "";
  let timer: ReturnType<typeof setTimeout> | undefined;
  function send(): void {
    timer = undefined;
    const enabled = COMMAND_IDS.map(isEnabled);
    if (String(enabled) === sent) return;
    sent = String(enabled);
    host.setMenu(
      COMMAND_IDS.map((id, index) => {
        const { label, menu, keys } = COMMANDS[id];
        return { id, label, menu, shortcut: keys, enabled: enabled[index] };
      }),
    );
  }
  send();
  subscribeToCommands(() => (timer ??= setTimeout(send, MENU_SETTLE_MS)));
}

export function bindCommands(): void {
  addEventListener("keydown", onKeyDown);
  host.onMenuCommand((id) => COMMAND_IDS.filter((known) => known === id).forEach(runCommand));
  keepMenuCurrent();
}
