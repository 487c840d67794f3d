import { shallow } from "zustand/shallow";

interface Subscribable {
  subscribe(listener: () => void): unknown;
}

/** Calls `onChange` whenever a change in the stores changes any of the keys. */
export function watchKeys(stores: Subscribable[], keysOf: () => unknown[], onChange: () => void): void {
  let keys = keysOf();
  function check(): void {
    const next = keysOf();
    if (shallow(keys, next)) return;
    keys = next;
    onChange();
  }
  for (const store of stores) store.subscribe(check);
}
