import { readFileSync } from "node:fs";
import { Replay, sourceTextOf } from "retick";
import { beforeAll, expect, test } from "vitest";
import { Scratch } from "../testing/scratch.ts";
import { walker } from "../testing/simulations.ts";

const scratch = new Scratch();

async function sourceIn(file: string): Promise<string | undefined> {
  const bundle = await (await Replay.open(new Uint8Array(readFileSync(scratch.path(file))))).code();
  return bundle ? sourceTextOf(bundle, "walker.ts") : "no code";
}

beforeAll(() => {
  scratch.write("walker.ts", walker());
  scratch.retick("record", "walker.ts", "--ticks", "5", "--no-code", "-o", "bare");
});

test("gives a replay its code, and takes the sources or the code out again", async () => {
  expect(scratch.retick("verify", "bare")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--sim"),
  });
  scratch.retick("attach", "bare", "walker.ts", "-o", "whole");
  scratch.retick("attach", "whole", "--no-sources", "-o", "closed");
  scratch.retick("attach", "whole", "--no-code", "-o", "bare-again");
  expect(scratch.retick("verify", "whole", "closed").status).toBe(0);
  expect(await Promise.all(["whole", "closed", "bare-again"].map(sourceIn))).toEqual([
    walker(),
    undefined,
    "no code",
  ]);
});

test("refuses to do nothing, or to write over its input", () => {
  expect(scratch.retick("attach", "bare", "-o", "copy").stderr).toContain("Give either");
  expect(scratch.retick("attach", "bare", "walker.ts", "-o", "bare").stderr).toContain("would overwrite");
});

test("refuses to give a dump code", () => {
  scratch.retick("import", scratch.write("dump.jsonl", '{"tick":0,"state":1}'), "-o", "dump");
  expect(scratch.retick("attach", "dump", "walker.ts", "-o", "copy")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("a dump cannot be given code"),
  });
});

test("a replay with no code is compared on the code of the other", () => {
  scratch.write("lender.ts", walker());
  scratch.retick("record", "lender.ts", "--ticks", "9", "-o", "lender.replay");
  scratch.retick("record", "lender.ts", "--ticks", "9", "--no-code", "-o", "borrower.replay");
  const { status, json } = scratch.retick(
    "diff",
    "lender.replay",
    "borrower.replay",
    "--tick",
    "5",
    "--json",
  );
  expect([status, json.b.status]).toEqual([0, "verified"]);
});
