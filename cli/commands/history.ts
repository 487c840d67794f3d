import { Option } from "commander";
import { counted } from "#internal";
import { csvCell, describeValue, formatValue, type HistoryRow, kindOf, stringifyJson, toJson } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { assertFormatFitsJson } from "../program/options.ts";
import { paragraphs } from "../program/source-text.ts";
import { notice } from "../program/terminal.ts";
import { caveatOf, tickRangeOf, tickRangeOptions, type TickRangeOptions } from "../program/tick-range.ts";

const FORMATS = ["text", "json", "csv"] as const;

interface HistoryOptions extends TickRangeOptions {
  format?: (typeof FORMATS)[number];
  changes?: boolean;
}

function cellOf(value: unknown): string {
  if (value === undefined) return "";
  if (typeof value === "string") return value;
  const isNested = typeof value === "object" && value !== null && kindOf(value) !== "fixed";
  return isNested ? stringifyJson(toJson(value)) : formatValue(value);
}

function csvOf(fields: string[], rows: HistoryRow[], unhashed: string[]): string {
  const marks = unhashed.length > 0 ? [unhashed.join("; ")] : [];
  const lines = [
    ["tick", ...fields, "status", ...marks.map(() => "not hashed")],
    ...rows.map(({ tick, values, status }) => [tick, ...values.map(cellOf), status, ...marks]),
  ];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
}

function jsonOf(fields: string[], rows: HistoryRow[]): object {
  if (fields.length > 1)
    return {
      paths: fields,
      rows: rows.map((row) => ({ ...row, values: row.values.map((value) => toJson(value)) })),
    };
  const values = rows.map(({ tick, status, values: [value], errors }) => ({
    tick,
    ...(value !== undefined && { value: toJson(value) }),
    ...(errors && { error: errors[0] }),
    status,
  }));
  return { path: fields[0], values };
}

function textOf(fields: string[], rows: HistoryRow[], unhashed: string[]): string {
  const width = Math.max("tick".length, String(rows.at(-1)?.tick).length);
  const lines = rows.flatMap(({ tick, values, status, errors, skippedBefore }) => {
    const cells = values.map((value, at) =>
      errors?.[at] !== undefined ? "threw" : value === undefined ? "absent" : describeValue(value).preview,
    );
    const mark = status === "mismatch" || status === "unverified" ? [`(${status})`] : [];
    const gap = skippedBefore ? [`${"…".padStart(width)}  (${counted(skippedBefore, "tick")} not read)`] : [];
    return [...gap, [String(tick).padStart(width), ...cells, ...mark].join("  ")];
  });
  const titles = fields.map((field) => (unhashed.includes(field) ? `${field} (not hashed)` : field));
  return paragraphs([["tick".padStart(width), ...titles].join("  "), ...lines]);
}

function formatOf({ options }: Invocation<HistoryOptions>): (typeof FORMATS)[number] {
  assertFormatFitsJson(options, ["json"]);
  const byName = FORMATS.find((format) => options.output?.toLowerCase().endsWith(`.${format}`));
  return options.format ?? (options.json ? "json" : byName) ?? "text";
}

export const historyCommand = defineCommand({
  name: "history",
  summary: "list the values of fields or expressions over a run",
  details:
    "JSON and CSV have a row for every tick. Text has a row only where a value changes. Exit code 1 means that " +
    "a re-simulated state does not match the recorded hash.",
  examples: ["history run.replay 'units[id=42].hp' -o hp.csv", "history run.replay units.length gold --json"],
  arguments: {
    "<file>": "a replay",
    "<paths...>": "fields of the state, or expressions like those of `retick find`",
  },
  runsReplays: true,
  options: [
    ...tickRangeOptions(),
    new Option("--format <format>", "the output format (default: from the extension of -o, or text)").choices(
      FORMATS,
    ),
    new Option("--changes", "list only the ticks at which a value changes"),
  ],
  async run(invocation: Invocation<HistoryOptions>, file: string, fields: string[]) {
    const format = formatOf(invocation);
    const runner = await invocation.openReplays([file]);
    const request = {
      ...tickRangeOf(runner, invocation.options),
      fields,
      everyTick: format !== "text" && !invocation.options.changes,
    };
    const { rows, searched } = await runner.run("history", request, { label: "Reading" });
    const caveat = caveatOf(searched);
    if (caveat) notice(caveat);
    if (format === "json")
      invocation.report({ text: stringifyJson({ ...jsonOf(fields, rows), searched }, 2) });
    else
      invocation.report({ text: (format === "csv" ? csvOf : textOf)(fields, rows, searched.unhashed ?? []) });
    return searched.mismatches.length > 0 ? 1 : 0;
  },
});
