import { describeLoan } from "#internal";
import type { Explanation, Replay } from "retick";
import { plural } from "../../format.ts";
import type { Finding } from "../../protocol/views.ts";
import { sourceTraceOf, withoutNoticesOnCuts } from "../replays.ts";

const MAX_LISTED_FIELDS = 3;
const MAX_LISTED_CULPRITS = 8;

const CAUSE_LABELS: Record<Explanation["cause"], string> = {
  none: "No difference",
  seed: "Different seeds",
  config: "Different configs",
  input: "Different inputs",
  code: "Different code",
  start: "Different starting states",
  ambient: "An ambient read",
  "engine-math": "Engine math",
  "outside-write": "A write between steps",
  "hidden-state": "Hidden state",
  unreproduced: "A run does not reproduce",
  unknown: "Cause unknown",
};

/** An explanation as the page shows it. */
export async function findingOf(found: Explanation, a: Replay, b: Replay | undefined): Promise<Finding> {
  const unlisted = found.changeCount - MAX_LISTED_FIELDS;
  const stack = found.stack.length > 0 || !found.source ? found.stack : [found.source];
  return {
    label: CAUSE_LABELS[found.cause],
    tick: found.tick ?? undefined,
    summary: found.summary,
    culprits: await Promise.all(
      found.culprits.slice(0, MAX_LISTED_CULPRITS).map(async ({ stack, ...culprit }) => ({
        ...culprit,
        runIndex: b && Number(culprit.run === "b"),
        source: await sourceTraceOf(culprit.run === "b" && b ? b : a, stack),
      })),
    ),
    hidden: found.hidden,
    sentences: found.sentences.filter((sentence) => sentence !== found.summary),
    remedy: found.remedy,
    remedyCode: found.remedyCode,
    runIndex: b && Number(found.sourceRun === "b"),
    fields: found.changes
      .slice(0, MAX_LISTED_FIELDS)
      .map(({ path, kind, aText, bText }) => ({ path, kind, a: aText || undefined, b: bText || undefined })),
    notices: [
      ...(unlisted > 0 ? [`The diff of that tick has ${plural(unlisted, "more change")}.`] : []),
      ...(b ? [] : describeLoan("The run", a)),
      ...withoutNoticesOnCuts(found.notices, [a, b]),
    ],
    source: await sourceTraceOf(found.sourceRun === "b" && b ? b : a, stack),
  };
}
