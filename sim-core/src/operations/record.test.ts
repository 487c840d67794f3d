import { expect, test } from "vitest";
import { fork, Player, Replay } from "../index.ts";
import { game } from "../analysis/testing/games.ts";
import { parseSeed, recordHeadless } from "./record.ts";

test.each([
  ["16", 16],
  [" 0x10 ", 16],
  ["-3", -3],
  ["18446744073709551615", 18446744073709551615n],
  ['"0x10"', "0x10"],
])("the seed %s", (text, seed) => expect(parseSeed(text)).toBe(seed));

test.each(["", "1.5", "1e3", "forest"])("%j is no seed", (text) =>
  expect(() => parseSeed(text)).toThrow(/whole number, or text in double quotes/),
);

const bytesOf = (text) => new TextEncoder().encode(text);

test("a fork on other code reads changed and new assets, and keeps those that it is not given", async () => {
  const gameReading = (...names) =>
    game(`export default { init: (ctx) => ${JSON.stringify(names)}.map(ctx.assetText), step() {} }`);
  const assets = { a: "old a", b: "old b" };
  const { bytes } = await recordHeadless((await gameReading("a", "b")).bundle, { tickCount: 3, assets });
  const onDisk = { a: bytesOf("new a"), c: bytesOf("new c") };
  const notices = [];
  const forked = await fork(await Replay.open(bytes), {
    tick: 0,
    code: (await gameReading("a", "b", "c")).bundle,
    readAsset: (name) => onDisk[name],
    onNotice: (text) => notices.push(text),
  });
  expect((await Player.open(forked, { tick: 2 })).state).toEqual(["new a", "old b", "new c"]);
  expect(notices).toEqual([expect.stringContaining('"a" has changed')]);
});

test.each(["init", "setup"])("an error in `%s` has its line, in a recording and in a fork", async (hook) => {
  const { bytes } = await recordHeadless((await game("export default { init: () => 1, step() {} }")).bundle, {
    tickCount: 1,
  });
  const { bundle, here } = await game(`export default { init: () => 1, step() {},
    ["${hook}"]: () => [][0].x, // here
  }`);
  const line = `game.ts:${here.line}:`;
  await expect(recordHeadless(bundle, { tickCount: 1 })).rejects.toThrow(line);
  await expect(fork(await Replay.open(bytes), { tick: 0, code: bundle })).rejects.toThrow(line);
});
