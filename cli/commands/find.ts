import { Option } from "commander";
import { counted } from "#internal";
import { compileExpression, type Match, type Replay, type Searched } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { countOption } from "../program/options.ts";
import { caveatOf, tickRangeOf, tickRangeOptions, type TickRangeOptions } from "../program/tick-range.ts";
import { notice } from "../program/terminal.ts";

interface FindOptions extends TickRangeOptions {
  backward?: boolean;
  limit?: number;
}

const markOf = ({ status }: Match): string =>
  status === "mismatch" || status === "unverified" ? ` (${status})` : "";

/** One line for each range of consecutive ticks. */
function rangeLinesOf(matches: readonly Match[]): string[] {
  const ranges: { first: Match; last: Match }[] = [];
  for (const match of matches) {
    const open = ranges.at(-1);
    if (open && Math.abs(match.tick - open.last.tick) === 1 && markOf(match) === markOf(open.last))
      open.last = match;
    else ranges.push({ first: match, last: match });
  }
  return ranges.map(
    ({ first, last }) => `${first.tick}${first === last ? "" : ` to ${last.tick}`}${markOf(first)}`,
  );
}

function summaryOf(matches: readonly Match[], searched: Searched, replay: Replay): string {
  const { firstTick, lastTick, isComplete, sentences } = searched;
  if (matches.length > 0) return `True at ${counted(matches.length, "tick")}:`;
  if (!isComplete || sentences.length > 0) return "Not found in the ticks that were read.";
  const isWhole = firstTick === replay.firstTick && lastTick === replay.lastTick;
  return isWhole ? "True at no tick." : `True at no tick from ${firstTick} to ${lastTick}.`;
}

export const findCommand = defineCommand({
  name: "find",
  summary: "list the ticks at which an expression is true",
  details:
    "The expression is JavaScript, and can use state, input, events and tick. A field of the state can be " +
    "written without `state.`, and list[id=4] selects an element by its id. If a field has the same name as one " +
    "of the four, use $, $input, $events or $tick for the built-in one. An expression that throws counts as " +
    "false. Exit code 1 means that a tick was found.",
  examples: [
    "find run.replay 'units[id=42].hp < 10' --limit 1",
    `find run.replay 'events.some((event) => event.type === "death")' --backward --to 4812`,
  ],
  arguments: { "<file>": "a replay", "<expression>": "the condition to search for" },
  runsReplays: true,
  options: [
    ...tickRangeOptions(),
    new Option("--backward", "search from the last tick toward the first"),
    countOption("--limit <n>", "stop after this many ticks are found", 1),
  ],
  async run(invocation: Invocation<FindOptions>, file: string, expression: string) {
    const { backward, limit } = invocation.options;
    compileExpression(expression);
    const runner = await invocation.openReplays([file]);
    const request = { ...tickRangeOf(runner, invocation.options), expression, backward, limit };
    const { rows: matches, searched } = await runner.run("find", request, { label: "Searching" });
    const caveat = caveatOf(searched);
    // The text has it as part of the answer.
    if (caveat && invocation.options.json) notice(caveat);
    invocation.report({
      json: { expression, ticks: matches.map(({ tick }) => tick), matches, searched },
      text: [summaryOf(matches, searched, runner.replays[0]), ...rangeLinesOf(matches), caveat]
        .filter(Boolean)
        .join("\n"),
    });
    return matches.length > 0 ? 1 : 0;
  },
});
