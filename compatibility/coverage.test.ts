// Whatever the code can write must be in a frozen replay, or a later release could stop reading it unnoticed. If one of
// these tests fails, record a new file that uses the new thing, and leave the others as they are.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Codec, decodeInert, Replay, toJson } from "retick";
import { allCoreClasses } from "../sim-core/src/primitives/core-classes.ts";
import { ChunkType, chunkTypeName, FORMAT_VERSION, openChunk } from "../sim-core/src/replay/format/chunk.ts";
import { HEADER_KEYS } from "../sim-core/src/replay/format/header.ts";
import { readChain } from "../sim-core/src/replay/format/snapshot-chunk.ts";
import { chunksOf } from "../sim-core/src/replay/testing/chunks.ts";
import { MARK_KINDS } from "../sim-core/src/replay/tick-record.ts";
import { Tag } from "../sim-core/src/state/codec/format.ts";
import { findGaps, GAP_KINDS } from "../sim-core/src/state/gaps.ts";

const UNUSED_TAG = 0x3f;
const [replays, chunks, marks, states] = [[], [], [], []];

beforeAll(async () => {
  for (const path of readdirSync(import.meta.dirname, { recursive: true })) {
    if (!/^format-.*\.replay$/.test(path)) continue;
    const bytes = readFileSync(join(import.meta.dirname, path));
    const replay = await Replay.open(bytes);
    replays.push(replay);
    chunks.push(...(await chunksOf(bytes)));
    for await (const records of replay.records()) marks.push(...records.flatMap((record) => record.marks));
    states.push((await replay.recordedState(replay.firstTick)).shown);
  }
});

const unusedOf = (known, used) => known.filter((item) => !used.includes(item));

test("the frozen replays have every format version, chunk type, header key and kind of mark", () => {
  const versions = Array.from({ length: FORMAT_VERSION }, (_, at) => at + 1);
  const headerKeys = replays.flatMap(({ header }) =>
    Object.keys(header).filter((key) => header[key] !== undefined),
  );
  expect([
    ...unusedOf(
      versions,
      replays.map(({ formatVersion }) => formatVersion),
    ),
    // A file is complete only with these two, which no list of chunks includes.
    ...unusedOf(Object.keys(ChunkType), ["index", "end", ...chunks.map(({ type }) => chunkTypeName(type))]),
    ...unusedOf(HEADER_KEYS, headerKeys),
    ...unusedOf(
      MARK_KINDS,
      marks.map(({ kind }) => kind),
    ),
  ]).toEqual([]);
});

test.each(["keyframe", "states", "writes"])("a frozen %s chunk builds on another chunk", (name) => {
  const chains = chunks
    .filter(({ type }) => type === ChunkType[name])
    .map(({ bytes }) => readChain(openChunk(bytes).payload));
  expect(chains.some(({ reference }) => reference)).toBe(true);
});

test("the frozen states have every kind of gap and every class of sim-core's", () => {
  const values = states.map(decodeInert);
  const gapKinds = values.flatMap((value) => findGaps(value).map(({ kind }) => kind));
  const names = JSON.stringify(values.map((value) => toJson(value))).match(/(?<="(class|\$retick)":")\w+/g);
  expect([...unusedOf(GAP_KINDS, gapKinds), ...unusedOf(Object.keys(allCoreClasses), names)]).toEqual([]);
});

test.each(Object.entries(Tag))("a frozen state cannot be read without the tag %s", (name, tag) => {
  const decodeAll = () => states.map((bytes) => new Codec({ allowsGaps: true }).decode(bytes));
  Object.assign(Tag, { [name]: UNUSED_TAG });
  try {
    expect(decodeAll).toThrow(/damaged/);
  } finally {
    Object.assign(Tag, { [name]: tag });
  }
  expect(decodeAll).not.toThrow();
});
