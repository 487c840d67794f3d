import { Option } from "commander";
import { compareReplays, DIFF_FORMATS, diffFormatOfFileName, type DiffFormat } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { amountOption, assertFormatFitsJson, countOption, listOption } from "../program/options.ts";
import { withRemedy } from "../program/remedies.ts";
import { notice, oneLine } from "../program/terminal.ts";

interface DiffCommandOptions {
  tick?: number;
  format?: DiffFormat;
  tolerance?: number;
  ignore?: string[];
  key?: string[];
  byPosition?: boolean;
}

/** More would scroll the summary out of a terminal. */
const MAX_CHANGES_ON_SCREEN = 40;

function formatOf({ format, json, output }: Invocation<DiffCommandOptions>["options"]): DiffFormat {
  assertFormatFitsJson({ format, json }, ["json", "patch"]);
  return format ?? (json ? "json" : (diffFormatOfFileName(output ?? "") ?? "text"));
}

export const diffCommand = defineCommand({
  name: "diff",
  summary: "show how two runs differ",
  details:
    "Without --tick it shows the first tick that differs by more than --tolerance and outside --ignore. " +
    "Exit code 1 means that they differ, and 2 that it could not be decided.",
  examples: [
    "diff host.replay guest.replay",
    "diff a.replay b.replay --tick 900 --ignore 'units[*].anim' -o diff.html",
  ],
  arguments: { "<a>": "a replay", "<b>": "another replay" },
  runsReplays: true,
  options: [
    countOption("--tick <n>", "compare this tick"),
    new Option("--format <format>", "the output's format (default: by the ending of -o, or text)").choices(
      DIFF_FORMATS,
    ),
    amountOption("--tolerance <x>", "count numbers this close as equal"),
    listOption("--ignore <path>", "leave out a path; * is any one step, ** any number"),
    listOption(
      "--key <field>",
      "match the elements of lists by this field, in place of the simulation's keys",
    ),
    new Option("--by-position", "compare lists without ids position by position"),
  ],
  async run(invocation: Invocation<DiffCommandOptions>, fileA: string, fileB: string) {
    const { tick, tolerance, ignore, key: keys, byPosition, output } = invocation.options;
    const format = formatOf(invocation.options);
    const names = [fileA, fileB] as const;
    const runner = await invocation.openReplays(names);
    // Comparing hashes runs no code, so it need not be slowed by the sandbox.
    const comparison = await compareReplays(runner.replays[0], runner.replays[1]);
    const isOnScreen = format === "text" && output === undefined;
    const maxListed =
      isOnScreen && process.stdout.isTTY && !invocation.options.format ? MAX_CHANGES_ON_SCREEN : Infinity;
    const request = { tick, tolerance, ignore, keys, byPosition, format, maxListed, names, comparison };
    const diff = await runner.run("diff", request, { label: "Comparing" });
    const notices = [...(isOnScreen ? [] : diff.notices), diff.filterNotice, withRemedy("", diff.remedyCode)];
    for (const text of notices) if (text) notice(oneLine(text));
    invocation.report({ text: diff.text });
    if (diff.changeCount > maxListed)
      notice("To list all changes, add --format text or write them to a file with -o.");
    return diff.isUnconfirmed ? 2 : diff.differs ? 1 : 0;
  },
});
