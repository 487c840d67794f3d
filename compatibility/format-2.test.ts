// These files were written by the second release. Their states, inputs, events and hashes are those that the live runs
// had. Never make them again.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { decodeInert, Player, Replay, toJson, verifyReplay } from "retick";
import { openReplayFile } from "retick/node";
import { importLines } from "../sim-core/src/replay/testing/dumps.ts";

const FOLDER = join(import.meta.dirname, "format-2");
const NAMES = readdirSync(FOLDER).flatMap((file) => /^(.*)\.replay$/.exec(file)?.[1] ?? []);

const expectedOf = (name) => JSON.parse(readFileSync(join(FOLDER, `${name}.json`), "utf8"));

async function open(name) {
  const { replay, close } = await openReplayFile(join(FOLDER, `${name}.replay`), {
    builds: [join(FOLDER, "builds")],
  });
  onTestFinished(close);
  return replay;
}

/** A large `world` is given by the start of its JSON's SHA-256. */
function jsonOf(data) {
  if (!data.world) return toJson(data);
  const digest = createHash("sha256").update(JSON.stringify(toJson(data.world)));
  return toJson({ ...data, world: digest.digest("hex").slice(0, 16) });
}

/** A player may read a true state from the file or simulate it. */
const trustOf = (status) => (status === "recorded" ? "verified" : status);

async function ticksAndMarksOf(replay) {
  const all = [];
  for await (const records of replay.records()) all.push(...records);
  return {
    ticks: all.map(({ tick, hash = null }) => ({ tick, hash })),
    marks: all
      .flatMap((record) => record.marks)
      .map(({ kind, tick, label, data }) => [kind, tick, label, toJson(decodeInert(data))]),
  };
}

describe.each(NAMES)("%s.replay", (name) => {
  const { facts, header, ticks, marks, states } = expectedOf(name);

  test("opens with its header, hashes and marks", async () => {
    const replay = await open(name);
    expect(replay).toMatchObject({ formatVersion: 2, corrupt: false, ...facts });
    expect(toJson({ ...replay.header })).toMatchObject(header);
    expect(await ticksAndMarksOf(replay)).toEqual({
      ticks: ticks.map(({ tick, hash }) => ({ tick, hash })),
      marks,
    });
  });

  test("gives every state and input again, going backward", async () => {
    const replay = await open(name);
    if (!replay.header.imported) expect(await verifyReplay(replay)).toMatchObject({ ok: true });
    const player = await Player.open(replay);
    for (const { tick, hash, input, status } of ticks.toReversed()) {
      const frame = await player.seek(tick);
      expect([tick, trustOf(frame.status), toJson(frame.input)]).toEqual([tick, trustOf(status), input]);
      if (hash !== null) expect(frame.snapshot.hash).toBe(hash);
      if (tick in states) expect(jsonOf(frame.shown.data)).toEqual(states[tick]);
    }
  });

  test("gives its stored states without code", async () => {
    const replay = await Replay.open(readFileSync(join(FOLDER, `${name}.replay`)), { scan: true });
    for (const { tick, isStored } of ticks) {
      const snapshot = await replay.recordedState(tick);
      expect([tick, snapshot !== undefined]).toEqual([tick, isStored]);
      if (snapshot && tick in states) expect(jsonOf(decodeInert(snapshot.shown))).toEqual(states[tick]);
    }
  });
});

test("a dump that is imported today has the same hashes and events, so the two can be compared", async () => {
  const lines = readFileSync(join(FOLDER, "dump.jsonl"), "utf8").split("\n");
  const { replay } = await importLines(lines, { fixed: ["units[*].x"] });
  expect(await ticksAndMarksOf(replay)).toEqual(await ticksAndMarksOf(await open("dump")));
});
