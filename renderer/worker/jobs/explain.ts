import { configureHost, countDifferences as countInCore, explain as explainInCore } from "retick";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { DiffSettings, Finding, TickRange } from "../../protocol/views.ts";
import { batcher } from "../batcher.ts";
import { openReplay } from "../replays.ts";
import { findingOf } from "./finding.ts";

export function setOwnPackages({ ownPackages }: { ownPackages: string[] }): void {
  configureHost({ ownPackages });
}

export async function explain(
  args: { a: ReplayRef; b?: ReplayRef },
  context: MethodContext,
): Promise<Finding> {
  const [a, b] = await Promise.all([openReplay(args.a), args.b && openReplay(args.b)]);
  return findingOf(await explainInCore(a, b, context), a, b);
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
