import { expect, test } from "vitest";
import { compareWithReport } from "../scripts/api/report.ts";

test("the public API and the commands' flags are those of api.txt", () => {
  const { current, added, removed } = compareWithReport();
  expect(removed, "Released API is gone or changed.").toEqual([]);
  expect(added, "Run `npm run api` to add these to the report.").toEqual([]);
  expect(current).toEqual(
    expect.arrayContaining(["retick: value startRecording", "command: record --seed <n>"]),
  );
});
