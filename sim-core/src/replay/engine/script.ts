import { equalBytes } from "../../bits/equal-bytes.ts";
import type { Replay } from "../reading/replay.ts";
import type { TickRecord } from "../tick-record.ts";

/** All that a re-simulation is given: a replay's own values, or altered ones for an experiment. */
export interface Script extends Pick<
  Replay,
  "header" | "assets" | "setupAmbient" | "record" | "recordedState"
> {
  records(firstTick: number, lastTick: number): AsyncIterable<TickRecord[]>;
  /** Whether the recorded run took a snapshot after this tick. A `save` with a side effect is part of the run. */
  wasSavedAt(tick: number): boolean;
}

/** The tick after the last one counts too, if the run threw in it. */
export function scriptOf(replay: Replay): Script {
  return {
    header: replay.header,
    assets: () => replay.assets(),
    setupAmbient: () => replay.setupAmbient(),
    recordedState: (tick) => replay.recordedState(tick),
    wasSavedAt: (tick) => replay.wasSavedAt(tick),
    record: async (tick) => (tick === replay.failure?.tick ? replay.failure.record : replay.record(tick)),
    async *records(firstTick, lastTick) {
      const { failure } = replay;
      const lastWhole = Math.min(lastTick, replay.lastTick);
      if (firstTick <= lastWhole) yield* replay.records(firstTick, lastWhole);
      if (failure && firstTick <= failure.tick && failure.tick <= lastTick) yield [failure.record];
    },
  };
}

/** Whether both give `init` the same seed, config and assets. */
export async function beginsAlike(a: Script, b: Script): Promise<boolean> {
  const [assetsOfA, assetsOfB] = [await a.assets(), await b.assets()];
  return (
    a.header.seed === b.header.seed &&
    a.header.config === b.header.config &&
    a.header.loadingCaptured === b.header.loadingCaptured &&
    assetsOfA.size === assetsOfB.size &&
    [...assetsOfA].every(([name, bytes]) => assetsOfB.has(name) && equalBytes(bytes, assetsOfB.get(name)!))
  );
}

export async function recordsOf(script: Script, firstTick: number, lastTick: number): Promise<TickRecord[]> {
  const batches: TickRecord[][] = [];
  for await (const batch of script.records(firstTick, lastTick)) batches.push(batch);
  return batches.flat();
}
