import { expect, test } from "vitest";
import { withoutGaps } from "./dumped-ticks.ts";
import { infoOf, TestSession } from "./testing/test-session.ts";

const RANGES: Record<string, [number, number][] | undefined> = {
  sparse: [
    [100, 102],
    [110, 110],
    [120, 120],
    [4e9, 4e9 + 1],
  ],
  other: [
    [105, 105],
    [120, 120],
  ],
};

async function opened(names: string[], tick?: number): Promise<TestSession> {
  const app = new TestSession();
  app.handlers.describe = (_, { names: [name] }) => {
    const dumpedRanges = RANGES[name]?.map(([firstTick, lastTick]) => ({ firstTick, lastTick }));
    if (!dumpedRanges) return infoOf(name, { lastTick: 200 });
    const [{ firstTick }, { lastTick }] = [dumpedRanges[0], dumpedRanges.at(-1)!];
    return infoOf(name, { firstTick, lastTick, dumpedRanges, hasCode: false });
  };
  await app.open(names, { tick });
  return app;
}

function ticksAfter({ session }: TestSession, count: number, move: () => void): number[] {
  return Array.from({ length: count }, () => (move(), session.playback.tick));
}

test.each([
  [["sparse"], [101, 102, 110, 120, 4e9]],
  [
    ["sparse", "other"],
    [101, 102, 105, 110, 120],
  ],
  [
    ["sparse", "recorded"],
    [101, 102, 103, 104, 105],
  ],
])("steps through %j visit the ticks that any of the runs has", async (names, ticks) => {
  const app = await opened(names, 100);
  const { playback } = app.session;
  expect(ticksAfter(app, 5, () => playback.step(1))).toEqual(ticks);
  expect(ticksAfter(app, 5, () => playback.step(-1))).toEqual([100, ...ticks.slice(0, -1)].reverse());
});

test("a tick in a gap leads to the nearest, and says so if it was named", async () => {
  const app = await opened(["sparse"], 104);
  const { playback } = app.session;
  expect(playback.tick).toBe(102);
  playback.seek(108);
  expect(playback.tick).toBe(110);
  expect(app.toasts).toEqual(["Tick 104 is not in the dump. The nearest ticks are 102 and 110."]);
  playback.seekTyped("3,000,000,000");
  expect(playback.tick).toBe(4e9);
  expect(app.toasts.at(-1)).toBe(
    "Tick 3000000000 is not in the dump. The nearest ticks are 120 and 4000000000.",
  );
});

test("playing keeps time through a short gap, spends a second on a long one, and keeps to a loop", async () => {
  const app = await opened(["sparse"], 110);
  const { playback } = app.session;
  playback.togglePlaying(1);
  expect(ticksAfter(app, 3, () => playback.advance(4))).toEqual([110, 110, 120]);
  expect(ticksAfter(app, 3, () => playback.advance(25))).toEqual([120, 120, 4e9]);
  playback.seek(120);
  playback.togglePlaying(-1);
  expect(ticksAfter(app, 4, () => playback.advance(5))).toEqual([120, 110, 110, 100]);
  playback.setLoop(109, 123);
  playback.togglePlaying(1);
  expect(ticksAfter(app, 12, () => playback.advance(1))).toEqual([...Array(9).fill(110), 120, 110, 110]);
});

test("a range is drawn only at the ticks that every dump has", async () => {
  const drawn = async (...names: string[]) =>
    withoutGaps(
      [
        { firstTick: 101, lastTick: 105 },
        { firstTick: 110, lastTick: 4e9 },
      ],
      (await opened(names)).session.runs.state.all,
    ).map(({ firstTick, lastTick }) => [firstTick, lastTick]);
  expect(await drawn("recorded")).toEqual([
    [101, 105],
    [110, 4e9],
  ]);
  expect(await drawn("sparse", "recorded")).toEqual([
    [101, 102],
    [110, 110],
    [120, 120],
    [4e9, 4e9],
  ]);
  expect(await drawn("sparse", "other")).toEqual([[120, 120]]);
});
