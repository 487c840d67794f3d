import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decodeInert, isRetickError, Random, Replay, toJson } from "../../index.ts";
import { ChunkType } from "../format/chunk.ts";
import { chunksOf } from "../testing/chunks.ts";
import { allRecords } from "../testing/games.ts";
import { withChangedChunk, withMisplacedChunk } from "../testing/mutations.ts";

const RUN_COUNT = Number(process.env.RETICK_FUZZ_RUNS ?? 100);

/** Undefined where the file is refused. */
async function readAll(bytes: Uint8Array) {
  try {
    const replay = await Replay.open(bytes);
    const values = (await allRecords(replay)).flatMap(({ input, marks }) => [
      input,
      ...marks.map(({ data }) => data),
    ]);
    const states = new Map<number, string>();
    for (let tick = replay.recordedTickAfter(-1); tick !== undefined; tick = replay.recordedTickAfter(tick)) {
      const { shown } = await replay.recordedState(tick);
      states.set(tick, Buffer.from(shown).toString("base64"));
      decodeInert(shown);
    }
    values.forEach((value) => toJson(decodeInert(value)));
    await Promise.all([replay.assets(), replay.setupAmbient()]);
    return states;
  } catch (error) {
    if (!isRetickError(error)) throw error;
    return undefined;
  }
}

describe.each(["any-state", "patched-keyframes", "keep-last", "dump"])("%s.replay", async (name) => {
  const bytes = readFileSync(new URL(`../../../../compatibility/format-2/${name}.replay`, import.meta.url));
  const chunks = (await chunksOf(bytes)).filter(({ type }) => type !== ChunkType.code);

  test("with changed bytes under its checksums and compression gives data or a RetickError", async () => {
    const outcomes = new Set<string>();
    for (let run = 0; run < RUN_COUNT; run++)
      outcomes.add((await readAll(withChangedChunk(chunks, Random.stream(name, run)))) ? "read" : "refused");
    expect(outcomes).toEqual(new Set(["read", "refused"]));
  });

  test("with a chunk out of place is refused, or gives only states that happened", async () => {
    const happened = await readAll(bytes);
    for (let run = 0; run < RUN_COUNT / 4; run++) {
      const states = (await readAll(withMisplacedChunk(chunks, Random.stream(name, run)))) ?? [];
      const untrueTicks = [...states]
        .filter(([tick, state]) => state !== happened.get(tick))
        .map(([tick]) => tick);
      expect(untrueTicks, `run ${run}`).toEqual([]);
    }
  });
});
