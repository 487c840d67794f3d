import { beforeAll, expect, test } from "vitest";
import { Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";

const scratch = new Scratch();
scratch.write("walker.ts", walker());
beforeAll(() => {
  scratch.retick("record", "walker.ts", "--ticks", "3", "-o", "a.replay");
  scratch.retick("record", "walker.ts", "--ticks", "3", "-o", "b.replay");
});

test.each([
  ["check a.replay", /a\.replay is a replay.*`retick verify a\.replay`/],
  ["state a.replay --sim b.replay", /b\.replay is a replay, not a source file/],
  ["check walker.ts --config a.replay", /a\.replay is a replay, but JSON was expected/],
  ["verify walker.ts", /not a Retick replay\. .* --sim walker\.ts/],
  ["state a.replay walker.ts", /too many arguments.* --sim walker\.ts/s],
])("`%s` says which file is in the wrong place", (line, message) => {
  expect(scratch.retick(...line.split(" "))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test("a script among the replays of a match is left out, with a word on --sim", () => {
  expect(scratch.retick("explain", "a.replay", "b.replay", "walker.ts").stdout).toContain("--sim walker.ts");
});
