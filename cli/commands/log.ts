import { Option } from "commander";
import { describeValue, type LogHit, type LogResult, RetickError, type SourcePlace, toJson } from "retick";
import { defineCommand } from "../program/command.ts";
import type { Invocation } from "../program/invocation.ts";
import { countOption } from "../program/options.ts";
import { notice, oneLine } from "../program/terminal.ts";
import { caveatOf, tickRangeOf, tickRangeOptions, type TickRangeOptions } from "../program/tick-range.ts";

const PREVIEW_LENGTH = 400;

interface LogOptions extends TickRangeOptions {
  if?: string;
  limit?: number;
}

function parsePlace(text: string): SourcePlace {
  const [, file, line, column] = /^(.+?):(\d+)(?::(\d+))?$/.exec(text) ?? [];
  if (file === undefined)
    throw new RetickError(
      "bad-input",
      `"${text}" is not a source line. Write FILE:LINE, such as combat.ts:15.`,
    );
  return { file, line: Number(line), column: column === undefined ? undefined : Number(column) };
}

function textOf(
  { source: { file, line }, hits }: LogResult,
  expression: string,
  options: LogOptions,
): string {
  if (hits.length === 0) {
    const how = options.if === undefined ? "" : " with its condition true";
    const where = options.from === undefined && options.to === undefined ? "" : " in these ticks";
    return `${file}:${line} did not run${how}${where}. Only code that runs in \`step\`, \`init\` or \`setup\`, or while the modules load, can be logged.`;
  }
  const width = Math.max("tick".length, String(hits.at(-1)!.tick).length);
  const lineOf = ({ tick, value, error, status }: LogHit): string =>
    [
      String(tick).padStart(width),
      error === undefined ? describeValue(value, PREVIEW_LENGTH).preview : `threw ${error}`,
      ...(status ? [`(${status})`] : []),
    ].join("  ");
  return [`${"tick".padStart(width)}  ${expression}`, ...hits.map(lineOf)].map(oneLine).join("\n");
}

export const logCommand = defineCommand({
  name: "log",
  summary: "list the values of an expression each time that a line runs",
  details:
    "The expression is JavaScript, and is evaluated just before the line runs. It can use the variables in scope " +
    "there, as well as tick, and $live for the live state. Any change that it makes is undone. Exit code 1 " +
    "means that a re-simulated state does not match the recorded hash.",
  examples: [
    "log run.replay combat.ts:15 enemy.hp",
    "log run.replay combat.ts:15 '[unit.id, enemy.hp]' --if 'enemy.id === 42' --from 4000",
  ],
  arguments: {
    "<file>": "a replay",
    "<line>": "a line of its source, as FILE:LINE or FILE:LINE:COLUMN",
    "<expression>": "what to log",
  },
  runsReplays: true,
  options: [
    new Option("--if <condition>", "log only when this expression is true"),
    ...tickRangeOptions(),
    countOption("--limit <n>", "stop after logging this many values (default: 100000)", 1),
  ],
  async run(invocation: Invocation<LogOptions>, file: string, line: string, expression: string) {
    const { options } = invocation;
    const place = parsePlace(line);
    const runner = await invocation.openReplays([file]);
    const request = {
      ...tickRangeOf(runner, options),
      place,
      expression,
      condition: options.if,
      limit: options.limit,
    };
    const result = await runner.run("log", request, { label: "Logging" });
    const caveat = caveatOf(result);
    if (caveat) notice(caveat);
    const jsonOf = (hit: LogHit): object =>
      hit.error === undefined ? { ...hit, value: toJson(hit.value) } : hit;
    invocation.report(
      options.json
        ? { json: { expression, ...result, hits: result.hits.map(jsonOf) }, text: "" }
        : { text: textOf(result, expression, options) },
    );
    return result.mismatches.length > 0 ? 1 : 0;
  },
});
