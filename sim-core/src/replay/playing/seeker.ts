import type { RetickError } from "../../errors.ts";
import type { CodeSource } from "../../simulation/code-source.ts";
import type { Snapshot } from "../../simulation/snapshot.ts";
import type { Replay } from "../reading/replay.ts";
import type { WorkOptions } from "../work.ts";
import { isSimulationFault } from "./resimulation.ts";
import type { CachedState, SnapshotCache } from "./snapshot-cache.ts";
import { type Arrival, type Strategy, Traveller } from "./traveller.ts";

const STRATEGY_NOTICES: Record<Exclude<Strategy, "restore">, string> = {
  fresh:
    "A restored state matched the recording only in a fresh module instance, so the simulation keeps something " +
    "outside its state. Each restore now loads the code anew.",
  "from-start":
    "A restored state did not match the recording, but a run from the first tick does, so a snapshot misses " +
    "something. Going back now re-simulates from the start; `retick check` shows what is missing.",
};

type Outcome = Arrival | { error: RetickError };

/** Reaches a tick by the cheapest way that still matches the recording, and says what it found on the way. */
export class Seeker {
  readonly traveller: Traveller;
  private readonly replay: Replay;
  private readonly cache: SnapshotCache;
  private strategy: Strategy;
  private strategyNotice: string | undefined;
  /** The first tick that even a run from the start gets wrong. No way of seeking helps from there on. */
  private departureTick = Infinity;

  constructor(replay: Replay, code: CodeSource, cache: SnapshotCache, draws: boolean) {
    this.replay = replay;
    this.cache = cache;
    this.traveller = new Traveller(replay, code, cache, draws);
    this.strategy = replay.header.snapshots ? "restore" : "from-start";
  }

  /** A state that can be shown without running code. It has its drawing only where no restore is possible. */
  cachedAt(tick: number, draws: boolean): CachedState | undefined {
    return this.strategy === "from-start" || !draws ? this.cache.at(tick) : undefined;
  }

  notices(isMismatch: boolean): string[] {
    const departure = `Re-simulated from the start, this code departs from the recording at tick ${this.departureTick}.`;
    return [
      ...(isMismatch && this.departureTick !== Infinity ? [departure] : []),
      ...(this.strategyNotice ? [this.strategyNotice] : []),
      ...this.traveller.notices,
    ];
  }

  /** `recorded` is the file's state for that tick, if it has one. */
  async reach(
    tick: number,
    recorded: Snapshot | undefined,
    draws: boolean,
    work?: WorkOptions,
  ): Promise<Arrival> {
    const expectedHash = recorded?.hash ?? (await this.replay.record(tick)).hash;
    const attempt = (strategy: Strategy, checksEveryTick = false): Promise<Outcome> =>
      this.traveller
        .travel({ tick, expectedHash, strategy, checksEveryTick, draws }, work)
        .catch((error: unknown) => {
          this.traveller.dropMachine();
          if (!isSimulationFault(error)) throw error;
          return { error };
        });

    let outcome = await attempt(this.strategy);
    if (!isSound(outcome) && tick < this.departureTick) outcome = await this.recover(tick, attempt);
    if ("error" in outcome) throw outcome.error;
    return outcome;
  }

  private async recover(
    tick: number,
    attempt: (strategy: Strategy, checksEveryTick?: boolean) => Promise<Outcome>,
  ): Promise<Outcome> {
    const afresh = (strategy: Strategy, checksEveryTick?: boolean): Promise<Outcome> => {
      this.traveller.dropMachine();
      this.cache.clear();
      return attempt(strategy, checksEveryTick);
    };
    if (this.strategy === "restore") {
      const outcome = await afresh("fresh");
      if (isSound(outcome)) return this.adopt("fresh", outcome);
    }
    const outcome = await afresh("from-start", true);
    if (isSound(outcome)) return this.adopt("from-start", outcome);
    this.departureTick =
      "error" in outcome ? (outcome.error.tick ?? this.replay.firstTick) : outcome.snapshot.tick;
    return "error" in outcome || outcome.snapshot.tick < tick ? afresh(this.strategy) : outcome;
  }

  private adopt(strategy: Exclude<Strategy, "restore">, outcome: Outcome): Outcome {
    if (strategy !== this.strategy) this.strategyNotice = STRATEGY_NOTICES[strategy];
    this.strategy = strategy;
    return outcome;
  }
}

function isSound(outcome: Outcome): boolean {
  return !("error" in outcome) && !outcome.hasStrayed;
}
