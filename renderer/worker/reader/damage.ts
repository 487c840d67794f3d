import { isRetickError, Replay } from "retick";
import { formatCount } from "../../format.ts";
import type { ReplayBytes } from "../replays.ts";

const BLOCK_BYTES = 2 ** 20;

/** A scan asks for each chunk in two small reads, and each would be a round trip to the host. */
function readingAhead({ size, read }: ReplayBytes): ReplayBytes {
  let start = 0;
  let block: Uint8Array = new Uint8Array();
  return {
    size,
    async read(byteOffset, byteLength) {
      if (byteOffset < start || byteOffset + byteLength > start + block.length) {
        block = await read(byteOffset, Math.min(Math.max(byteLength, BLOCK_BYTES), size - byteOffset));
        start = byteOffset;
      }
      return block.subarray(byteOffset - start, byteOffset - start + byteLength);
    },
  };
}

/** A file with an intact index opens without its middle being read. This checks every chunk, and says what is wrong. */
export async function describeDamage(file: ReplayBytes): Promise<string | undefined> {
  const consequence = "Ticks that depend on the damaged part cannot be shown. Get another copy of the file.";
  try {
    const { corrupt, lastTick } = await Replay.open(readingAhead(file), { scan: true });
    return corrupt ? `The file is damaged after tick ${formatCount(lastTick)}. ${consequence}` : undefined;
  } catch (error) {
    if (!isRetickError(error, "damaged")) throw error;
    return `The file is damaged before its first tick. ${consequence}`;
  }
}
