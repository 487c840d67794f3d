import { expect, test } from "vitest";
import { attachCode, Replay, verifyReplay } from "../../index.ts";
import { assembleFile } from "../format/assemble.ts";
import { buildChunk, ChunkType, openChunk } from "../format/chunk.ts";
import { headerChunk } from "../format/header.ts";
import { chunksOf } from "../testing/chunks.ts";
import { herd, record } from "../testing/games.ts";

const before = (run, tick) => tick === 3 && (run.mark("here"), run.state.nextId++);
const { bytes, replay } = await record(herd, 9, { states: "all", before });
const chunks = await chunksOf(bytes);
const withHeader = (fields) =>
  assembleFile([headerChunk({ ...replay.header, ...fields }), ...chunks.slice(1)]);

test("bytes after the known fields of a payload are ignored", async () => {
  const longer = chunks.map(({ type, firstTick, tickCount, bytes: whole }) =>
    buildChunk(type, firstTick, tickCount, (writer) => {
      const { payload } = openChunk(whole);
      while (payload.remainingBytes > 0) writer.writeU8(payload.readU8());
      writer.writeString("later");
    }),
  );
  const later = await Replay.open(assembleFile(longer));
  expect(await verifyReplay(later, { code: herd })).toMatchObject({ ok: true, verifiedTickCount: 9 });
  expect(await later.recordedState(5)).toEqual(await replay.recordedState(5));
  expect(chunks.map(({ type }) => type)).toEqual(
    expect.arrayContaining([ChunkType.writes, ChunkType.markers]),
  );
});

test("an unknown key of the header is ignored, and outlasts a rewrite", async () => {
  const rewritten = await attachCode(withHeader({ later: [1] }), undefined);
  expect((await Replay.open(rewritten)).header).toEqual({ ...replay.header, later: [1] });
});

test("a newer hash is named as such, whatever else the header holds", () =>
  expect(
    Replay.open(withHeader({ versions: { hash: 2, math: 1, interface: 1 }, hashEvery: "adaptive" })),
  ).rejects.toMatchObject({ code: "newer-format" }));

test.each(["states", "ambient"])("a word for `%s` that is unknown here is not called damage", (key) =>
  expect(Replay.open(withHeader({ [key]: "later" }))).rejects.toMatchObject({
    code: "newer-format",
    message: expect.stringContaining("Update Retick"),
  }),
);
