import type { Replay } from "./replay.ts";

/** For what keeps results about the ticks of a replay that is still being written. */
export class RewindWatch {
  private readonly replay: Replay;
  private byteSize: number;

  constructor(replay: Replay) {
    this.replay = replay;
    this.byteSize = replay.byteSize;
  }

  /** The tick after which results no longer hold, because of a rollback since the last call. Infinity if all hold. */
  take(): number {
    const tick = this.replay.rewindSince(this.byteSize);
    this.byteSize = this.replay.byteSize;
    return tick;
  }
}
