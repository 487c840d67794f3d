const IS_MAC = typeof navigator !== "undefined" && navigator.platform.startsWith("Mac");

const EVENT_KEYS: Record<string, string | undefined> = {
  Space: " ",
  Left: "ArrowLeft",
  Right: "ArrowRight",
  Up: "ArrowUp",
  Down: "ArrowDown",
};
const SYMBOLS: Record<string, string | undefined> = {
  CmdOrCtrl: IS_MAC ? "⌘" : "Ctrl",
  Left: "←",
  Right: "→",
  Up: "↑",
  Down: "↓",
};

type Keystroke = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** `keys` is in Electron's accelerator syntax, as "CmdOrCtrl+Shift+O". */
export function matchesKeys(keys: string, event: Keystroke): boolean {
  const modifiers = keys.split("+");
  const key = modifiers.pop() ?? "";
  // Which symbols and digits need Shift depends on the keyboard's layout.
  const shiftMatters = /^[a-z]/i.test(key);
  return (
    (EVENT_KEYS[key] ?? key).toLowerCase() === event.key.toLowerCase() &&
    modifiers.includes("CmdOrCtrl") === (event.ctrlKey || event.metaKey) &&
    modifiers.includes("Alt") === event.altKey &&
    (!shiftMatters || modifiers.includes("Shift") === event.shiftKey)
  );
}

export function describeKeys(keys: string): string {
  return keys
    .split("+")
    .map((part) => SYMBOLS[part] ?? part)
    .join("+");
}
