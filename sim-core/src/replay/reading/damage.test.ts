import { deflateSync } from "fflate";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { decodeInert, isRetickError, Player, Replay, shownStateOf, startRecording } from "../../index.ts";
import { fuzzRuns } from "../../testing/fuzz-runs.ts";
import { assembleFile } from "../format/assemble.ts";
import { buildChunk, ChunkType } from "../format/chunk.ts";
import { crc32 } from "../format/crc32.ts";
import { IndexWriter } from "../format/index-chunk.ts";
import { MAX_CHUNK_COUNT, MAX_MARKS_PER_CHUNK } from "../format/limits.ts";
import { MarksEncoder } from "../format/marks-section.ts";
import { hashChunk } from "../format/ticks-chunk.ts";
import { chunksOf } from "../testing/chunks.ts";
import { bundleOf, herd, pushAt } from "../testing/games.ts";
import { readAll } from "../testing/read-all.ts";
import { ChunkFile } from "./chunk-file.ts";

const FUZZ_RUNS = fuzzRuns(1500);

let bytes, chunks, entries, whole;

beforeAll(async () => {
  const game = {
    ...herd,
    tickRate: 4,
    setup: () => Date.now(),
    step: (state, ctx) => (ctx.tick === 15 ? [][0].x : herd.step(state, ctx)),
  };
  const run = await startRecording(game, {
    keyframeEvery: 10,
    states: { last: 2 },
    assets: { map: "x" },
    code: bundleOf(""),
  });
  for (let tick = 1; tick <= 9; tick++) run.step(pushAt(tick));
  run.rollback(7);
  for (let tick = 8; tick <= 14; tick++) {
    if (tick === 12) run.state.nextId++;
    run.step(pushAt(tick));
  }
  expect(() => run.step(null)).toThrow();
  // A run that keeps states hashes every tick, and a small keyframe is written at once, so these two are added.
  const [header, ...rest] = await chunksOf(await run.finish());
  bytes = assembleFile([header, hashChunk(3, run.hashAt(3)), buildChunk(ChunkType.saved, 0, 1), ...rest]);
  chunks = await chunksOf(bytes);
  ({ entries } = (await ChunkFile.open(bytes, true)).listing);
  whole = await readAll(bytes);
  expect(new Set(entries.map(({ type }) => type)).size).toBe(Object.keys(ChunkType).length - 2);
});

describe("a file that is cut", () => {
  test("at any byte opens up to its last whole chunk, and says what was lost", async () => {
    for (let length = 0; length < bytes.length; length++) {
      const last = entries.findLast(
        ({ type, byteOffset, byteLength }) =>
          [ChunkType.ticks, ChunkType.rewind].includes(type) && byteOffset + byteLength <= length,
      );
      if (!last) {
        await expect(Replay.open(bytes.subarray(0, length))).rejects.toThrow(/empty|cut off|not finished/);
        continue;
      }
      const { replay, records } = await readAll(bytes.subarray(0, length));
      expect(replay).toMatchObject({
        complete: false,
        corrupt: false,
        lastTick: last.firstTick + Math.max(0, last.tickCount - 1),
      });
      expect(replay.damage).toContain(`Ticks 0 to ${replay.lastTick} are intact`);
      expect(records.map(({ hash }) => hash)).toEqual(
        whole.records.slice(0, records.length).map(({ hash }) => hash),
      );
    }
  });
});

describe("a flipped bit", () => {
  test("is detected wherever it is, and never gives a wrong state", async () => {
    for (let at = 0; at < bytes.length; at++) {
      const flipped = bytes.slice();
      flipped[at] ^= 1 << (at % 8);
      for (const scan of [true, false]) {
        const read = await readAll(flipped, { scan }).catch(
          (error) => expect(isRetickError(error), String(error)).toBe(true) && undefined,
        );
        if (!read) continue;
        if (scan) expect(read.replay.corrupt).toBe(true);
        for (const state of read.states) expect(state).toEqual(await whole.replay.recordedState(state.tick));
        for (const { tick, hash, input } of read.records)
          expect([hash, input]).toEqual([whole.records[tick].hash, whole.records[tick].input]);
      }
    }
  });

  test("leaves the other ticks of an indexed file in reach", async () => {
    const flipped = bytes.slice();
    flipped[
      entries.find(({ type, firstTick }) => type === ChunkType.ticks && firstTick === 1).byteOffset + 9
    ] ^= 1;
    const player = await Player.open(flipped, { code: herd, tick: 11 });
    expect(player.status).toBe("verified");
    await expect(player.seek(3)).rejects.toThrow(/damaged in the ticks chunk for ticks 1 to 4/);
  });
});

