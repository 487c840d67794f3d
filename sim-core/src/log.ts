/** sim-core is compiled without the host's types, and some engines have no console. */
export function logToConsole(level: "warn" | "error", text: string): void {
  const { console } = globalThis as { console?: Record<typeof level, (text: string) => void> };
  console?.[level](`retick: ${text}`);
}
