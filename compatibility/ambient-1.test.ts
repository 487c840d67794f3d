import { join } from "node:path";
import { expect, test } from "vitest";
import { enginesHere } from "../scripts/setup/test-needs.mjs";
import { Scratch } from "../cli/testing/scratch.ts";

// The first release recorded portable.mjs on V8 in Tokyo's time zone, as it is and under the policy "record".
const fileOf = (name: string): string => join(import.meta.dirname, "ambient-1", name);
const scratch = new Scratch();

test("parsed dates and an async `setup` of the first release verify on V8 and in the sandbox", () => {
  const files = [fileOf("portable.replay"), fileOf("record.replay")];
  scratch.env.TZ = "America/New_York";
  for (const flags of [["--trust"], []])
    expect(scratch.retickAsStranger("verify", ...files, ...flags, "--json").json.passed).toBe(2);
  expect(scratch.retick("verify", files[0], "--sim", fileOf("portable.mjs"), "--json").json.ok).toBe(true);
});

test.each([
  ["v8", "Asia/Tokyo"],
  ...enginesHere("jsc").map((engine) => [engine, "America/Los_Angeles"]),
  ["quickjs", "Europe/Berlin"],
])("today's portable dates are right on %s in %s, and its `setup` gets the same values", (engine, zone) => {
  const file = `${engine}.replay`;
  scratch.env.TZ = zone;
  const { stderr } = scratch.retick(
    "record",
    fileOf("portable.mjs"),
    "--ticks",
    "2",
    "--engine",
    engine,
    "-o",
    file,
  );
  scratch.env.TZ = "UTC";
  const { state, status } = scratch.retick("state", file, "--tick", "1", "--json").json;
  expect([stderr, status]).toEqual(["", "verified"]);
  expect(state).toEqual({
    rolls: scratch.retick("state", fileOf("portable.replay"), "--tick", "0", "--json").json.state.rolls,
    times: [
      "2020-01-01T10:00:00.000Z",
      "2020-01-01T10:00:00.000Z",
      "2020-01-02T15:04:00.000Z",
      "2020-01-01T09:00:00.000Z",
      "2020-01-01T09:00:00.000Z",
      "2020-01-01T18:00:00.000Z",
      null,
    ],
  });
});
