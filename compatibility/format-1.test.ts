// These files were written by the first release, with the states that its live runs had. Never make them again.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Player, Replay, toJson, verifyReplay } from "retick";

const read = (name) => readFileSync(new URL(`format-1/${name}`, import.meta.url));

describe.each(["every-chunk", "mid-game-cut"])("%s.replay", (name) => {
  const { hashes, states, marks, ...facts } = JSON.parse(read(`${name}.json`));
  const open = () => Replay.open(read(`${name}.replay`));

  test("opens with its ticks and marks", async () => {
    const replay = await open();
    const found = [];
    for await (const records of replay.records()) found.push(...records.flatMap((record) => record.marks));
    expect(replay).toMatchObject({ formatVersion: 1, ...facts });
    expect(found.map(({ kind, tick, label }) => [kind, tick, label])).toEqual(marks);
  });

  test("verifies on its own code", async () => {
    expect(await verifyReplay(await open())).toMatchObject({ ok: true });
  });

  test("gives every state again, going backward", async () => {
    const player = await Player.open(await open());
    for (let tick = facts.lastTick; tick >= facts.firstTick; tick--) {
      const { snapshot, shown } = await player.seek(tick);
      expect(snapshot.hash).toBe(hashes[tick]);
      if (tick in states) expect(toJson(shown.data)).toEqual(states[tick]);
    }
  });
});

test("every-chunk.replay has a chunk of each type that an index lists", async () => {
  const types = Object.keys((await Replay.open(read("every-chunk.replay"))).sizeByChunkType());
  expect(types.sort().join(" ")).toBe(
    "asset code confirm failure header keyframe markers rewind setup states ticks writes",
  );
});
