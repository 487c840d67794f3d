import { messageOf } from "../../errors.ts";
import { logToConsole } from "../../log.ts";
import { type Chunk, ChunkType } from "../format/chunk.ts";
import { later } from "./host-facts.ts";

const LONGEST_WAIT_MS = 5000;

/**
 * Code that is fetched while the game already runs. A code chunk may stand anywhere in a file, so it is
 * written when it arrives. If it never does, the replay is whole all the same, with only the code's hash.
 */
export class LateCode {
  isPending = true;
  onArrival: ((chunk: Chunk) => void) | undefined;
  private readonly settled: Promise<void>;

  constructor(chunkBytes: Promise<Uint8Array>) {
    this.settled = chunkBytes.then(
      (bytes) => {
        if (this.isPending) this.onArrival?.({ type: ChunkType.code, firstTick: 0, tickCount: 0, bytes });
        this.isPending = false;
      },
      (error: unknown) => this.giveUp(messageOf(error)),
    );
  }

  /** For a recording that ends. Code that comes after this is dropped. */
  async waitBriefly(): Promise<void> {
    let cancel = (): void => undefined;
    await Promise.race([this.settled, new Promise<void>((done) => (cancel = later(done, LONGEST_WAIT_MS)))]);
    cancel();
    this.giveUp("it took too long");
  }

  private giveUp(reason: string): void {
    if (!this.isPending) return;
    this.isPending = false;
    logToConsole("warn", `The simulation's code did not load (${reason}), so the replay has only its hash.`);
  }
}
