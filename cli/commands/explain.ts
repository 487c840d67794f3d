import { explainSplits } from "#internal";
import { type ExplainedChange, type Explanation, type MatchExplanation, toJson } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand, type ExitCode } from "../program/command.ts";
import { culpritParagraphs, hiddenLines, ownPackageHint } from "../program/culprit-text.ts";
import { filesOfMatch, type Match, namesMatch, openMatch } from "../program/match-files.ts";
import { withRemedy } from "../program/remedies.ts";
import { paragraphs, sourceJson } from "../program/source-text.ts";
import { notice, oneLine } from "../program/terminal.ts";

const MAX_CHANGES_SHOWN = 10;

function changeLines({ changes, changeCount }: Explanation): string[] {
  if (changeCount < 2) return [];
  const lineOf = ({ path, aText, bText, detail }: ExplainedChange): string =>
    `  ${path}: ${aText} → ${bText}${detail ? ` (${detail})` : ""}`;
  const moreCount = changeCount - MAX_CHANGES_SHOWN;
  return [
    ...changes.slice(0, MAX_CHANGES_SHOWN).map(lineOf),
    ...(moreCount > 0 ? [`  … and ${moreCount} more`] : []),
  ];
}

/** The answer, the lines at fault and the remedy come first, and the evidence below them. */
function textOf(explanation: Explanation, ownPackages: readonly string[] | undefined): string {
  const { summary, culprits, hidden, sentences, remedy, tick } = explanation;
  if (tick === null) return paragraphs(sentences, remedy ? [`Remedy: ${remedy}`] : []);
  return paragraphs(
    [
      summary.includes(`tick ${tick}`) ? summary : `${summary} The difference is first seen at tick ${tick}.`,
      ...hiddenLines(hidden),
    ],
    ...culpritParagraphs(culprits),
    remedy ? [`Remedy: ${remedy}`] : [],
    ["Evidence:", ...sentences.filter((sentence) => sentence !== summary)],
    changeLines(explanation),
    ownPackageHint(culprits, ownPackages),
  );
}

function jsonOf(explanation: Explanation): object {
  const { changes, run = null, input = null, draw = null, remedy = null, sourceRun = null } = explanation;
  return {
    ...{ ...explanation, run, input, draw, remedy, sourceRun },
    ...sourceJson(explanation),
    changes: changes.map(({ path, kind, a, b, detail }) => ({
      ...{ path, kind, detail },
      ...(kind !== "added" && { a: toJson(a) }),
      ...(kind !== "removed" && { b: toJson(b) }),
    })),
  };
}

const withOwnRemedy = (found: Explanation): Explanation => ({
  ...found,
  remedy: withRemedy("", found.remedyCode) || found.remedy,
});

/** Two runs are always a tie, so the second counts as the one that diverged. */
function splitsOfPair({ tick, cause, culprits }: Explanation, [a, b]: readonly string[]): object[] {
  return tick === null ? [] : [{ tick, files: [b], others: [a], isTie: true, cause, culprits }];
}

async function explainOneOrTwo(invocation: Invocation, paths: readonly string[]): Promise<ExitCode> {
  const runner = await invocation.openReplays(paths);
  const runsOwnCode = await invocation.trustsCodeOf(runner.replays);
  const explanation = withOwnRemedy(await runner.run("explain", { runsOwnCode }, { label: "Explaining" }));
  for (const text of explanation.notices) notice(oneLine(text));
  invocation.report({
    json: { ...jsonOf(explanation), ...(paths.length > 1 && { splits: splitsOfPair(explanation, paths) }) },
    text: textOf(explanation, invocation.options.ownPackage),
  });
  if (explanation.cause === "none") return 0;
  return explanation.tick === null ? 2 : 1;
}

function matchText(
  { summary, splits, caveats }: MatchExplanation,
  ownPackages: readonly string[] | undefined,
): string {
  const headlines = splits.map(({ headline }) => headline);
  const sections = splits.map(({ headline, explanation }, at) => {
    const heading = splits.length > 1 ? `Split ${at + 1} of ${splits.length}: ${headline}` : headline;
    const notes = paragraphs(explanation.notices.map((text) => `Note: ${text}`));
    return `${oneLine(heading)}\n${textOf(explanation, ownPackages)}\n\n${notes}`.trimEnd();
  });
  const overview = splits.length === 0 ? [summary] : splits.length > 1 ? headlines : [];
  return [paragraphs(overview), ...sections, paragraphs(caveats)].filter(Boolean).join("\n\n");
}

function matchJson(
  { verdict, summary, splits, runs, caveats }: MatchExplanation,
  { paths, unopened }: Match,
): object {
  const filesOf = (chosen: readonly number[]): string[] => chosen.map((run) => paths[run]);
  return {
    ...{ verdict, summary },
    splits: splits.map(({ explanation, runs: diverged, others, pair, rejoinTick = null, ...split }) => ({
      ...jsonOf(explanation),
      ...{ ...split, rejoinTick, files: filesOf(diverged), others: filesOf(others), pair: filesOf(pair) },
    })),
    otherMatch: paths.filter((_, run) => runs[run].leftOut?.kind === "other-match"),
    unopened,
    runs: runs.map(({ leftOut = null, ...run }, at) => ({ file: paths[at], ...run, leftOut })),
    caveats,
  };
}

async function explainMany(invocation: Invocation, paths: readonly string[]): Promise<ExitCode> {
  const match = await openMatch(invocation, paths);
  const { runs } = match.grouping;
  const explained = await explainSplits(match.grouping, async (pair) => {
    const runner = await match.runnerFor(pair.runs);
    const names = pair.runs.map((run) => runs[run].name);
    const runsOwnCode = await invocation.trustsCodeOf(runner.replays);
    const label = oneLine(`Explaining ${names[1]}`);
    return withOwnRemedy(await runner.run("explainSplit", { names, pair, runsOwnCode }, { label }));
  });
  invocation.report({
    json: matchJson(explained, match),
    text: matchText(explained, invocation.options.ownPackage),
  });
  return { same: 0 as const, different: 1 as const, undecided: 2 as const }[explained.verdict];
}

export const explainCommand = defineCommand({
  name: "explain",
  summary: "find the tick, the fields, the cause and the source line of a desync",
  details:
    "With more than two replays, or a folder, it says which runs diverged from the majority, and explains each " +
    "divergence. With one replay, it says why re-simulating it does not reproduce the recording. Exit code 0 " +
    "means that the runs are the same, or that the replay reproduces.",
  examples: ["explain host.replay guest.replay", "explain match/", "explain old.replay --sim game.ts"],
  arguments: { "<replays...>": "the replays of one match, or a folder of them" },
  runsReplays: true,
  run(invocation: Invocation, paths: string[]) {
    if (!namesMatch(paths)) return explainOneOrTwo(invocation, paths);
    const files = filesOfMatch(paths);
    if (files.length > 1) return explainMany(invocation, files);
    notice(oneLine(`${files[0]} is the only replay there, so it is compared with its own re-simulation.`));
    return explainOneOrTwo(invocation, files);
  },
});
