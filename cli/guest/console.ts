const MAX_PRINTED_LENGTH = 100_000;
const PRINTING = ["log", "info", "warn", "error", "debug", "trace", "dir", "table"];
const SILENT = [
  "assert",
  "count",
  "countReset",
  "group",
  "groupCollapsed",
  "groupEnd",
  "time",
  "timeEnd",
  "timeLog",
];

function textOf(value: unknown): string {
  try {
    return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  } catch {
    return "[object]";
  }
}

export function createConsole(print: (text: string) => void): object {
  let printedLength = 0;
  const log = (...values: unknown[]): void => {
    if (printedLength > MAX_PRINTED_LENGTH) return;
    const line = `${values.map(textOf).join(" ").slice(0, MAX_PRINTED_LENGTH)}\n`;
    printedLength += line.length;
    print(
      printedLength > MAX_PRINTED_LENGTH
        ? `${line}(The rest of the simulation's output is left out.)\n`
        : line,
    );
  };
  return Object.fromEntries([
    ...PRINTING.map((name) => [name, log]),
    ...SILENT.map((name) => [name, () => undefined]),
  ]);
}
