import { Player, Replay, sourceTextOf, type PlayerOptions, type StackFrame } from "retick";
import type { ReplayRef } from "../protocol/messages.ts";
import type { SourceTrace } from "../protocol/views.ts";
import { readFromPage } from "./serve.ts";

export function openReplay({ sourceId, size }: ReplayRef): Promise<Replay> {
  return Replay.open({
    size,
    read: (byteOffset, byteLength) => readFromPage({ sourceId, byteOffset, byteLength }),
  });
}

export interface OpenPlayer {
  player: Player;
  /** The tick itself, or without code the last one before it whose state is in the file. */
  nearestTick(tick: number): number;
}

/** Without `useCode`, no code runs as long as only `nearestTick`s are sought. */
export async function openPlayer(
  ref: ReplayRef,
  useCode: boolean,
  options: PlayerOptions = {},
): Promise<OpenPlayer> {
  const replay = await openReplay(ref);
  const simulates = useCode && replay.hasCode;
  const player = await Player.open(replay, {
    ...options,
    liveState: false,
    draw: simulates && options.draw,
    unverifiedAfter: ref.isMadeHere ? replay.header.fork?.tick : undefined,
  });
  return {
    player,
    nearestTick: (tick) => (simulates ? tick : (replay.recordedTickAtOrBefore(tick) ?? tick)),
  };
}

export async function sourceTraceOf(replay: Replay, stack: readonly StackFrame[]): Promise<SourceTrace> {
  const bundle = stack.length > 0 ? await replay.code() : undefined;
  const files = [...new Set(stack.map(({ file }) => file))].flatMap((file) => {
    const text = bundle && sourceTextOf(bundle, file);
    return text === undefined ? [] : { file, text };
  });
  return { stack: [...stack], files };
}
