import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decodeInert, isRetickError, Random, toJson } from "../../index.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { ChunkType } from "../format/chunk.ts";
import { chunksOf } from "../testing/chunks.ts";
import { withChangedChunk, withMisplacedChunk } from "../testing/mutations.ts";
import { readAll } from "../testing/read-all.ts";

const RUN_COUNT = fuzzRuns(100);

/** Undefined where the file is refused. */
async function statesOf(bytes: Uint8Array) {
  try {
    const { records, states } = await readAll(bytes);
    for (const { input, marks } of records)
      for (const value of [input, ...marks.map(({ data }) => data)]) toJson(decodeInert(value));
    for (const { shown } of states) decodeInert(shown);
    return new Map(states.map(({ tick, shown }) => [tick, Buffer.from(shown).toString("base64")]));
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
      outcomes.add((await statesOf(withChangedChunk(chunks, Random.stream(name, run)))) ? "read" : "refused");
    expect(outcomes).toEqual(new Set(["read", "refused"]));
  });

  test("with a chunk out of place is refused, or gives only states that happened", async () => {
    const happened = await statesOf(bytes);
    for (let run = 0; run < RUN_COUNT / 4; run++) {
      const states = (await statesOf(withMisplacedChunk(chunks, Random.stream(name, run)))) ?? [];
      const untrueTicks = [...states]
        .filter(([tick, state]) => state !== happened.get(tick))
        .map(([tick]) => tick);
      expect(untrueTicks, `run ${run}`).toEqual([]);
    }
  });
});
