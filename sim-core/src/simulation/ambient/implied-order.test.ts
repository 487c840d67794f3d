import { expect, test } from "vitest";
import { defineSimulation, verifyReplay } from "../../index.ts";
import { record } from "../../replay/testing/games.ts";

const sorter = (names: string[], compare) =>
  defineSimulation({ name: "s", init: () => [], step: () => names.toSorted(compare) });
const NAMES = ["b", "Á", "a", "Z", "é", "B", "c", "e"];

test.each([
  ["localeCompare", (a, b) => a.localeCompare(b, "de")],
  ["a collator", (a, b) => new Intl.Collator("de").compare(a, b)],
])("a sort by %s that compares other pairs gives the recorded order", async (_, compare) => {
  const { replay } = await record(sorter(NAMES, compare), 2);
  const verification = await verifyReplay(replay, { code: sorter(NAMES.toReversed(), compare) });
  expect(verification).toMatchObject({ ok: true, notices: [] });
});

test("an order that does not follow is not made up", async () => {
  const { replay } = await record(
    sorter(NAMES, (a, b) => a.localeCompare(b, "de")),
    2,
  );
  const { notices } = await verifyReplay(replay, { code: sorter(NAMES, (a, b) => a.localeCompare(b, "sv")) });
  expect(notices).toEqual([expect.stringMatching(/localeCompare.*portable value/)]);
});
