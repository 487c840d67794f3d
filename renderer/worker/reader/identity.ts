// Bookmarks are stored under a recording's identity, so what goes into it must stay the same in every release.
import type { Replay } from "retick";
import type { RunInfo } from "../../protocol/views.ts";

const SUMMED_TICKS = 600;

/** Undefined for a damaged end, which must not keep the rest from opening. */
async function lastHashSum(replay: Replay): Promise<number | undefined> {
  let sum = 0;
  try {
    for await (const { hashes } of replay.hashes(replay.lastTick - SUMMED_TICKS)) {
      for (const hash of hashes) sum += hash ?? 0;
    }
    return sum;
  } catch {
    return undefined;
  }
}

/** It takes the size of the ticks and not that of the file, which changes when code is attached or taken out. */
export async function identify(replay: Replay): Promise<Pick<RunInfo, "identity" | "firstReleaseIdentity">> {
  const { header, lastTick } = replay;
  const hashSum = await lastHashSum(replay);
  const beforeSize = `${header.name} ${header.seed} ${lastTick} `;
  const afterSize = hashSum === undefined ? "" : ` ${hashSum}`;
  return {
    identity: `${beforeSize}ticks:${replay.sizeByChunkType().ticks}${afterSize}`,
    firstReleaseIdentity: { beforeSize, afterSize },
  };
}
