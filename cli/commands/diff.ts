import { Option } from "commander";
import { compareWithin, conclude, type ExportedDiff, pairsToDiff } from "#internal";
import { DIFF_FORMATS, diffFormatOfFileName, type DiffFormat, RetickError } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import type { JobRunner } from "../program/job-runner.ts";
import { filesOfMatch, type Match, namesMatch, openMatch } from "../program/match-files.ts";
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

type Diff = ExportedDiff & { isUndecided?: boolean };
type DiffOn = (runner: JobRunner, names: readonly string[], lastTick?: number) => Promise<Diff>;

/** A diff has two sides, so this compares the sides of the first split that still differs under the options. */
async function diffOfMatch(
  { paths, grouping, runnerFor }: Match,
  tick: number | undefined,
  diffOn: DiffOn,
): Promise<Diff> {
  const { splits, summary, caveats } = conclude(grouping, []);
  const findings = splits.length > 0 ? splits.map(({ headline }) => headline) : [summary];
  for (const text of [...findings, ...caveats]) notice(oneLine(text));
  let shown: { diff: Diff; names: string[] } | undefined;
  for (const pair of pairsToDiff(grouping, tick)) {
    const names = pair.runs.map((run) => paths[run]);
    const diff = await diffOn(await runnerFor(pair.runs), names, pair.to);
    if (diff.differs || !shown) shown = { diff, names };
    if (diff.differs) break;
  }
  if (!shown) {
    const fault = tick === undefined ? "have a tick in common" : `have tick ${tick}`;
    throw new RetickError(
      "tick-range",
      `No two runs of the same match ${fault}, so there is no diff to show.`,
    );
  }
  notice(
    oneLine(
      `This is the diff of ${shown.names[0]} and ${shown.names[1]}. To compare another pair, name those two files.`,
    ),
  );
  return { ...shown.diff, isUndecided: splits.length === 0 && !grouping.hashesAgree && !shown.diff.differs };
}

export const diffCommand = defineCommand({
  name: "diff",
  summary: "show how two runs differ",
  details:
    "Without --tick, it shows the first tick with a difference that --tolerance and --ignore do not excuse. " +
    "With more than two runs, it compares the first run that diverged with one from the majority. " +
    "Exit code 1 means that the runs differ, and 2 that Retick could not tell.",
  examples: [
    "diff host.replay guest.replay",
    "diff match/",
    "diff a.replay b.replay --tick 900 --ignore 'units[*].anim' -o diff.html",
  ],
  arguments: { "<replays...>": "two or more replays, or a folder of them" },
  runsReplays: true,
  options: [
    countOption("--tick <n>", "compare this tick"),
    new Option("--format <format>", "the output format (default: from the extension of -o, or text)").choices(
      DIFF_FORMATS,
    ),
    amountOption("--tolerance <x>", "treat numbers that differ by at most this much as equal"),
    listOption("--ignore <path>", "ignore this path; * matches one path segment, and ** any number"),
    listOption("--key <field>", "match list elements by this field, instead of by the simulation's keys"),
    new Option("--by-position", "compare lists that have no ids index by index, without aligning them"),
  ],
  async run(invocation: Invocation<DiffCommandOptions>, paths: string[]) {
    const format = formatOf(invocation.options);
    const isOnScreen = format === "text" && invocation.options.output === undefined;
    const maxListed =
      isOnScreen && process.stdout.isTTY && !invocation.options.format ? MAX_CHANGES_ON_SCREEN : Infinity;
    const diffOn: DiffOn = async (runner, names, lastTick = Infinity) => {
      const { tick, tolerance, ignore, key: keys, byPosition } = invocation.options;
      // Comparing hashes runs no code, so it need not be slowed by the sandbox.
      const comparison = await compareWithin(runner.replays[0], runner.replays[1], {
        firstTick: 0,
        lastTick,
      });
      const request = { tick, tolerance, ignore, keys, byPosition, format, maxListed, names, comparison };
      return runner.run("diff", request, { label: "Comparing" });
    };
    if (paths.length === 1 && !namesMatch(paths))
      throw new RetickError(
        "bad-input",
        "A diff needs two or more replays, or a folder of them, but only one was given.",
      );
    const diff: Diff = namesMatch(paths)
      ? await diffOfMatch(await openMatch(invocation, filesOfMatch(paths)), invocation.options.tick, diffOn)
      : await diffOn(await invocation.openReplays(paths), paths);
    const notices = [...(isOnScreen ? [] : diff.notices), diff.filterNotice];
    for (const text of notices) if (text) notice(oneLine(text));
    invocation.report({ text: diff.text });
    if (diff.remedyCode === "explain")
      notice("`retick explain` says why the re-simulation does not match the recording.");
    else if (diff.remedyCode) notice(withRemedy("", diff.remedyCode));
    if (diff.changeCount > maxListed)
      notice("To list all changes, add --format text or write them to a file with -o.");
    return diff.isUnconfirmed || diff.isUndecided ? 2 : diff.differs ? 1 : 0;
  },
});
