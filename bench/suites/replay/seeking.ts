import {
  type ByteSource,
  decodeInert,
  loadSimulation,
  Player,
  Random,
  Replay,
  type StepContext,
} from "retick";
import { openFileSource } from "retick/node";
import { measureAsync } from "../../measure.ts";

export interface ColdSeeks {
  medianMs: number;
  worstMs: number;
  /** For one seek, opening included. */
  readBytes: number;
}

const SEEK_COUNT = 31;

const spreadTicks = (firstTick: number, lastTick: number): number[] =>
  Array.from({ length: SEEK_COUNT }, (_, seek) =>
    Math.round(firstTick + ((seek + 0.5) / SEEK_COUNT) * (lastTick - firstTick)),
  );

function assertSound({ tick, status }: Pick<Player, "tick" | "status">): void {
  if (status !== "verified" && status !== "recorded") throw new Error(`Tick ${tick} is ${status}.`);
}

export async function withFile<Result>(
  path: string,
  work: (source: ByteSource) => Promise<Result>,
): Promise<Result> {
  const source = openFileSource(path);
  try {
    return await work(source);
  } finally {
    source.close();
  }
}

/** Each seek opens the file, reads its index, loads its code and reaches a tick. The ticks are spread evenly. */
export function coldSeeks(path: string, firstTick: number, lastTick: number): Promise<ColdSeeks> {
  return withFile(path, async (file) => {
    let readBytes = 0;
    const source: ByteSource = {
      size: file.size,
      read(byteOffset, byteLength) {
        readBytes += byteLength;
        return file.read(byteOffset, byteLength);
      },
    };
    const times: number[] = [];
    for (const tick of spreadTicks(firstTick, lastTick))
      times.push(await measureAsync(async () => assertSound(await Player.open(source, { tick })), 1));
    times.sort((a, b) => a - b);
    return {
      medianMs: times[SEEK_COUNT >> 1],
      worstMs: times[SEEK_COUNT - 1],
      readBytes: readBytes / SEEK_COUNT,
    };
  });
}

/** The median of one open player's jumps from the first minutes to ticks spread evenly, with nothing kept on the way. */
export function farSeekMs(path: string, firstTick: number, lastTick: number): Promise<number> {
  return withFile(path, async (source) => {
    const player = await Player.open(source, { snapshotBudgetBytes: 0 });
    const times: number[] = [];
    for (const [seek, tick] of spreadTicks(firstTick, lastTick).entries()) {
      // Far enough apart that the reader keeps none of the last seek's keyframes and inputs.
      for (const away of [1, 2, 3]) await player.seek(2000 * away + seek);
      times.push(await measureAsync(async () => assertSound(await player.seek(tick)), 1));
    }
    return times.sort((a, b) => a - b)[SEEK_COUNT >> 1];
  });
}

/** Steps from tick 0 in a bare loop, with no hashing, which is the least that a player with no keyframes would do. */
export function fromStartMs(path: string, tick: number): Promise<number> {
  return withFile(path, (source) =>
    measureAsync(async () => {
      const replay = await Replay.open(source);
      const simulation = await loadSimulation((await replay.code())!);
      const { config, seed } = replay.header;
      const context = { config, random: new Random(seed), input: undefined as unknown };
      const state: unknown = simulation.init(context as StepContext);
      for await (const records of replay.records(1, tick)) {
        for (const { input } of records) {
          context.input = decodeInert(input);
          simulation.step(state, context as StepContext);
        }
      }
    }, 1),
  );
}

export function holdStepBack(
  path: string,
  fromTick: number,
  count: number,
): Promise<{ stepsPerTick: number; msPerTick: number }> {
  return withFile(path, async (source) => {
    const player = await Player.open(source, { tick: fromTick });
    const stepsBefore = player.stepCount;
    const elapsedMs = await measureAsync(async () => {
      for (let done = 0; done < count; done++) await player.stepBack();
    }, 1);
    return { stepsPerTick: (player.stepCount - stepsBefore) / count, msPerTick: elapsedMs / count };
  });
}
