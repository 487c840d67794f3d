import { KEYS, type Side } from "./simulation/rink.ts";

const BINDINGS: Record<Side, Record<string, number>> = {
  left: { KeyW: KEYS.up, KeyS: KEYS.down, KeyA: KEYS.left, KeyD: KEYS.right },
  right: { ArrowUp: KEYS.up, ArrowDown: KEYS.down, ArrowLeft: KEYS.left, ArrowRight: KEYS.right },
};

/** Gives a function that tells which keys a player holds. It listens until the signal aborts. */
export function watchKeyboard(signal: AbortSignal): (side: Side) => number {
  const held = new Set<string>();
  const press = (event: KeyboardEvent): void => {
    if (event.code in BINDINGS.right) event.preventDefault();
    held.add(event.code);
  };
  addEventListener("keydown", press, { signal });
  addEventListener("keyup", ({ code }) => held.delete(code), { signal });
  addEventListener("blur", () => held.clear(), { signal });
  return (side) => [...held].reduce((keys, code) => keys | (BINDINGS[side][code] ?? 0), 0);
}
