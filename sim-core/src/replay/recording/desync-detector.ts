import { RetickError } from "../../errors.ts";
import { isCount } from "../format/header.ts";
import type { Run } from "./run.ts";
import { KEPT_HASH_COUNT } from "./tick-hashes.ts";

const MAX_WAITING_HASHES = 65_536;

type WatchedRun = Pick<Run, "confirmedTick" | "hashAt" | "flagDesync">;

/** Plain data, for any transport. */
export interface TickHash {
  tick: number;
  hash: number;
}

export interface Desync {
  peer: string | number;
  /** The earliest tick that was seen to differ. One that was not compared may have differed before it. */
  tick: number;
}

export interface DesyncDetectorOptions {
  /** Gives only the hashes of ticks that are a multiple of this. */
  every?: number;
  /** Called once for each peer, after the run has been flagged. */
  onDesync?(desync: Desync): void;
}

/**
 * Compares a run's hashes with its peers', and calls `flagDesync` when one differs. Only final ticks are sent and
 * compared, so a misprediction is not a desync. A peer's hash waits until its tick is final here too.
 *
 *     const detector = new DesyncDetector(run);
 *     socket.onmessage = ({ data }) => detector.receive("server", JSON.parse(data));
 *     // After each frame's steps:
 *     socket.send(JSON.stringify(detector.update()));
 */
export class DesyncDetector {
  /** One for each peer that differed, in the order in which they were found. */
  readonly desyncs: Desync[] = [];
  comparedCount = 0;
  /** Hashes that were malformed, too old, too far ahead, or of a tick that has no hash here. */
  skippedCount = 0;
  private readonly run: WatchedRun;
  private readonly options: DesyncDetectorOptions;
  private waiting: (TickHash & Pick<Desync, "peer">)[] = [];
  private updatedTick = -1;

  constructor(run: WatchedRun, options: DesyncDetectorOptions = {}) {
    if (!isCount(options.every ?? 1))
      throw new RetickError("bad-input", "The option `every` must be a whole number of ticks, at least 1.");
    this.run = run;
    this.options = options;
  }

  /** Call it after stepping and confirming. It gives the hashes that have become final, to send to the peers. */
  update(): TickHash[] {
    const { confirmedTick } = this.run;
    const hashes: TickHash[] = [];
    if (confirmedTick === this.updatedTick) return hashes;
    for (
      let tick = Math.max(this.updatedTick, confirmedTick - KEPT_HASH_COUNT) + 1;
      tick <= confirmedTick;
      tick++
    ) {
      const hash = this.run.hashAt(tick);
      if (hash !== undefined && tick % (this.options.every ?? 1) === 0) hashes.push({ tick, hash });
    }
    this.updatedTick = confirmedTick;
    const due = this.waiting.filter(({ tick }) => tick <= confirmedTick);
    this.waiting = this.waiting.filter(({ tick }) => tick > confirmedTick);
    for (const { peer, tick, hash } of due.sort((a, b) => a.tick - b.tick)) this.compare(peer, tick, hash);
    return hashes;
  }

  /** Takes what a peer's `update` gave, in any order and any number of times. No message makes it throw. */
  receive(peer: string | number, hashes: TickHash | readonly TickHash[]): void {
    const { confirmedTick } = this.run;
    for (const given of [hashes].flat()) {
      const { tick, hash } = Object(given) as TickHash;
      if (!Number.isInteger(tick) || !Number.isInteger(hash) || tick < 0) this.skippedCount++;
      else if (tick <= confirmedTick) this.compare(peer, tick, hash);
      else if (tick > confirmedTick + KEPT_HASH_COUNT || this.waiting.length >= MAX_WAITING_HASHES)
        this.skippedCount++;
      else this.waiting.push({ peer, tick, hash });
    }
  }

  private compare(peer: string | number, tick: number, hash: number): void {
    const ownHash = this.run.hashAt(tick);
    if (ownHash === undefined) return void this.skippedCount++;
    this.comparedCount++;
    // A transport may have carried the 32 bits as a signed number.
    if (ownHash === hash >>> 0) return;
    const known = this.desyncs.find((desync) => desync.peer === peer);
    if (known) return void (known.tick = Math.min(known.tick, tick));
    const desync = { peer, tick };
    this.desyncs.push(desync);
    this.run.flagDesync(`Peer ${peer} has a different hash at tick ${tick}`, { ...desync });
    this.options.onDesync?.(desync);
  }
}
