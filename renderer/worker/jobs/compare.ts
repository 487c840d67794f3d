import { compareReplays, findFirstDivergence, Player, type Comparison, type Replay } from "retick";
import type { MethodContext, ReplayRef } from "../../protocol/messages.ts";
import type { Divergence } from "../../protocol/views.ts";
import { openReplay } from "../replays.ts";

/** Where hashes are sparse, the states may have diverged before the first hash that differs. */
async function narrow(replays: Replay[], comparison: Comparison): Promise<void> {
  const [first] = comparison.divergentRanges;
  if (!first || replays.every(({ header }) => header.hashEvery === 1)) return;
  const [a, b] = await Promise.all(replays.map((replay) => Player.open(replay, { liveState: false })));
  first.firstTick = (await findFirstDivergence(a, b, comparison)) ?? first.firstTick;
}

export async function compare(
  args: { a: ReplayRef; b: ReplayRef },
  context: MethodContext,
): Promise<Divergence> {
  const [a, b] = await Promise.all([args.a, args.b].map(openReplay));
  const comparison = await compareReplays(a, b, context);
  await narrow([a, b], comparison);
  return {
    ranges: comparison.divergentRanges,
    comparedTickCount: comparison.comparedTickCount,
    notices: comparison.notices,
  };
}
