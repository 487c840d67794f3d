import fc from "fast-check";
import { expect, test } from "vitest";
import { Random, Replay, startRecording, startRun, verifyReplay } from "../../index.ts";
import { ChunkType } from "../format/chunk.ts";
import { bytesOf } from "../format/chunk.ts";
import { applyPatch, makePatch } from "../format/keyframe-patch.ts";
import { toRelativeNumbers } from "../format/relative-numbers.ts";
import { concatBytes, runWhole } from "../format/sliced.ts";
import { ChunkFile } from "../reading/chunk-file.ts";

function tileGraph(random) {
  const kinds = ["grass", "water", "rock"].map((name) => ({ name }));
  const tiles = Array.from({ length: 6000 }, () => {
    const kind = kinds[random.nextU32() % 3];
    return { kind, label: `zone ${random.nextU32() % 40}`, height: random.nextU32() % 200, roads: [] };
  });
  tiles.forEach((tile, at) => at > 0 && tile.roads.push(tiles[random.nextU32() % at]));
  return tiles;
}

const TERRAINS = {
  "a typed array": (random) => new Uint8Array(200_000).map(() => random.nextU32()),
  "a plain array of few values": (random) => Array.from({ length: 200_000 }, () => random.nextU32() % 2),
  "a graph with shared objects and strings": tileGraph,
};

/** What lies before and after the terrain keeps changing its count of objects, strings, shapes and bytes. */
const gameOn = (makeTerrain) => ({
  name: "map",
  init: ({ random }) => ({ before: [], noise: new Uint8Array(1), terrain: makeTerrain(random), after: [] }),
  step(state, { tick, random }) {
    const units = () =>
      Array.from({ length: random.nextU32() % 60 }, (_, id) => ({ [`k${id % 7}`]: `unit ${id} ${tick}` }));
    Object.assign(state, { before: units(), noise: new Uint8Array(tick % 900), after: units() });
  },
});

async function record(code, tickCount, options) {
  const run = await startRecording(code, { keyframeEvery: 10, hashEvery: 10, ...options });
  while (run.tick < tickCount) run.step();
  return run.finish();
}

const keyframesOf = async (bytes) => (await ChunkFile.open(bytes, false)).contents.ofType(ChunkType.keyframe);

test.each(Object.entries(TERRAINS))("keyframes do not repeat %s", async (_, makeTerrain) => {
  const code = gameOn(makeTerrain);
  const bytes = await record(code, 80);
  const [whole, ...later] = await keyframesOf(bytes);
  expect(later).toHaveLength(8);
  for (const { byteLength } of later) expect(byteLength).toBeLessThan(whole.byteLength / 10);
  const [replay, run] = [await Replay.open(bytes), await startRun(code)];
  for (const tick of [20, 70]) {
    while (run.tick < tick) run.step();
    expect(Buffer.from((await replay.recordedState(tick)).shown).equals(run.snapshot().shown)).toBe(true);
  }
});

test("a keyframe takes two chunks to read, and a damaged patch costs only itself", async () => {
  const bytes = await record(gameOn(TERRAINS["a typed array"]), 200);
  const keyframes = await keyframesOf(bytes);
  bytes[keyframes[5].byteOffset + 20] ^= 1;
  const offsets = [];
  const read = (offset, length) => (offsets.push(offset), bytes.subarray(offset, offset + length));
  const replay = await Replay.open({ size: bytes.length, read });
  offsets.length = 0;
  expect((await replay.recordedState(190)).hash).toBeDefined();
  expect(offsets).toEqual([keyframes[19].byteOffset, keyframes[0].byteOffset]);
  await expect(replay.recordedState(50)).rejects.toMatchObject({ code: "damaged" });
  expect((await replay.recordedState(60)).tick).toBe(60);
});

test("a map that is replaced in mid-run is soon stored whole again", async () => {
  const game = gameOn(TERRAINS["a typed array"]);
  const step = (state, ctx) => {
    if (ctx.tick === 45) state.terrain.set(new Uint8Array(100_000).map(() => ctx.random.nextU32()));
  };
  const keyframes = await keyframesOf(await record({ ...game, step }, 300));
  expect(keyframes.filter(({ byteLength }) => byteLength > 10_000).length).toBeLessThanOrEqual(4);
});

test("`keepLast` keeps the keyframe that its patches build on, and nothing else that is old", async () => {
  const code = gameOn(TERRAINS["a typed array"]);
  const bytes = await record(code, 900, { keepLast: { minutes: 0.02 }, keyframeEvery: 20 });
  const replay = await Replay.open(bytes, { scan: true });
  expect(replay.firstTick).toBeGreaterThan(800);
  expect(await keyframesOf(bytes)).toHaveLength(replay.keyframeTicks.length + 1);
  expect(bytes.length).toBeLessThan(215_000);
  expect(await verifyReplay(replay, { code })).toMatchObject({ ok: true });
});

test("a patch that states more values than the limit is refused before it is applied", () => {
  const patch = bytesOf((writer) => writer.writeVarint(2 ** 26 + 1));
  expect(() => applyPatch([new Uint8Array(), new Uint8Array()], patch)).toThrow(/limit of 67108864/);
});

test("a patch gives any bytes back, whether or not they are a state", () => {
  const tags = [0x04, 0x06, 0x08, 0x09, 0x0c, 0x12, 0x14, 0x1a, 0x41, 0x7f, 0x80, 0xff, 0, 0, 1];
  const randomBytes = (seed, length) => {
    const random = new Random(seed);
    return Uint8Array.from({ length }, () => tags[random.nextU32() % 16] ?? random.nextU32());
  };
  const piece = fc.tuple(fc.nat(3), fc.oneof(fc.nat(12), fc.nat(9000)));
  const pieces = fc
    .array(piece, { maxLength: 4 })
    .map((list) => concatBytes(list.map((args) => randomBytes(...args))));
  fc.assert(
    fc.property(pieces, pieces, (baseBytes, bytes) => {
      const [base, target] = [baseBytes, bytes].map((each) => runWhole(toRelativeNumbers(each)));
      const rebuilt = applyPatch(base, concatBytes(runWhole(makePatch(base, target))));
      expect(Buffer.from(rebuilt).equals(bytes)).toBe(true);
    }),
  );
});
