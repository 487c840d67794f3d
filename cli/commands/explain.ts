import { type ExplainedChange, type Explanation, toJson } from "retick";
import type { Invocation } from "../program/invocation.ts";
import { defineCommand } from "../program/command.ts";
import { culpritParagraphs, hiddenLines, ownPackageHint } from "../program/culprit-text.ts";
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
      summary.includes(`tick ${tick}`) ? summary : `${summary} It shows at tick ${tick}.`,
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

export const explainCommand = defineCommand({
  name: "explain",
  summary: "find the tick, the fields, the cause and the guilty line of a desync",
  details:
    "With one replay, it says why that does not reproduce. Exit code 0 means that the runs are the same, or that " +
    "the replay reproduces.",
  examples: ["explain host.replay guest.replay", "explain old.replay --sim game.ts"],
  arguments: { "<a>": "a replay", "[b]": "the other run" },
  runsReplays: true,
  async run(invocation: Invocation, a: string, b: string | undefined) {
    const runner = await invocation.openReplays(b === undefined ? [a] : [a, b]);
    const runsOwnCode = await invocation.trustsCodeOf(runner.replays);
    const found = await runner.run("explain", { runsOwnCode }, { label: "Explaining" });
    const explanation = { ...found, remedy: withRemedy("", found.remedyCode) || found.remedy };
    for (const text of explanation.notices) notice(oneLine(text));
    invocation.report({
      json: jsonOf(explanation),
      text: textOf(explanation, invocation.options.ownPackage),
    });
    if (explanation.cause === "none") return 0;
    return explanation.tick === null ? 2 : 1;
  },
});
