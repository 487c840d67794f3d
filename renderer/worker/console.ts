// The worker's `console`, which a simulation's code prints to.

const PRINTING_METHODS = [
  ...["log", "info", "warn", "error", "debug", "trace", "table", "dir", "dirxml"],
  ...["assert", "count", "countReset", "group", "groupCollapsed", "groupEnd"],
];

const original = { ...console };

/** The other methods do nothing. A timer, for one, would measure the re-simulation and not the run. */
export function redirectConsole(print: (method: string, values: unknown[]) => void): void {
  for (const [method, member] of Object.entries(original)) {
    if (typeof member !== "function" || ["createTask", "context"].includes(method)) continue;
    const prints = PRINTING_METHODS.includes(method);
    Reflect.set(console, method, (...values: unknown[]) => void (prints && print(method, values)));
  }
}

/** Seeking repeats steps, and would repeat what they print. */
export function muteConsole(): void {
  redirectConsole(() => undefined);
}

export function restoreConsole(): void {
  Object.assign(console, original);
}
