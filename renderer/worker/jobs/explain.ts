import { describeLoan } from "#internal";
import {
  configureHost,
  countDifferences as countInCore,
  explain as explainInCore,
  type Explanation,
} from "retick";
import { plural } from "../../format.ts";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { DiffSettings, Finding, TickRange } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { openReplay, sourceTraceOf } from "../replays.ts";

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
  "outside-write": "A write from outside",
  "hidden-state": "Hidden state",
  unreproduced: "A run does not reproduce",
  unknown: "Cause unknown",
};

export function setOwnPackages({ ownPackages }: { ownPackages: string[] }): void {
  configureHost({ ownPackages });
}

export async function explain(
  args: { a: ReplayRef; b?: ReplayRef },
  context: MethodContext,
): Promise<Finding> {
  const [a, b] = await Promise.all([openReplay(args.a), args.b && openReplay(args.b)]);
  const found = await explainInCore(a, b, context);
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
      ...found.notices,
    ],
    source: await sourceTraceOf(found.sourceRun === "b" && b ? b : a, stack),
  };
}

interface CountRequest {
  a: ReplayRef;
  b: ReplayRef;
  range: TickRange;
  pointCount: number;
  settings: DiffSettings;
}

export async function countDifferences(
  args: CountRequest,
  context: MethodContext<[tick: number, count: number][]>,
): Promise<void> {
  const [a, b] = await Promise.all([args.a, args.b].map(openReplay));
  const points = batcher(context.send);
  await countInCore(a, b, {
    ...context,
    from: args.range.firstTick,
    to: args.range.lastTick,
    pointCount: args.pointCount,
    diff: args.settings,
    onBatch: (batch) => batch.forEach(({ tick, changeCount }) => points.add([tick, changeCount])),
  });
  points.flush();
}