test("changed bytes under a right checksum give data or a RetickError, and nothing else", async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 127, 128, 255))), {
    minLength: 1,
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(fc.nat(entries.length - 1), edits, fc.boolean(), async (position, changes, scan) => {
      const changed = bytes.slice();
      const { byteOffset, byteLength } = entries[position];
      const chunk = changed.subarray(byteOffset, byteOffset + byteLength - 4);
      for (const [at, value] of changes) chunk[at % chunk.length] = value;
      new DataView(changed.buffer).setUint32(byteOffset + chunk.length, crc32(chunk), true);
      try {
        const { records, states } = await readAll(changed, { scan });
        for (const { input, marks } of records)
          [input, ...marks.map(({ data }) => data)].forEach(decodeInert);
        states.forEach(shownStateOf);
      } catch (error) {
        if (!isRetickError(error)) throw error;
      }
    }),
    { numRuns: FUZZ_RUNS },
  );
});

describe("limits", () => {
  const withKeyframe = (writePayload) => {
    const others = chunks.map((chunk) =>
      chunk.type === ChunkType.keyframe && chunk.firstTick === 0
        ? buildChunk(ChunkType.keyframe, 0, 1, writePayload)
        : chunk,
    );
    return Replay.open(assembleFile(others)).then((replay) => replay.recordedState(0));
  };
  const packed = (statedLength, stored) => (writer) => (
    writer.writeVarint(statedLength),
    writer.writeBytes(stored)
  );

  test("a stated size past the limit is refused before anything is allocated", () =>
    expect(withKeyframe(packed(2 ** 40, Uint8Array.of(0)))).rejects.toThrow(
      /decompressed size is 1099511627776.*limit of 268435456/,
    ));

  test.each([1 << 20, 100 << 20])("%i bytes that state a small size are refused", (length) =>
    expect(withKeyframe(packed(200_000, deflateSync(new Uint8Array(length), { level: 1 })))).rejects.toThrow(
      /stated size/,
    ),
  );

  test("a recorder writes no more chunks or events than a reader takes", () => {
    const [index, chunk] = [new IndexWriter(), buildChunk(ChunkType.confirm, 0, 0)];
    for (let count = 2; count < MAX_CHUNK_COUNT; count++) index.add(chunk);
    expect(() => index.add(chunk)).toThrow(/count of chunks/);
    const marks = Array(MAX_MARKS_PER_CHUNK + 1).fill({
      kind: "event",
      tick: 0,
      label: "",
      data: Uint8Array.of(0),
    });
    expect(() => new MarksEncoder(0).encode(marks)).toThrow(/count of events/);
  });

  test("a chunk that claims billions of ticks is refused", () =>
    expect(Replay.open(assembleFile([...chunks, buildChunk(ChunkType.ticks, 15, 4e9)]))).rejects.toThrow(
      /count of ticks in a chunk/,
    ));
});

test("chunks of unknown types are skipped", async () => {
  const [header, ...rest] = chunks;
  const { replay, records } = await readAll(
    assembleFile([header, buildChunk(200, 3, 9, (writer) => writer.writeString("later")), ...rest]),
  );
  expect([replay.complete, records]).toEqual([true, whole.records]);
});

test.each([
  ["another kind of file", () => new TextEncoder().encode('{"ticks": []}'), /not a Retick replay/],
  ["a newer format", () => bytes.with(8, 3), /format 3.*Update Retick/],
])("%s is named as such", (_, file, message) => expect(Replay.open(file())).rejects.toThrow(message));
