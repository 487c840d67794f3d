const LEVELS = ["log", "info", "warn", "error", "debug", "trace", "table", "dir"] as const;

const original = { ...console };

export function redirectConsole(print: (level: string, values: unknown[]) => void): void {
  for (const level of LEVELS) console[level] = (...values: unknown[]) => print(level, values);
}

/** Seeking repeats steps, and would repeat what they print. */
export function muteConsole(): void {
  redirectConsole(() => undefined);
}

export function restoreConsole(): void {
  Object.assign(console, original);
}
