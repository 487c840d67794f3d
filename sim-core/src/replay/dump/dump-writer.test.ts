import { expect, test, vi } from "vitest";
import { DumpImporter } from "./importer.ts";

vi.mock("../format/limits.ts", async (original) => ({ ...(await original()), MAX_CHUNK_COUNT: 50 }));

function importEvery(stride) {
  const importer = new DumpImporter({ fileName: "a.jsonl" });
  for (let line = 1; line <= 100; line++) importer.addLine(`{"tick":${line * stride},"state":1}`, line);
  return importer.finish();
}

test("a dump with more gaps than a replay can hold is refused at a line", () => {
  expect(importEvery(1).stateCount).toBe(100);
  expect(() => importEvery(2)).toThrow(/^a\.jsonl, line 49: The dump skips ticks more often.*Split the file/);
});
